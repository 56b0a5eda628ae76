/* nest.c - Choose how to run a nest.  Whether waves gain by running in step depends on their data and on the host, so
   each way is timed now and then.  */
#include "common/clock.h"
#include "device/execute/executor.h"

#include <sys/param.h>

enum
{
  /* In units of work, for each wave.  */
  LONG_TURN = 1 << 15,
  SHORT_TURN = 1 << 10,

  ENTRY_COST = 48,
  MAX_CREDIT = 1 << 15,

  /* In jumps.  */
  FIRST_RESPITE = 1 << 10,
  MAX_RESPITE = 1 << 20,
  ARRIVAL_COST = 16,

  SAMPLE_WORK = 1 << 12,
  FIRST_SAMPLES = 3,
  /* A slower way gets at most one part in this many of the time.  */
  TRIAL_SHARE = 64,
  MIN_LANES = 3,
  WORTH_WIDENING = GCN_MILLISECOND,
  /* For so many rounds, waves wait for others to join them.  */
  PATIENCE = 32,
  FIRST_REVISION = 64,
  MAX_REVISIONS = 8,
  LONG_STAY = 20000 /* Nanoseconds.  */
};

/* In a crowded table, the nest that has run least is forgotten.  */
static struct nest_experience *
experience_of (struct executor *executor, uint64_t location)
{
  struct nest_experience *found
      = &executor->experiences[location * UINT64_C (0x9e3779b97f4a7c15) >> 32 & (KNOWN_NESTS - 1)];
  for (struct nest_experience *near = found; near < found + NEST_NEIGHBOURS; near++)
    if (near->location == location)
      return near;
  struct nest_experience *experience = found;
  for (struct nest_experience *near = found; near < found + NEST_NEIGHBOURS; near++)
    if (experience->location && (!near->location || near->time < experience->time))
      experience = near;
  *experience = (struct nest_experience){ .location = location, .work_per_pass = LONG_TURN, .credit = MAX_CREDIT };
  return experience;
}

bool
nest_attracts (struct wave *wave)
{
  const bool detour = wave->detour;
  wave->detour = false;
  return !detour && experience_of (wave->executor, wave->location)->rest <= 0;
}

void
nest_passed_by (struct wave *wave, uint64_t location, int32_t jumps)
{
  struct nest_experience *experience = experience_of (wave->executor, location);
  if (experience->rest > 0)
    experience->rest -= ARRIVAL_COST + jumps;
}

static enum nest_way
best_way (const struct nest_experience *experience, uint32_t ways)
{
  enum nest_way best = NEST_LONG_TURNS;
  for (enum nest_way way = 0; way < ways; way++)
    if (experience->ways[way].samples > 0 && experience->ways[way].cost < experience->ways[best].cost)
      best = way;
  return best;
}

/* Among the first WAYS.  */
static enum nest_way
choose_way (const struct nest_experience *experience, uint32_t ways)
{
  if (experience->sample.time > 0 && experience->sample.way < ways)
    return experience->sample.way;
  for (enum nest_way way = ways; way-- > 0;)
    {
      const struct nest_timing *tried = &experience->ways[way];
      if (way == NEST_SHORT_TURNS && experience->work_per_pass > SHORT_TURN / 4.0F)
        continue;
      if (tried->samples < FIRST_SAMPLES
          || (float)(experience->time - tried->last_time) > TRIAL_SHARE * tried->cost * (float)tried->last_work)
        return way;
    }
  return best_way (experience, ways);
}

static void
note_time (struct nest_experience *experience, enum nest_way way, uint64_t work, uint64_t time)
{
  const bool goes_on = experience->sample.way == way;
  work += goes_on ? experience->sample.work : 0;
  time += goes_on ? experience->sample.time : 0;
  const bool complete = work >= SAMPLE_WORK;
  experience->sample = (__typeof__ (experience->sample)){ way, complete ? 0 : work, complete ? 0 : time };
  if (!complete)
    return;

  struct nest_timing *tried = &experience->ways[way];
  /* Whatever disturbs a measurement makes it longer, so a rise is believed only slowly.  */
  const float cost = (float)time / (float)work;
  tried->cost = tried->samples == 0 ? cost : MIN (tried->cost * 1.125F, (tried->cost + cost) / 2);
  tried->cost = tried->samples < FIRST_SAMPLES ? MIN (tried->cost, cost) : tried->cost;
  tried->samples += work > (uint64_t)LONG_TURN * MAX_WAVES * 2 ? FIRST_SAMPLES : 1;
  tried->last_work = work;
  tried->last_time = experience->time;
}

/* A nest whose entries do too little is passed by, for longer each time.  */
static void
note_credit (struct nest_experience *experience, uint64_t work, uint32_t count)
{
  experience->credit = (int32_t)MIN (experience->credit + (int64_t)work - (int64_t)count * ENTRY_COST, MAX_CREDIT);
  if (experience->credit == MAX_CREDIT)
    experience->respite = 0;
  if (experience->credit >= 0)
    return;
  experience->rest = experience->respite = MIN (2 * experience->respite + FIRST_RESPITE, MAX_RESPITE);
  experience->credit = 4 * MAX_WAVES * ENTRY_COST;
}

static uint32_t
lanes_for (const struct executor *executor)
{
  return executor->wave_count > IR_NEST_MAX_LANES / 2 ? IR_NEST_MAX_LANES : IR_NEST_MAX_LANES / 2;
}

/* Paths that waves leave for have run by now, and the nest can take them in.  */
static void
revise (struct wave *wave, struct code *code, struct nest_experience *experience, uint32_t count)
{
  struct executor *executor = wave->executor;
  struct tier *tier = executor->processor->tier;
  const bool eager = executor->processor->engine == TIER_NESTS;
  const bool departs = experience->departures >= (eager ? FIRST_REVISION / 8U : FIRST_REVISION)
                                                     << 2 * experience->revisions;
  const bool widens = count >= MIN_LANES && (eager || experience->time > WORTH_WIDENING);
  if (departs)
    {
      /* A larger loop has longer passes, and waves that fall out of step wait longer.  */
      const bool often = experience->time - experience->revised_at < (uint64_t)experience->departures * LONG_STAY;
      tier_want_nest (tier, code, often ? &wave->port : NULL, 1);
      experience->departures = 0;
      experience->revisions += experience->revisions < MAX_REVISIONS;
      experience->revised_at = experience->time;
    }
  if (widens && (departs || !experience->asked_for_lanes))
    {
      experience->asked_for_lanes = true;
      tier_want_nest (tier, code, NULL, lanes_for (executor));
    }
}

/* Returns whether the waves ran.  */
static bool
run_together (struct executor *executor, struct wave *const *waves, uint32_t count, bool may_wait)
{
  struct code *code = code_find (executor->processor->cache, waves[0]->location);
  if (!code)
    return true;
  struct nest_experience *experience = experience_of (executor, code->location);
  revise (waves[0], code, experience, count);
  const struct ir_nest *narrow = code->nests[false], *wide = code->nests[true];
  if (may_wait && wide && best_way (experience, NEST_WAYS) == NEST_IN_STEP)
    return false;

  const uint32_t ways = wide && count >= MIN_LANES ? NEST_WAYS : count > 1 ? NEST_IN_STEP : NEST_SHORT_TURNS;
  const bool eager = executor->processor->engine == TIER_NESTS;
  enum nest_way way = eager ? (experience->ways[0].samples++ % 4 ? ways - 1 : 0) : choose_way (experience, ways);
  const struct ir_nest *nest = way == NEST_IN_STEP ? wide : narrow;
  if (!nest)
    return true;

  /* All waves make the same number of passes, which keeps neighbours together.  */
  const int64_t passes = 1 + (int64_t)((way == NEST_SHORT_TURNS ? SHORT_TURN : LONG_TURN) / experience->work_per_pass);
  struct nest_outcome outcome = { 0 };
  const uint64_t start = gcn_now ();
  for (uint32_t first = 0; first < count; first += nest->lanes)
    nest_call (nest, experience, waves + first, MIN (nest->lanes, count - first), passes, &outcome);
  const uint64_t time = gcn_now () - start;

  experience->time += time;
  experience->departures += outcome.departures;
  if (outcome.passes > 0)
    experience->work_per_pass = (experience->work_per_pass + 7 * (float)outcome.work / (float)outcome.passes) / 8;
  /* A wave that departs may have made its last pass for nothing.  */
  const uint64_t useful
      = outcome.work - (outcome.passes ? outcome.work * MIN (outcome.departures, outcome.passes) / outcome.passes : 0);
  if (!eager && (way != NEST_IN_STEP || 2 * count > executor->wave_count))
    note_time (experience, way, outcome.work, time);
  if (!eager)
    note_credit (experience, useful, count);
  if (outcome.overworked)
    experience->rest = MAX_RESPITE;
  return true;
}

void
nest_run_waiting (struct executor *executor, bool others_coming)
{
  const bool may_wait = others_coming && executor->rounds_waited++ < PATIENCE;
  if (!may_wait)
    executor->rounds_waited = 0;
  struct wave *const end = executor->waves + executor->wave_count;
  uint32_t handled = 0;
  for (struct wave *first = executor->waves; first < end; first++)
    {
      struct wave *waves[MAX_WAVES];
      uint32_t count = 0;
      if (first->status != WAVE_AT_NEST || handled >> (first - executor->waves) & 1)
        continue;
      for (struct wave *wave = first; wave < end; wave++)
        if (wave->status == WAVE_AT_NEST && wave->location == first->location)
          {
            waves[count++] = wave;
            handled |= 1U << (wave - executor->waves);
          }
      if (run_together (executor, waves, count, may_wait))
        while (count > 0)
          waves[--count]->status = WAVE_READY;
    }
}
