/* executor.c - Run workgroups.  A group's waves take turns on one thread.  */
#include "device/execute/executor.h"
#include "common/clock.h"

#include <fenv.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/mman.h>

enum
{
  /* In jumps.  Waves are pre-empted because GCC's locks spin.  Turns are short until the pool is awake.  */
  TURN = 1 << 13,
  SHORT_TURN = 1 << 9,
  /* Waking a thread costs about as much as this many nanoseconds of work.  */
  WORTH_SHARING = 10000
};

/* Stacks have no host address.  They lie above all that have, yet within the 48 bits that GCC's code keeps.  */
#define FIRST_STACKS UINT64_C (0x810000000000)

static void *
reserve (size_t size)
{
  void *memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    return NULL;
  /* Little of it is ever touched.  */
  madvise (memory, size, MADV_NOHUGEPAGE);
  return memory;
}

struct executor *
executor_create (struct processor *processor)
{
  /* Stack addresses must differ between groups that run at once: the device's C library tells lock owners by them.  */
  static _Atomic uint32_t created;
  struct executor *executor = reserve (sizeof *executor);
  if (!executor)
    return NULL;
  executor->processor = processor;
  executor->stacks = FIRST_STACKS + (uint64_t)(created++ % (1 << 14)) * MAX_WAVES * STACK_STRIDE;
  executor->lds = (struct mapping){ .host = executor->lds_memory, .writable = true };
  return executor;
}

static void
free_stack (struct wave *wave)
{
  if (wave->stack.host)
    munmap (wave->stack.host, wave->stack_capacity);
}

void
executor_destroy (struct executor *executor)
{
  for (size_t i = 0; i < MAX_WAVES; i++)
    free_stack (&executor->waves[i]);
  if (checker)
    checker->destroy (executor);
  free (executor->uncached);
  munmap (executor, sizeof *executor);
}

static void
resize_stack (struct wave *wave, uint64_t size)
{
  if (wave->stack.size)
    access_forget (wave->executor, wave->stack.address);
  wave->stack.size = 0;
  if (size > wave->stack_capacity)
    {
      uint8_t *memory = reserve (size);
      if (!memory)
        wave_fault (wave, ir_location_address (wave->location), (struct fault){ .kind = FAULT_HOST },
                    "the host has no memory for a wave's stack");
      free_stack (wave);
      wave->stack.host = memory;
      wave->stack_capacity = size;
    }
  wave->stack.size = size;
}

static void
start_group (struct executor *executor, uint64_t index)
{
  const struct kernel *kernel = &executor->run->kernel;
  kernel_place_group (kernel, index, executor->group, &executor->layout);
  executor->wave_count = (executor->layout.items + IR_LANES - 1) / IR_LANES;
  const uint64_t stack_size = (uint64_t)kernel->dispatch->private_segment_size * IR_LANES;
  for (uint32_t i = 0; i < executor->wave_count; i++)
    {
      struct wave *wave = &executor->waves[i];
      if (!wave->executor)
        {
          wave->executor = executor;
          wave->stack = (struct mapping){ .address = executor->stacks + (uint64_t)i * STACK_STRIDE, .writable = true };
          access_init_port (&wave->port);
        }
      wave->location
          = kernel_start_wave (kernel, executor->group, &executor->layout, i, executor->stacks, &wave->state);
      wave->status = WAVE_READY;
      wave->detour = false;
      wave->port.call_depth = 0;
      if (wave->stack.size != stack_size)
        resize_stack (wave, stack_size);
    }
}

static void
show_waves (struct executor *executor)
{
  struct processor *processor = executor->processor;
  pthread_mutex_lock (&processor->lock);
  executor->observation = processor->observation;
  for (const struct wave *wave = executor->waves; wave < executor->waves + executor->wave_count; wave++)
    if (processor->observer && wave->status != WAVE_ENDED)
      {
        struct fault where = { 0 };
        const bool at_barrier = wave->status == WAVE_AT_BARRIER;
        wave_locate (wave, ir_location_address (wave->location) - (at_barrier ? 4 : 0), &where);
        processor->observer (executor->run->kernel.dispatch, &where, at_barrier);
      }
  processor->observed++;
  pthread_mutex_unlock (&processor->lock);
}

/* Between turns, nothing points into code or memory that others may want to free.  */
static void
look_around (struct executor *executor, struct wave *next)
{
  struct run *run = executor->run;
  const atomic_bool *cancelled = run->kernel.dispatch->cancelled;
  if (atomic_load_explicit (&run->failed, memory_order_relaxed) || (cancelled && *cancelled))
    wave_fault (next, ir_location_address (next->location), (struct fault){ .kind = FAULT_CANCELLED }, "cancelled");
  if (executor->generation != space_generation (run->processor->space))
    {
      grace_leave (&executor->reader);
      grace_enter (&executor->reader);
      access_catch_up (executor);
    }
  if (executor->observation != atomic_load_explicit (&run->processor->observation, memory_order_relaxed))
    show_waves (executor);
}

static void
share (struct executor *executor, bool only_if_long)
{
  if (!executor->wake_pool_at || (only_if_long && gcn_now () < executor->wake_pool_at))
    return;
  executor->wake_pool_at = 0;
  if (executor->run->next_group < executor->run->kernel.group_count)
    pool_wake ();
}

/* Give each ready wave a turn, and return whether any can go on.  Wave 0 goes last, because GCC's idle threads look
   for its orders straight after a barrier.  */
static bool
run_round (struct executor *executor)
{
  static const enum wave_status statuses[]
      = { [IR_END] = WAVE_ENDED, [IR_BARRIER] = WAVE_AT_BARRIER, [IR_AT_NEST] = WAVE_AT_NEST };
  uint32_t ready = 0, sleeping = 0, at_nests = 0;
  for (uint32_t i = executor->wave_count; i-- > 0;)
    {
      struct wave *wave = &executor->waves[i];
      if (wave->status == WAVE_READY)
        {
          look_around (executor, wave);
          const enum ir_event event = wave_run (wave, executor->wake_pool_at ? SHORT_TURN : TURN);
          wave->status = statuses[event];
          ready += wave->status == WAVE_READY;
          sleeping += event == IR_SLEEP;
          if (wave->status == WAVE_READY || i == 0)
            share (executor, true);
        }
      at_nests += wave->status == WAVE_AT_NEST;
    }
  if (at_nests > 0)
    {
      share (executor, false);
      nest_run_waiting (executor, ready > sleeping);
    }
  else if (ready > 0 && sleeping == ready)
    sched_yield ();
  return ready + at_nests > 0;
}

static void
run_group (struct executor *executor)
{
  for (bool alive = true; alive;)
    {
      while (run_round (executor))
        continue;
      if (checker)
        checker->pass_barrier (executor);
      alive = false;
      for (struct wave *wave = executor->waves; wave < executor->waves + executor->wave_count; wave++)
        if (wave->status == WAVE_AT_BARRIER)
          {
            wave->status = WAVE_READY;
            alive = true;
          }
    }
}

static void
run_groups (struct executor *executor)
{
  struct run *run = executor->run;
  const struct dispatch *dispatch = run->kernel.dispatch;
  if (executor->lds.address != dispatch->lds_aperture || executor->lds.size != dispatch->group_segment_size)
    {
      access_forget (executor, executor->lds.address);
      executor->lds.address = dispatch->lds_aperture;
      executor->lds.size = dispatch->group_segment_size;
    }
  if (setjmp (executor->on_fault))
    return;
  for (uint64_t index; (index = run->next_group++) < run->kernel.group_count;)
    {
      start_group (executor, index);
      if (checker)
        checker->start_group (executor);
      run_group (executor);
    }
}

void
executor_work (struct executor *executor, struct run *run, bool owner)
{
  executor->run = run;
  if (checker)
    checker->start_work (executor);
  executor->wake_pool_at = owner ? gcn_now () + WORTH_SHARING : 0;

  /* The program may flush denormals or trap on exceptions, and threads inherit that.  */
  fenv_t program_environment;
  fegetenv (&program_environment);
  fesetenv (FE_DFL_ENV);
  grace_enter (&executor->reader);
  executor->instructions = 0;
  run_groups (executor);
  if (executor->processor->engine == TIER_COUNT)
    run->instructions += executor->instructions;
  grace_leave (&executor->reader);
  fesetenv (&program_environment);
}
