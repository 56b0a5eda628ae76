/* wave.c - Run one wave, passing it between the interpreter and compiled code.  */
#include "device/execute/executor.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void
wave_locate (const struct wave *wave, uint64_t address, struct fault *where)
{
  for (size_t axis = 0; axis < 3; axis++)
    where->group[axis] = wave->executor->group[axis];
  where->wave = wave - wave->executor->waves;
  where->frames[0] = address;
  where->frame_count = 1;
  uint32_t depth = wave->port.call_depth <= IR_MAX_CALLS ? wave->port.call_depth : IR_MAX_CALLS + 1;
  /* A call is the 4 bytes before its return address.  */
  while (depth > 0 && where->frame_count < FAULT_MAX_FRAMES)
    where->frames[where->frame_count++] = wave->port.calls[--depth] - 4;
}

void
wave_fault (struct wave *wave, uint64_t address, struct fault fault, const char *format, ...)
{
  struct run *run = wave->executor->run;
  if (!atomic_exchange (&run->failed, true))
    {
      va_list args;
      va_start (args, format);
      vsnprintf (fault.what, sizeof fault.what, format, args);
      va_end (args);
      wave_locate (wave, address, &fault);
      fault.stack_size = run->kernel.stack_size;
      *run->fault = fault;
    }
  longjmp (wave->executor->on_fault, 1);
}

/* The bytes from the wave's next instruction to the end of their mapping.  */
static const uint8_t *
fetch (struct wave *wave, uint64_t *size)
{
  const uint64_t address = ir_location_address (wave->location);
  struct mapping mapping;
  if (!access_find (wave, address, &mapping))
    wave_fault (wave, address, (struct fault){ .kind = FAULT_MEMORY, .address = address }, "jump to 0x%" PRIx64,
                address);
  *size = mapping.address + mapping.size - address;
  return mapping.host + (address - mapping.address);
}

static uint64_t
interpret (struct wave *wave, const struct ir_block *block)
{
  return interp_run (block, ir_location_address (wave->location), &wave->state, &wave->port, &wave->executor->scratch);
}

/* Code outside the shared space, such as a trampoline on the stack, is lifted anew each time.  */
static uint64_t
run_uncached (struct wave *wave)
{
  struct executor *executor = wave->executor;
  struct code_cache *cache = executor->processor->cache;
  uint64_t size;
  const uint8_t *bytes = fetch (wave, &size);
  free (executor->uncached);
  pthread_mutex_lock (&cache->lock);
  executor->uncached = lift_block (&cache->builder, cache->arch, wave->location & IR_VARIANT_MASK, bytes, size);
  pthread_mutex_unlock (&cache->lock);
  if (!executor->uncached)
    wave_fault (wave, ir_location_address (wave->location), (struct fault){ .kind = FAULT_HOST },
                "the host is out of memory");
  return interpret (wave, executor->uncached);
}

static uint64_t
run_without_native (struct wave *wave, struct code *code)
{
  struct executor *executor = wave->executor;
  const struct processor *processor = executor->processor;
  if (!code)
    {
      pthread_mutex_lock (&processor->cache->lock);
      code = code_get (processor->cache, wave->location);
      pthread_mutex_unlock (&processor->cache->lock);
      if (!code)
        return run_uncached (wave);
    }
  if (processor->engine == TIER_JIT)
    {
      struct gcn_error err;
      if (!tier_compile_now (processor->tier, code, &wave->state, &err))
        wave_fault (wave, ir_location_address (wave->location), (struct fault){ .kind = FAULT_HOST }, "%s",
                    err.message);
      return wave->location;
    }
  executor->instructions += code->instructions;
  if (processor->engine == TIER_INTERP || processor->engine == TIER_COUNT)
    return interpret (wave, code->block);

  const bool counted = tier_count (code, &executor->dice);
  if (counted && tier_is_hot (code))
    tier_heated (processor->tier, code, &wave->state, &wave->port);
  const uint64_t next = interpret (wave, code->block);
  if (counted)
    atomic_store_explicit (&code->last_target, next, memory_order_relaxed);
  return next;
}

static _Noreturn void
stop (struct wave *wave, enum ir_event event)
{
  const uint64_t address = ir_location_address (wave->location);
  struct fault fault = { .kind = event == IR_TRAP ? FAULT_TRAP : FAULT_INSTRUCTION, .address = address };
  char what[sizeof fault.what / 2] = "trap";
  if (event == IR_ILLEGAL)
    {
      uint64_t size;
      const uint8_t *bytes = fetch (wave, &size);
      lift_describe_illegal (wave->executor->processor->cache->arch, bytes, size, what, sizeof what);
    }
  wave_fault (wave, address, fault, "%s at 0x%" PRIx64, what, address);
}

enum ir_event
wave_run (struct wave *wave, int32_t budget)
{
  const struct processor *processor = wave->executor->processor;
  struct code_cache *cache = processor->cache;
  for (wave->state.budget = budget; wave->state.budget-- > 0;)
    {
      struct code *code = code_find (cache, wave->location);
      const bool heads_nest = code && atomic_load_explicit (&code->nests[false], memory_order_relaxed);
      if (heads_nest && nest_attracts (wave))
        return IR_AT_NEST;
      const int32_t budget_before = wave->state.budget;
      ir_native *native = code ? atomic_load_explicit (&code->native, memory_order_acquire) : NULL;
      uint64_t next = native ? native (&wave->state, &wave->port, ir_location_address (wave->location))
                             : run_without_native (wave, code);
      if (heads_nest)
        nest_passed_by (wave, wave->location, budget_before - wave->state.budget);
      if (native && next >> IR_EVENT_SHIFT == IR_DECLINED)
        {
          tier_declined (processor->tier, code, &wave->state);
          next = run_without_native (wave, code);
        }
      else if (next >> IR_EVENT_SHIFT == IR_INTERPRET)
        {
          wave->location = next & IR_LOCATION_MASK;
          code = code_find (cache, wave->location);
          next = code ? interpret (wave, code->block) : wave->location;
        }
      wave->location = next & IR_LOCATION_MASK;

      const enum ir_event event = next >> IR_EVENT_SHIFT;
      if (event == IR_CONTINUE)
        continue;
      if (event == IR_TRAP || event == IR_ILLEGAL)
        stop (wave, event);
      if (event == IR_CODE_CHANGED)
        tier_code_changed (processor->tier);
      else
        return event;
    }
  return IR_CONTINUE;
}
