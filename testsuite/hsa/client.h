/* client.h - An HSA client that runs one named case.  Most cases run on our runtime and, preloaded, on AMD's, which is
   how the two are shown to agree.  */
#pragma once
#include "common/hsa-api.h"
#include "testsuite/lib/check.h"

#include <string.h>
#include <unistd.h>

#define OK(call) CHECK ((call) == HSA_STATUS_SUCCESS)
#define FAILS(call) CHECK ((call) != HSA_STATUS_SUCCESS)

/* Defines the case NAME.  */
#define CASE(name)                                                                                                     \
  static void case_##name (void);                                                                                      \
  __attribute__ ((constructor)) static void add_##name (void) { add_case (#name, case_##name); }                       \
  static void case_##name (void)

void add_case (const char *name, void (*run) (void));

enum
{
  FINE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED,
  COARSE = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED,
  BARRIER_BIT = 1 << HSA_PACKET_HEADER_BARRIER
};

extern hsa_agent_t cpu, gpus[16];
extern unsigned gpu_count;
extern const char *case_argument;

void start_runtime (void);
hsa_amd_memory_pool_t pool_of (hsa_agent_t agent, uint32_t flag);
void *allocate (hsa_agent_t owner, size_t size);

/* Zeroed host memory that all GPUs can reach.  */
void *allocate_shared (size_t size);

hsa_signal_t new_signal (hsa_signal_value_t value);
void await_zero (hsa_signal_t signal);

/* Give the device time to do what it should not, and check that SIGNAL is still 1.  */
void check_pending (hsa_signal_t signal);
void copy_and_wait (void *to, hsa_agent_t to_agent, const void *from, hsa_agent_t from_agent, size_t size);

/* From now on the case passes with a memory fault at ADDRESS, and in no other way.  */
void expect_fault (const void *address);

hsa_queue_t *new_queue (void (*on_error) (hsa_status_t, hsa_queue_t *, void *));
uint64_t reserve (hsa_queue_t *queue);
void publish (hsa_queue_t *queue, uint64_t index, const void *packet);
void submit (hsa_queue_t *queue, const void *packet);

/* A packet for one work-item of gfx9 machine code.  */
hsa_kernel_dispatch_packet_t kernel_packet (const uint32_t *code, size_t size, hsa_signal_t done);

/* A packet for a kernel that waits until *FROM is not zero, and stores that value in *TO.  */
hsa_kernel_dispatch_packet_t relay_packet (const uint32_t *from, uint32_t *to, hsa_signal_t done);

/* A seeded number below LIMIT.  */
uint32_t random_below (uint32_t limit);
