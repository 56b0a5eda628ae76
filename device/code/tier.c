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
  struct code *head;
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
  bool gcn_thread_started, stopping, broken;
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

/* Move the translations that hold stale code or start at HEAD to a list of their own.  */
static struct translation *
unlink_translations (struct tier *tier, const struct code *head)
{
  struct translation *unlinked = NULL;
  for (struct translation **link = &tier->translations, *translation; (translation = *link);)
    {
      bool outdated = head && translation->head == head;
      for (uint32_t i = 0; !head && i < translation->member_count; i++)
        outdated |= translation->members[i]->stale;
      if (!outdated)
        {
          link = &translation->next;
          continue;
        }
      translation->head->native = NULL;
      translation->head->region_nodes = 0;
      restart_members (translation);
      if (tier->in_hand == translation)
        tier->in_hand = NULL;
      *link = translation->next;
      translation->next = unlinked;
      unlinked = translation;
    }
  return unlinked;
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
  struct translation *replaced = unlink_translations (tier, head);
  if (replaced)
    grace_defer (free_translations, replaced);
  head->declines = 0;
  if (!note_shapes (head, state))
    return NULL;

  const struct plan *plan = &tier->plan;
  plan_region (tier->cache, head, tier->engine == TIER_JIT, &tier->plan);
  struct translation *translation = calloc (1, sizeof *translation + plan->count * sizeof (struct code *));
  if (!translation || !(translation->request = plan_serialize (plan)))
    {
      free (translation);
      return NULL;
    }
  translation->head = head;
  translation->compiled_count = plan->compiled;
  translation->member_count = plan->count;
  for (uint32_t i = 0; i < plan->count; i++)
    {
      translation->members[i] = plan->steps[i].code;
      if (i < plan->compiled)
        plan->steps[i].code->hot_at = UINT64_MAX;
    }
  translation->next = tier->translations;
  tier->translations = translation;
  return translation;
}

static void
install (struct translation *translation, struct jit_code code)
{
  translation->code = code;
  translation->head->native = code.entry;
  restart_members (translation);
}

static struct translation *
most_wanted (const struct tier *tier)
{
  struct translation *best = NULL;
  uint64_t best_heat = 0;
  for (struct translation *translation = tier->translations; translation; translation = translation->next)
    {
      const struct code *head = translation->head;
      const uint64_t heat = translation->request ? 1 + head->runs * 16 / runs_until_hot (head) : 0;
      if (heat > best_heat)
        {
          best = translation;
          best_heat = heat;
        }
    }
  return best;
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
      tier->broken = !compiled && ++tier->failures > TOLERATED_FAILURES;
      if (compiled && tier->in_hand)
        install (tier->in_hand, code);
      else if (compiled)
        jit_code_free (&code);
      else if (!tier->stopping && tier->failures == 1)
        fprintf (stderr, "softgcn: %s; some code goes on in the interpreter, which is much slower\n", err.message);
    }
  pthread_mutex_unlock (lock);
  return NULL;
}

static void
want_in_background (struct tier *tier, struct code *head, const struct ir_state *state)
{
  head->hot_at = UINT64_MAX;
  if (head->stale || tier->broken || !want (tier, head, state))
    return;
  if (!tier->gcn_thread_started)
    tier->gcn_thread_started = gcn_thread_start (&tier->thread, "softgcn-jit", compile_in_background, tier) == 0;
  pthread_cond_signal (&tier->wanted);
}

void
tier_heated (struct tier *tier, struct code *code, const struct ir_state *state)
{
  pthread_mutex_lock (&tier->cache->lock);
  if (code->hot_at == 0)
    code->hot_at = runs_until_hot (code);
  else if (code->runs >= code->hot_at)
    want_in_background (tier, code, state);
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
      struct jit_code compiled = { 0 };
      ok = translation ? jit_compile (tier->client, translation->request, &compiled, err)
                       : gcn_fail (err, "the host is out of memory");
      if (translation && ok)
        {
          free (translation->request);
          translation->request = NULL;
          install (translation, compiled);
        }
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
      grace_defer (free_translations, unlink_translations (tier, NULL));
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
  if (tier->gcn_thread_started)
    pthread_join (tier->thread, NULL);

  jit_client_destroy (tier->client);
  free_translations (tier->translations);
  pthread_cond_destroy (&tier->wanted);
  free (tier);
}
