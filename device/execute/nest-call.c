/* nest-call.c - Pass waves to a compiled nest, and take them back.  */
#include "device/execute/executor.h"
#include "device/ir/guest.h"

#include <sys/param.h>

enum
{
  /* A wave leaves in the middle of a pass only after this much work.  */
  MAX_WORK = 1 << 25
};

struct lane
{
  struct wave *wave;
  uint64_t stack_start, stack_pointer;
  uint8_t *frame; /* The host address of the stack pointer.  */
};

struct call
{
  const struct ir_nest *nest;
  struct nest_hint *hints;
  uint64_t address;
  uint32_t count;
  struct lane lanes[IR_NEST_MAX_LANES];
  struct ir_nest_run run;
  _Alignas (64) uint32_t rows[IR_NEST_ROWS * IR_NEST_MAX_LANES];
};

static uint64_t
scalar_pair (const struct ir_state *state, uint32_t reg)
{
  return state->scalar[reg].value | (uint64_t)state->scalar[reg + 1].value << 32;
}

/* False if the wave is not as the nest assumes.  */
static bool
open_lane (const struct ir_nest *nest, struct wave *wave, struct lane *lane)
{
  const struct kernel *kernel = &wave->executor->run->kernel;
  *lane = (struct lane){ .wave = wave,
                         .stack_start = kernel->own_stacks
                                            ? scalar_pair (&wave->state, LIFT_STACK_LIMIT) - 1 - kernel->stack_size
                                            : wave->stack.address,
                         .stack_pointer = scalar_pair (&wave->state, IR_STACK_POINTER) };
  if (!ir_has_lane_ids (&wave->state))
    return false;
  if (nest->frame_start == nest->frame_end)
    return true;
  const uint64_t first = lane->stack_pointer + nest->frame_start, last = lane->stack_pointer + nest->frame_end - 1;
  struct mapping mapping;
  if (first - lane->stack_start >= kernel->stack_size || last - lane->stack_start >= kernel->stack_size
      || first >> 32 != last >> 32 || !access_find (wave, first, &mapping) || !mapping.writable
      || last - mapping.address >= mapping.size)
    return false;
  lane->frame = mapping.host + (lane->stack_pointer - mapping.address);
  return true;
}

/* Cut [START, END) out of RANGE, and keep the side that ADDRESS is on.  */
static void
cut_out (uint64_t range[2], uint64_t address, uint64_t start, uint64_t end)
{
  if (end <= address)
    range[0] = MAX (range[0], end);
  else
    range[1] = MIN (range[1], start);
}

/* The words of the frames that the nest holds are out of date in memory, so no window may show them.  */
static void
avoid_frame (const struct ir_nest *nest, const struct lane *lane, uint64_t address, uint64_t range[2])
{
  const uint64_t start = lane->stack_pointer + nest->frame_start, end = lane->stack_pointer + nest->frame_end;
  if (address - start >= end - start)
    {
      cut_out (range, address, start, end);
      return;
    }
  cut_out (range, address, lane->stack_pointer, end);
  for (const struct ir_nest_variable *v = nest->variables; v < nest->variables + nest->variable_count; v++)
    if (v->in_frame)
      cut_out (range, address, lane->stack_pointer + v->place, lane->stack_pointer + v->place + 4);
}

/* Returns whether the window holds ADDRESS.  */
static bool
open_window (struct call *call, uint32_t index, uint64_t address)
{
  const struct ir_nest_site *site = &call->nest->sites[index];
  struct ir_window *window = &call->run.windows[index];
  struct mapping mapping;
  *window = (struct ir_window){ 0 };
  if (!address || !access_find (call->lanes[0].wave, address, &mapping) || (site->written && !mapping.writable))
    return false;
  uint64_t range[2] = { mapping.address, mapping.address + mapping.size };
  for (const struct lane *lane = call->lanes; lane < call->lanes + call->count && lane->frame; lane++)
    avoid_frame (call->nest, lane, address, range);
  if (range[0] + site->bytes > range[1])
    return false;
  *window = (struct ir_window){ .base = range[0],
                                .limit = range[1] - range[0] - site->bytes + 1,
                                .host = mapping.host + (range[0] - mapping.address) };
  return address - window->base < window->limit;
}

/* False if a fixed site is not mapped.  */
static bool
open_windows (struct call *call)
{
  for (uint32_t i = 0; i < call->nest->site_count; i++)
    {
      const struct ir_nest_site *site = &call->nest->sites[i];
      struct ir_window *window = &call->run.windows[i];
      if (!site->fixed)
        open_window (call, i, call->hints[i].address + (call->hints[i].in_stack ? call->lanes[0].stack_start : 0));
      else if (open_window (call, i, call->address + site->offset))
        window->host = ir_window_host (window, call->address);
      else
        return false;
    }
  return true;
}

/* The later sites that went to the same mapping probably move with this one.  */
static void
note_miss (struct call *call, const struct lane *lane, uint32_t index, uint64_t distance)
{
  const uint64_t old_base = call->run.windows[index].base, address = old_base + distance;
  const bool in_stack = address - lane->stack_start < lane->wave->executor->run->kernel.stack_size;
  for (uint32_t i = index; i < call->nest->site_count; i++)
    if (call->run.windows[i].base == old_base)
      call->hints[i] = (struct nest_hint){ address - (in_stack ? lane->stack_start : 0), in_stack };
}

static void *
home (const struct lane *lane, const struct ir_nest_variable *variable)
{
  return variable->in_frame ? (void *)(lane->frame + variable->place)
                            : (uint32_t *)&lane->wave->state + variable->place;
}

static void
fill_rows (struct call *call)
{
  const struct ir_nest *nest = call->nest;
  for (const struct ir_nest_variable *v = nest->variables; v < nest->variables + nest->variable_count; v++)
    for (uint32_t i = 0; i < nest->lanes; i++)
      call->rows[v->row * nest->lanes + i] = i < call->count ? guest_load (home (&call->lanes[i], v), 2) : 0;
  for (uint32_t i = 0; i < call->count; i++)
    call->rows[IR_ROW_REASON * nest->lanes + i] = IR_LEFT_ELSEWHERE;
}

/* Returns whether the wave left for a path that the nest lacks.  */
static bool
take_back (struct call *call, uint32_t index)
{
  const struct ir_nest *nest = call->nest;
  const struct lane *lane = &call->lanes[index];
  const uint32_t *column = &call->rows[index], lanes = nest->lanes, reason = column[IR_ROW_REASON * lanes];
  for (const struct ir_nest_variable *v = nest->variables; v < nest->variables + nest->variable_count; v++)
    if (v->written)
      guest_store (home (lane, v), 2, column[v->row * lanes]);

  const uint64_t head = lane->wave->location;
  lane->wave->location = call->address + (int32_t)column[IR_ROW_LOCATION * lanes];
  if (reason < IR_NEST_MAX_SITES)
    note_miss (call, lane, reason,
               column[IR_ROW_MISSED_LOW * lanes] | (uint64_t)column[IR_ROW_MISSED_HIGH * lanes] << 32);
  lane->wave->detour = lane->wave->location == head && reason != IR_LEFT_FOR_TURN;
  return reason == IR_LEFT_ELSEWHERE;
}

void
nest_call (const struct ir_nest *nest, struct nest_experience *experience, struct wave *const *waves, uint32_t count,
           int64_t passes, struct nest_outcome *outcome)
{
  struct call call;
  call.nest = nest;
  call.hints = experience->hints;
  call.address = ir_location_address (waves[0]->location);
  call.count = 0;
  for (uint32_t i = 0; i < count; i++)
    {
      waves[i]->detour = true;
      call.count += open_lane (nest, waves[i], &call.lanes[call.count]);
    }
  if (call.count == 0 || !open_windows (&call))
    return;

  fill_rows (&call);
  call.run.passes = passes;
  const int64_t allowance = call.run.work = (int64_t)MAX_WORK * call.count;
  call.run.forgone = 0;
  call.run.port = &waves[0]->port;
  ir_nest_entry (nest) (call.rows, &call.run, call.address, (1U << call.count) - 1);

  const int64_t begun = MIN (passes - call.run.passes - call.run.forgone, passes);
  outcome->passes += begun * call.count;
  outcome->work += begun * call.count + allowance - call.run.work;
  outcome->overworked |= call.run.work < 0;
  for (uint32_t i = 0; i < call.count; i++)
    outcome->departures += take_back (&call, i);
}
