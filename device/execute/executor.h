/* executor.h - What a thread needs to run workgroups, one at a time: waves, their stacks, and LDS.  */
#pragma once
#include "device/code/tier.h"
#include "device/execute/checker.h"
#include "device/execute/kernel.h"
#include "device/execute/nest.h"
#include "device/execute/pool.h"
#include "device/interp/interp.h"
#include "device/space/grace.h"

#include <setjmp.h>

struct processor
{
  struct space *space;
  struct code_cache *cache;
  struct tier *tier;
  enum tier_engine engine;
  uint32_t threads;

  pthread_mutex_t lock;
  struct executor *idle;
  uint32_t busy;

  /* A round of processor_observe.  */
  _Atomic uint32_t observation;
  wave_observer *observer;
  uint32_t observed;
};

/* A dispatch in progress.  */
struct run
{
  struct pool_job job;
  struct processor *processor;
  struct kernel kernel;
  _Atomic uint64_t next_group, instructions;
  bool shared;        /* It has been offered to the pool.  */
  atomic_bool failed; /* Whoever sets it fills FAULT.  */
  struct fault *fault;
};

enum wave_status
{
  WAVE_READY,
  WAVE_AT_BARRIER,
  WAVE_AT_NEST,
  WAVE_ENDED
};

struct wave
{
  struct ir_state state;
  struct ir_port port;
  struct executor *executor;
  uint64_t location;
  enum wave_status status;
  bool detour; /* It is at the head of a nest that cannot take it further.  */
  struct mapping stack;
  uint64_t stack_capacity;
  uint32_t listed_count;
  uint16_t listed[IR_WINDOWS]; /* The windows that have ever been in use.  */
};

enum
{
  RECENT_MAPPINGS = 16,
  KNOWN_NESTS = 1024,
  NEST_NEIGHBOURS = 8
};

struct executor
{
  struct wave waves[MAX_WAVES];
  _Alignas (64) uint8_t lds_memory[MAX_LDS_SIZE];
  struct interp_scratch scratch;
  struct group_layout layout;

  struct processor *processor;
  struct executor *next_idle;
  uint64_t stacks; /* The address of wave 0's stack, which no other executor shares.  */
  struct mapping lds, recent[RECENT_MAPPINGS];
  uint32_t next_recent, dice, observation;
  uint64_t generation; /* Of the space, when the windows were last checked.  */

  struct nest_experience experiences[KNOWN_NESTS + NEST_NEIGHBOURS]; /* A hash table.  */
  uint32_t rounds_waited;

  struct run *run;
  uint32_t group[3], wave_count;
  uint64_t wake_pool_at; /* When the run proves long enough to share; 0 if that is settled.  */
  uint64_t instructions;
  struct ir_block *uncached;
  struct watch *watch; /* The checker's.  */
  struct grace_reader reader;
  jmp_buf on_fault;
};

/* processor.c.  Let the pool help with RUN after all.  Only for the one thread that works on it.  */
void run_share (struct run *run);

/* executor.c  */
struct executor *executor_create (struct processor *processor);
void executor_destroy (struct executor *executor);
/* Take groups from RUN until there are none, or it fails.  Its OWNER decides when to wake the pool.  */
void executor_work (struct executor *executor, struct run *run, bool owner);

/* wave.c  */
/* Run WAVE until it has made BUDGET jumps, sleeps, meets a barrier or a nest, or ends.  Returns the event.  */
enum ir_event wave_run (struct wave *wave, int32_t budget);
/* Fill in which wave this is, and how it came to the instruction at ADDRESS.  */
void wave_locate (const struct wave *wave, uint64_t address, struct fault *where);
/* End the run with FAULT, at the instruction at ADDRESS.  */
_Noreturn void wave_fault (struct wave *wave, uint64_t address, struct fault fault, const char *format, ...)
    __attribute__ ((format (printf, 4, 5)));

/* access.c  */
void access_init_port (struct ir_port *port);
bool access_find (struct wave *wave, uint64_t address, struct mapping *mapping);
/* Close the windows on the mapping that starts at ADDRESS.  */
void access_forget (struct executor *executor, uint64_t address);
/* The same for all that start there or later.  */
void access_forget_from (struct executor *executor, uint64_t address);
/* Close those on mappings that the space has lost.  */
void access_catch_up (struct executor *executor);
