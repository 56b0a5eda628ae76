/* nest.h - Run the waves that have come to the head of a nest, one by one or together.  */
#pragma once
#include "device/ir/nest.h"

struct executor;
struct wave;

enum nest_way
{
  NEST_LONG_TURNS,
  NEST_SHORT_TURNS, /* For workers that share cache lines.  */
  NEST_IN_STEP,
  NEST_WAYS
};

/* What one thread has learnt of a nest.  */
struct nest_experience
{
  uint64_t location;

  /* Where each site went last.  */
  struct nest_hint
  {
    uint64_t address;
    bool in_stack; /* Then the address is from the start of the wave's stack.  */
  } hints[IR_NEST_MAX_SITES];

  struct nest_timing
  {
    float cost; /* Nanoseconds for a unit of work.  */
    uint32_t samples;
    uint64_t last_work, last_time;
  } ways[NEST_WAYS];
  struct
  {
    enum nest_way way;
    uint64_t work, time;
  } sample;      /* Being taken.  */
  uint64_t time; /* Spent in the nest.  */
  float work_per_pass;

  int32_t credit;        /* Work done, less what the entries cost.  */
  int32_t rest, respite; /* For how many jumps the nest is passed by now, and next time.  */
  uint32_t departures;   /* Other than for the end of a turn or a window, since the last revision.  */
  uint32_t revisions;
  uint64_t revised_at;
  bool asked_for_lanes;
};

/* nest-call.c  */
struct nest_outcome
{
  uint64_t work;
  uint64_t passes;
  uint32_t departures;
  bool overworked; /* A pass was too long, and may have been undone.  */
};
/* Run the COUNT WAVES, one for each lane, for at most PASSES, and add to OUTCOME.  */
void nest_call (const struct ir_nest *nest, struct nest_experience *experience, struct wave *const *waves,
                uint32_t count, int64_t passes, struct nest_outcome *outcome);

/* nest.c  */
/* Whether WAVE, at the head of a nest, should wait for nest_run_waiting.  */
bool nest_attracts (struct wave *wave);
/* Note that WAVE, having passed the nest by, made JUMPS.  */
void nest_passed_by (struct wave *wave, uint64_t location, int32_t jumps);
/* With OTHERS_COMING, the waves may be left to wait.  */
void nest_run_waiting (struct executor *executor, bool others_coming);
