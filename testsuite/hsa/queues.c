/* queues.c - Packets, their order and their errors.  */
#include "testsuite/hsa/client.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <time.h>

static hsa_barrier_and_packet_t
barrier_packet (hsa_packet_type_t type, hsa_signal_t first, hsa_signal_t second, hsa_signal_t done)
{
  return (hsa_barrier_and_packet_t){ .header = type,
                                     .dep_signal = { [1] = first, [4] = second },
                                     .completion_signal = done };
}

static void
submit_relay (hsa_queue_t *queue, const uint32_t *from, uint32_t *to, hsa_signal_t done, uint16_t flags)
{
  hsa_kernel_dispatch_packet_t packet = relay_packet (from, to, done);
  packet.header |= flags;
  submit (queue, &packet);
}

/* The first kernel can end only after the second.  */
static void
check_overlap (hsa_queue_t *first, hsa_queue_t *second)
{
  uint32_t *words = allocate_shared (12);
  const hsa_signal_t done = new_signal (2);
  words[0] = 42;
  submit_relay (first, &words[1], &words[2], done, 0);
  submit_relay (second, &words[0], &words[1], done, 0);
  await_zero (done);
  CHECK (words[2] == 42);
}

CASE (queues_overlap) { check_overlap (new_queue (NULL), new_queue (NULL)); }

CASE (packets_overlap)
{
  hsa_queue_t *queue = new_queue (NULL);
  check_overlap (queue, queue);
}

CASE (barrier_bit_orders)
{
  hsa_queue_t *queue = new_queue (NULL);
  uint32_t *words = allocate_shared (16);
  const hsa_signal_t first = new_signal (1), second = new_signal (1);
  words[2] = 7;
  submit_relay (queue, &words[0], &words[1], first, 0);
  submit_relay (queue, &words[2], &words[3], second, BARRIER_BIT);
  check_pending (second);
  /* A copy does not queue behind kernels.  */
  uint32_t *device = allocate (gpus[0], 4);
  OK (hsa_memory_copy (device, &words[2], 4));
  copy_and_wait (&words[0], cpu, device, gpus[0], 4);
  await_zero (second);
  CHECK (hsa_signal_load_scacquire (first) == 0 && words[1] == 7 && words[3] == 7);
  CHECK (hsa_queue_load_read_index_scacquire (queue) == 2);
}

CASE (barrier_packets)
{
  hsa_queue_t *queue = new_queue (NULL);
  const hsa_signal_t a = new_signal (1), b = new_signal (1), either = new_signal (1), both = new_signal (1);
  const hsa_barrier_and_packet_t packets[] = { barrier_packet (HSA_PACKET_TYPE_BARRIER_OR, a, b, either),
                                               barrier_packet (HSA_PACKET_TYPE_BARRIER_AND, a, b, both) };
  submit (queue, &packets[0]);
  submit (queue, &packets[1]);
  check_pending (either);
  hsa_signal_subtract_screlease (b, 1);
  await_zero (either);
  check_pending (both);
  hsa_signal_store_screlease (a, 0);
  await_zero (both);
}

CASE (unpublished_slot_stalls)
{
  hsa_queue_t *queue = new_queue (NULL);
  const hsa_signal_t none = { 0 }, done = new_signal (1);
  const hsa_barrier_and_packet_t early = barrier_packet (HSA_PACKET_TYPE_BARRIER_AND, none, none, none);
  const hsa_barrier_and_packet_t late = barrier_packet (HSA_PACKET_TYPE_BARRIER_AND, none, none, done);
  const uint64_t index = reserve (queue);
  submit (queue, &late);
  check_pending (done);
  publish (queue, index, &early);
  await_zero (done);
}

static void *
produce (void *queue)
{
  uint32_t *words = allocate_shared (8);
  const hsa_signal_t done = new_signal (0);
  hsa_kernel_dispatch_packet_t packet = relay_packet (&words[0], &words[1], done);
  packet.header |= BARRIER_BIT;
  for (uint32_t round = 1; round <= 20; round++)
    {
      words[0] = round;
      hsa_signal_store_relaxed (done, round * 2);
      for (uint32_t i = 0; i < round * 2; i++)
        submit (queue, &packet);
      await_zero (done);
      CHECK (words[1] == round);
    }
  return NULL;
}

CASE (many_producers)
{
  hsa_queue_t *queues[] = { new_queue (NULL), new_queue (NULL) };
  pthread_t threads[6];
  for (int i = 0; i < 6; i++)
    CHECK (pthread_create (&threads[i], NULL, produce, queues[i % 2]) == 0);
  for (int i = 0; i < 6; i++)
    pthread_join (threads[i], NULL);
  OK (hsa_queue_destroy (queues[0]));
}

CASE (queue_sizes)
{
  uint32_t least, most;
  hsa_queue_t *queue;
  OK (hsa_agent_get_info (gpus[0], HSA_AGENT_INFO_QUEUE_MIN_SIZE, &least));
  OK (hsa_agent_get_info (gpus[0], HSA_AGENT_INFO_QUEUE_MAX_SIZE, &most));
  CHECK (least == 64 && most == 131072);
  FAILS (hsa_queue_create (gpus[0], 100, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
  FAILS (hsa_queue_create (gpus[0], 2 * most, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
  OK (hsa_queue_create (gpus[0], most, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
  OK (hsa_queue_destroy (queue));
}

CASE (queues_run_out)
{
  hsa_queue_t *queue = NULL;
  for (int i = 0; i < 128; i++)
    queue = new_queue (NULL);
  OK (hsa_queue_destroy (queue));
  new_queue (NULL);
  CHECK (hsa_queue_create (gpus[0], 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue)
         == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

CASE (destroying_stops_a_kernel)
{
  hsa_queue_t *queue = new_queue (NULL);
  uint32_t *words = allocate_shared (8);
  const hsa_signal_t done = new_signal (1);
  submit_relay (queue, &words[0], &words[1], done, 0);
  check_pending (done);
  OK (hsa_queue_destroy (queue));
  check_overlap (new_queue (NULL), new_queue (NULL));
  CHECK (hsa_signal_load_scacquire (done) == 1);
}

static uint64_t
timestamp (void)
{
  uint64_t now;
  OK (hsa_system_get_info (HSA_SYSTEM_INFO_TIMESTAMP, &now));
  return now;
}

CASE (profiling)
{
  hsa_queue_t *queue = new_queue (NULL);
  uint32_t *words = allocate_shared (8);
  const hsa_signal_t done = new_signal (1);
  const uint64_t slack = 1000000; /* ROCr translates between two clocks.  */
  OK (hsa_amd_profiling_set_profiler_enabled (queue, true));
  OK (hsa_amd_profiling_async_copy_enable (true));
  const uint64_t before = timestamp ();
  submit_relay (queue, &words[0], &words[1], done, 0);
  check_pending (done);
  const uint64_t released = timestamp ();
  __atomic_store_n (&words[0], 1, __ATOMIC_RELEASE);
  await_zero (done);
  hsa_amd_profiling_dispatch_time_t kernel;
  OK (hsa_amd_profiling_get_dispatch_time (gpus[0], done, &kernel));
  CHECK (before - slack < kernel.start && kernel.start < kernel.end && released - slack < kernel.end);

  hsa_signal_store_relaxed (done, 1);
  OK (hsa_amd_memory_async_copy (allocate (gpus[0], 8), gpus[0], words, cpu, 8, 0, NULL, done));
  await_zero (done);
  hsa_amd_profiling_async_copy_time_t copy;
  OK (hsa_amd_profiling_get_async_copy_time (done, &copy));
  CHECK (kernel.end - slack < copy.start && copy.start <= copy.end && copy.end < timestamp () + slack);
}

CASE (idle_device_rests)
{
  check_overlap (new_queue (NULL), new_queue (NULL));
  usleep (50000);
  const clock_t before = clock ();
  usleep (300000);
  CHECK (clock () - before < CLOCKS_PER_SEC / 50);
}

/* ROCr is asked for scratch when the need grows, and each time for an amount that it lends only once.  */
CASE (scratch_handshake)
{
  static const struct
  {
    uint32_t size;
    bool asks;
  } steps[] = { { 16, true }, { 16, false }, { 512, true }, { 64, false }, { 100000, true }, { 512, true } };
  void *thunk = dlopen ("libhsakmt.so.1", RTLD_LAZY | RTLD_NOLOAD);
  uint64_t (*count) (const char *) = thunk ? dlsym (thunk, "softgcn_count") : NULL;
  CHECK (count);
  hsa_queue_t *queue;
  OK (hsa_queue_create (gpus[0], 64, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue));
  uint32_t *words = allocate_shared (8);
  const hsa_signal_t done = new_signal (0);
  hsa_kernel_dispatch_packet_t packet = relay_packet (&words[0], &words[1], done);
  for (uint32_t i = 0; i < sizeof steps / sizeof *steps; i++)
    {
      const uint64_t before = count ("scratch requests");
      words[0] = packet.private_segment_size = steps[i].size;
      hsa_signal_store_relaxed (done, 1);
      submit (queue, &packet);
      await_zero (done);
      CHECK (words[1] == steps[i].size && count ("scratch requests") - before == steps[i].asks);
    }
  CHECK (count ("kernels") == sizeof steps / sizeof *steps && count ("no such thing") == UINT64_MAX);
  OK (hsa_queue_destroy (queue));
}

static sem_t error_seen;
static hsa_status_t error_status;

static void
note_error (hsa_status_t status, hsa_queue_t *queue, void *unused)
{
  (void)queue, (void)unused;
  error_status = status;
  sem_post (&error_seen);
}

/* After PACKET, the callback gets STATUS, the queue is suspended and other queues go on.  */
static void
check_error (hsa_kernel_dispatch_packet_t packet, int status)
{
  sem_init (&error_seen, 0, 0);
  hsa_queue_t *queue = new_queue (note_error);
  submit (queue, &packet);
  sem_wait (&error_seen);
  CHECK ((int)error_status == status);
  const hsa_signal_t none = { 0 };
  const hsa_barrier_and_packet_t later = barrier_packet (HSA_PACKET_TYPE_BARRIER_AND, none, none, new_signal (1));
  submit (queue, &later);
  check_pending (later.completion_signal);
  OK (hsa_queue_destroy (queue));
  check_overlap (new_queue (NULL), new_queue (NULL));
}

static const uint32_t trap[] = { 0xbf920001 /* s_trap 1 */, 0xbf810000 /* s_endpgm */ };

CASE (trap) { check_error (kernel_packet (trap, sizeof trap, new_signal (1)), HSA_STATUS_ERROR_EXCEPTION); }

CASE (illegal_instruction)
{
  static const uint32_t code[] = { 0xffffffff, 0xffffffff };
  check_error (kernel_packet (code, sizeof code, new_signal (1)), HSA_STATUS_ERROR_ILLEGAL_INSTRUCTION);
}

CASE (beyond_lds)
{
  static const uint32_t code[] = { 0xd81a1000, 0 /* ds_write_b32 v0, v0 offset:4096 */, 0xbf810000 /* s_endpgm */ };
  hsa_kernel_dispatch_packet_t packet = kernel_packet (code, sizeof code, new_signal (1));
  packet.group_segment_size = 1024;
  check_error (packet, HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION);
}

CASE (bad_packet_type)
{
  check_error ((hsa_kernel_dispatch_packet_t){ .header = HSA_PACKET_TYPE_AGENT_DISPATCH },
               HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
}

CASE (bad_signal)
{
  check_error (kernel_packet (trap, sizeof trap, (hsa_signal_t){ 4096 }), HSA_STATUS_ERROR_INVALID_PACKET_FORMAT);
}

CASE (memory_fault_reaches_the_queue)
{
  check_error (relay_packet (NULL, NULL, new_signal (1)), HSA_STATUS_ERROR_MEMORY_FAULT);
}

CASE (kernel_memory_fault)
{
  static uint32_t unmapped = 1;
  const hsa_signal_t done = new_signal (1);
  expect_fault (&unmapped);
  submit_relay (new_queue (NULL), &unmapped, allocate_shared (4), done, 0);
  await_zero (done);
}

static void
destroy_own_queue (hsa_status_t status, hsa_queue_t *queue, void *unused)
{
  FAILS (hsa_queue_destroy (queue));
  note_error (status, queue, unused);
}

static void
never_return (hsa_status_t status, hsa_queue_t *queue, void *unused)
{
  (void)status, (void)queue, (void)unused;
  puts ("in the callback");
  for (;;)
    pause ();
}

static void
trap_with (void (*callback) (hsa_status_t, hsa_queue_t *, void *))
{
  sem_init (&error_seen, 0, 0);
  const hsa_kernel_dispatch_packet_t packet = kernel_packet (trap, sizeof trap, new_signal (1));
  submit (new_queue (callback), &packet);
  sem_wait (&error_seen);
}

CASE (callback_destroys_queue) { trap_with (destroy_own_queue); }
CASE (callback_hangs) { trap_with (never_return); }
CASE (no_callback) { trap_with (NULL); }
