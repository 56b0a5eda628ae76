#include "device/code/tier.h"
#include "common/thread.h"
#include "device/code/plan.h"
#include "device/jit/client.h"
#include "device/space/grace.h"

#include <stdio.h>
#include <stdlib.h>

enum
{
  /* In units of one interpreted scalar node, about a nanosecond.  */
  HOT_COST = 400000,
  BLOCK_COST = 6,
  VECTOR_NODE_COST = 8,
  MIN_HOT_RUNS = 16,
  EAGER_RUNS = 3,
  TOLERATED_DECLINES = 16,
  /* A region that fails to compile stays interpreted.  After this many, the compiler is taken to be broken.  */
  TOLERATED_FAILURES = 2
};

/* A region, from being wanted until it is out of date.  */
struct translation
{
  struct translation *next;
  struct ir_region *request; /* Until a compiler takes it.  */
  struct jit_code code;
  struct code *head, *cause; /* The block that grew hot, which is a member.  */
  uint32_t lanes;            /* Of a nest.  */
  uint32_t compiled_count, member_count;
  struct code *members[]; /* In the order of the plan.  */
};

/* Guarded by the cache's lock.  */
struct tier
{
  struct code_cache *cache;
  enum tier_engine engine;
  struct jit_client *client;
  struct translation *translations;
  struct translation *in_hand; /* Being compiled; NULL again if it is retired meanwhile.  */
  pthread_t thread;
  pthread_cond_t wanted;
  uint32_t failures;
  uint64_t blocks_run;
  bool thread_started, stopping, broken;
  struct plan plan;
};

static uint64_t
runs_until_hot (const struct code *code)
{
  uint32_t cost = BLOCK_COST;
  for (uint32_t i = 0; i < code->block->node_count; i++)
    cost += code->block->nodes[i].vector ? VECTOR_NODE_COST : 1;
  return MIN_HOT_RUNS + HOT_COST / cost;
}

/* A member that is still interpreted often after this is entered from elsewhere, and earns a region of its own.  */
static void
restart_members (const struct translation *translation)
{
  for (uint32_t i = 0; i < translation->compiled_count; i++)
    translation->members[i]->hot_at = translation->members[i]->runs + runs_until_hot (translation->members[i]);
}

static void
free_translation (void *object)
{
  struct translation *translation = object;
  free (translation->request);
  jit_code_free (&translation->code);
  free (translation);
}

static void
free_translations (void *list)
{
  for (struct translation *translation = list, *next; translation; translation = next)
    {
      next = translation->next;
      free_translation (translation);
    }
}

/* Whether OLD is out of date, now that there is SUBJECT.  */
typedef bool outdated_test (const struct translation *old, const void *subject);

static bool
holds_stale_code (const struct translation *old, __attribute__ ((unused)) const void *subject)
{
  for (uint32_t i = 0; i < old->member_count; i++)
    if (old->members[i]->stale)
      return true;
  return false;
}

static bool
is_region_from (const struct translation *old, const void *head)
{
  return old->head == head && !old->lanes;
}

/* Waves must come to the head of a nest through the dispatcher, so no other region may pass through it.  Those that
   wait to be compiled for parts of it may never be needed.  */
static bool
gives_way_to (const struct translation *old, const void *subject)
{
  const struct translation *nest = subject;
  for (uint32_t i = 1; !old->lanes && i < old->compiled_count; i++)
    if (old->members[i] == nest->head)
      return true;
  for (uint32_t i = 0; !old->lanes && old->request && i < nest->compiled_count; i++)
    if (nest->members[i] == old->head)
      return true;
  return old != nest && old->code.entry && old->head == nest->head && old->lanes
         && (old->lanes > 1) == (nest->lanes > 1);
}

static void
retire (struct tier *tier, outdated_test *is_outdated, const void *subject)
{
  struct translation *retired = NULL;
  for (struct translation **link = &tier->translations, *translation; (translation = *link);)
    {
      struct code *head = translation->head;
      if (!is_outdated (translation, subject))
        {
          link = &translation->next;
          continue;
        }
      if (!translation->lanes)
        {
          head->native = NULL;
          head->region_nodes = 0;
          restart_members (translation);
        }
      else if (head->nests[translation->lanes > 1] == translation->code.entry)
        head->nests[translation->lanes > 1] = NULL;
      if (tier->in_hand == translation)
        tier->in_hand = NULL;
      *link = translation->next;
      translation->next = retired;
      retired = translation;
    }
  if (retired)
    grace_defer (free_translations, retired);
}

static bool
note_shapes (struct code *head, const struct ir_state *state)
{
  const bool first = !head->seen;
  if (first && !(head->seen = malloc (sizeof (ir_register_shapes))))
    return false;
  for (uint32_t reg = 0; reg < IR_VECTOR_REGISTERS; reg++)
    {
      const struct ir_shape shape = ir_shape_of_lanes (state->vector[reg]);
      head->seen[reg] = first ? shape : ir_shape_meet (head->seen[reg], shape);
    }
  return true;
}

/* Of the plan in hand.  NULL if memory ran out.  */
static struct translation *
add_translation (struct tier *tier, uint32_t lanes)
{
  const struct plan *plan = &tier->plan;
  struct translation *translation = calloc (1, sizeof *translation + plan->count * sizeof (struct code *));
  if (!translation || !(translation->request = plan_serialize (tier->cache, plan, lanes)))
    {
      free (translation);
      return NULL;
    }
  translation->head = translation->cause = plan->steps[0].code;
  translation->lanes = lanes;
  translation->compiled_count = plan->compiled;
  translation->member_count = plan->count;
  for (uint32_t i = 0; i < plan->count; i++)
    {
      translation->members[i] = plan->steps[i].code;
      if (i < plan->compiled && !lanes)
        plan->steps[i].code->hot_at = UINT64_MAX;
    }
  translation->next = tier->translations;
  tier->translations = translation;
  return translation;
}

/* Plan a region from HEAD, in place of any that it has.  NULL if memory ran out.  */
static struct translation *
want (struct tier *tier, struct code *head, const struct ir_state *state)
{
  retire (tier, is_region_from, head);
  head->declines = 0;
  if (!note_shapes (head, state))
    return NULL;
  plan_region (tier->cache, head, tier->engine == TIER_JIT, &tier->plan);
  return add_translation (tier, 0);
}

static void
install (struct tier *tier, struct translation *translation, struct jit_code code)
{
  const struct ir_nest *nest = code.entry;
  translation->code = code;
  if (!translation->lanes)
    {
      translation->head->native = code.entry;
      restart_members (translation);
    }
  else if (nest->lanes)
    {
      translation->head->nests[nest->lanes > 1] = nest;
      retire (tier, gives_way_to, translation);
    }
  else if (translation->lanes == 1)
    translation->head->makes_no_nest = true;
}

static bool
compile_now (struct tier *tier, struct translation *translation, struct gcn_error *err)
{
  struct jit_code compiled;
  if (!jit_compile (tier->client, translation->request, &compiled, err))
    return false;
  free (translation->request);
  translation->request = NULL;
  install (tier, translation, compiled);
  return true;
}

static struct translation *
most_wanted (const struct tier *tier)
{
  struct translation *best = NULL;
  uint64_t best_heat = 0;
  for (struct translation *translation = tier->translations; translation; translation = translation->next)
    {
      /* A nest comes straight after the region that was wanted with it.  */
      const struct code *cause = translation->cause;
      const uint64_t heat = !translation->request ? 0
                            : translation->lanes > 1 || translation->head->nests[false]
                                ? UINT64_MAX
                                : (1 + cause->runs * 16 / runs_until_hot (cause)) * 2 + !translation->lanes;
      if (heat > best_heat)
        {
          best = translation;
          best_heat = heat;
        }
    }
  return best;
}

static void
report_failure (struct tier *tier, const struct gcn_error *err)
{
  tier->broken = ++tier->failures > TOLERATED_FAILURES;
  if (!tier->stopping && tier->failures == 1)
    fprintf (stderr, "softgcn: %s; some code goes on in the interpreter, which is much slower\n", err->message);
}

static void *
compile_in_background (void *argument)
{
  struct tier *tier = argument;
  pthread_mutex_t *lock = &tier->cache->lock;
  pthread_mutex_lock (lock);
  while (!tier->stopping && !tier->broken)
    {
      if (!(tier->in_hand = most_wanted (tier)))
        {
          pthread_cond_wait (&tier->wanted, lock);
          continue;
        }
      struct ir_region *request = tier->in_hand->request;
      tier->in_hand->request = NULL;
      pthread_mutex_unlock (lock);

      struct jit_code code;
      struct gcn_error err;
      const bool compiled = jit_compile (tier->client, request, &code, &err);
      free (request);

      pthread_mutex_lock (lock);
      if (compiled && tier->in_hand)
        install (tier, tier->in_hand, code);
      else if (compiled)
        jit_code_free (&code);
      else
        report_failure (tier, &err);
    }
  pthread_mutex_unlock (lock);
  return NULL;
}

static void
wake_compiler (struct tier *tier)
{
  if (!tier->thread_started)
    tier->thread_started = gcn_thread_start (&tier->thread, "softgcn-jit", compile_in_background, tier) == 0;
  pthread_cond_signal (&tier->wanted);
}

static void
want_in_background (struct tier *tier, struct code *head, const struct ir_state *state)
{
  head->hot_at = UINT64_MAX;
  if (!head->stale && !tier->broken && want (tier, head, state))
    wake_compiler (tier);
}

/* With PORT, the nest may start further out than CODE.  */
static void
want_nest (struct tier *tier, struct code *code, const struct ir_port *port, uint32_t lanes)
{
  const bool eager = tier->engine == TIER_NESTS;
  if (code->stale || tier->broken
      || !(port ? plan_nest (tier->cache, code, port, eager, &tier->plan)
                : plan_nest_from (tier->cache, code, &tier->plan)))
    return;
  const struct code *head = tier->plan.steps[0].code;
  for (const struct translation *old = tier->translations; old; old = old->next)
    if (old->head == head && old->lanes >= lanes && (old->lanes > 1) == (lanes > 1)
        && old->compiled_count >= tier->plan.compiled)
      return;
  struct translation *translation = add_translation (tier, lanes);
  for (uint32_t i = 0; translation && i < translation->compiled_count; i++)
    if (translation->members[i] == code)
      translation->cause = code;
  struct gcn_error err;
  if (translation && !eager)
    wake_compiler (tier);
  else if (translation && !compile_now (tier, translation, &err))
    report_failure (tier, &err);
}

void
tier_want_nest (struct tier *tier, struct code *code, const struct ir_port *port, uint32_t lanes)
{
  pthread_mutex_lock (&tier->cache->lock);
  want_nest (tier, code, port, lanes);
  pthread_mutex_unlock (&tier->cache->lock);
}

static bool
is_in_nest (const struct tier *tier, const struct code *code)
{
  for (const struct translation *nest = tier->translations; nest; nest = nest->next)
    for (uint32_t i = 0; nest->lanes && !nest->head->makes_no_nest && i < nest->compiled_count; i++)
      if (nest->members[i] == code)
        return true;
  return false;
}

void
tier_heated (struct tier *tier, struct code *code, const struct ir_state *state, const struct ir_port *port)
{
  const bool eager = tier->engine == TIER_NESTS;
  pthread_mutex_lock (&tier->cache->lock);
  if (!code->first_run)
    code->first_run = ++tier->blocks_run;
  if (code->hot_at == 0)
    code->hot_at = eager ? EAGER_RUNS * (uint64_t)IR_NEST_MAX_LANES : runs_until_hot (code);
  else if (code->runs >= code->hot_at)
    {
      if (eager)
        code->hot_at = 4 * code->runs;
      else
        want_in_background (tier, code, state);
      if (ir_has_lane_ids (state) && !is_in_nest (tier, code))
        want_nest (tier, code, port, 1);
    }
  pthread_mutex_unlock (&tier->cache->lock);
}

void
tier_declined (struct tier *tier, struct code *code, const struct ir_state *state)
{
  if (tier->engine == TIER_JIT)
    code->native = NULL;
  if (tier->engine == TIER_JIT || ++code->declines != TOLERATED_DECLINES)
    return;
  pthread_mutex_lock (&tier->cache->lock);
  want_in_background (tier, code, state);
  pthread_mutex_unlock (&tier->cache->lock);
}

bool
tier_compile_now (struct tier *tier, struct code *code, const struct ir_state *state, struct gcn_error *err)
{
  pthread_mutex_lock (&tier->cache->lock);
  bool ok = true;
  if (!code->native && !code->stale)
    {
      struct translation *translation = want (tier, code, state);
      ok = translation ? compile_now (tier, translation, err) : gcn_fail (err, "the host is out of memory");
    }
  pthread_mutex_unlock (&tier->cache->lock);
  return ok;
}

void
tier_code_changed (struct tier *tier)
{
  struct grace_reader reader;
  grace_enter (&reader);
  pthread_mutex_lock (&tier->cache->lock);
  struct code *stale = code_remove_stale (tier->cache);
  if (stale)
    {
      retire (tier, holds_stale_code, NULL);
      grace_defer (code_free_stale, stale);
    }
  pthread_mutex_unlock (&tier->cache->lock);
  grace_leave (&reader);
}

struct tier *
tier_create (struct code_cache *cache, enum tier_engine engine, struct gcn_error *err)
{
  struct tier *tier = calloc (1, sizeof *tier);
  if (!tier || !(tier->client = jit_client_create (err)))
    {
      free (tier);
      return NULL;
    }
  tier->cache = cache;
  tier->engine = engine;
  pthread_cond_init (&tier->wanted, NULL);
  return tier;
}

void
tier_destroy (struct tier *tier)
{
  if (!tier)
    return;
  pthread_mutex_lock (&tier->cache->lock);
  tier->stopping = true;
  pthread_cond_signal (&tier->wanted);
  pthread_mutex_unlock (&tier->cache->lock);
  jit_client_interrupt (tier->client);
  if (tier->thread_started)
    pthread_join (tier->thread, NULL);

  jit_client_destroy (tier->client);
  free_translations (tier->translations);
  pthread_cond_destroy (&tier->wanted);
  free (tier);
}
