#include "device/code/tier.h"
#include "common/thread.h"
#include "device/code/translation.h"
#include "device/space/grace.h"

#include <stdio.h>
#include <stdlib.h>

enum
{
  EAGER_RUNS = 3,
  TOLERATED_DECLINES = 16,
  /* A region that fails to compile stays interpreted.  After this many, the compiler is taken to be broken.  */
  TOLERATED_FAILURES = 2
};

/* Guarded by the cache's lock.  */
struct tier
{
  struct code_cache *cache;
  enum tier_engine engine;
  struct jit_client *client;
  struct translations translations;
  pthread_t thread;
  pthread_cond_t wanted;
  uint32_t failures;
  uint64_t blocks_run;
  bool thread_started, stopping, broken;
  struct plan plan;
};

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

/* Plan a region from HEAD, in place of any that it has.  NULL if memory ran out.  */
static struct translation *
want (struct tier *tier, struct code *head, const struct ir_state *state)
{
  translations_retire_region (&tier->translations, head);
  head->declines = 0;
  if (!note_shapes (head, state))
    return NULL;
  plan_region (tier->cache, head, tier->engine == TIER_JIT, &tier->plan);
  return translations_add (&tier->translations, tier->cache, &tier->plan, 0);
}

static bool
compile_now (struct tier *tier, struct translation *translation, struct gcn_error *err)
{
  struct jit_code compiled;
  if (!jit_compile (tier->client, translation->request, &compiled, err))
    return false;
  free (translation->request);
  translation->request = NULL;
  translations_install (&tier->translations, translation, compiled);
  return true;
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
      if (!(tier->translations.in_hand = translations_most_wanted (&tier->translations)))
        {
          pthread_cond_wait (&tier->wanted, lock);
          continue;
        }
      struct ir_region *request = tier->translations.in_hand->request;
      tier->translations.in_hand->request = NULL;
      pthread_mutex_unlock (lock);

      struct jit_code code;
      struct gcn_error err;
      const bool compiled = jit_compile (tier->client, request, &code, &err);
      free (request);

      pthread_mutex_lock (lock);
      if (compiled && tier->translations.in_hand)
        translations_install (&tier->translations, tier->translations.in_hand, code);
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
  if (translations_have_nest (&tier->translations, &tier->plan, lanes))
    return;
  struct translation *translation = translations_add (&tier->translations, tier->cache, &tier->plan, lanes);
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

void
tier_heated (struct tier *tier, struct code *code, const struct ir_state *state, const struct ir_port *port)
{
  const bool eager = tier->engine == TIER_NESTS;
  pthread_mutex_lock (&tier->cache->lock);
  if (!code->first_run)
    code->first_run = ++tier->blocks_run;
  if (code->hot_at == 0)
    code->hot_at = eager ? EAGER_RUNS * (uint64_t)IR_NEST_MAX_LANES : code_runs_until_hot (code);
  else if (code->runs >= code->hot_at)
    {
      if (eager)
        code->hot_at = 4 * code->runs;
      else
        want_in_background (tier, code, state);
      if (ir_has_lane_ids (state) && !translations_nest_holds (&tier->translations, code))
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
      translations_retire_stale (&tier->translations);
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
  translations_free (&tier->translations);
  pthread_cond_destroy (&tier->wanted);
  free (tier);
}
