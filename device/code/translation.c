#include "device/code/translation.h"
#include "device/space/grace.h"

#include <stdlib.h>

enum
{
  /* In units of one interpreted scalar node, about a nanosecond.  */
  HOT_COST = 400000,
  BLOCK_COST = 6,
  VECTOR_NODE_COST = 8,
  MIN_HOT_RUNS = 16
};

uint64_t
code_runs_until_hot (const struct code *code)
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
    translation->members[i]->hot_at = translation->members[i]->runs + code_runs_until_hot (translation->members[i]);
}

static void
free_list (void *list)
{
  for (struct translation *translation = list, *next; translation; translation = next)
    {
      next = translation->next;
      free (translation->request);
      jit_code_free (&translation->code);
      free (translation);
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
retire (struct translations *all, outdated_test *is_outdated, const void *subject)
{
  struct translation *retired = NULL;
  for (struct translation **link = &all->first, *translation; (translation = *link);)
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
      if (all->in_hand == translation)
        all->in_hand = NULL;
      *link = translation->next;
      translation->next = retired;
      retired = translation;
    }
  if (retired)
    grace_defer (free_list, retired);
}

void
translations_retire_region (struct translations *all, const struct code *head)
{
  retire (all, is_region_from, head);
}

void
translations_retire_stale (struct translations *all)
{
  retire (all, holds_stale_code, NULL);
}

struct translation *
translations_add (struct translations *all, struct code_cache *cache, const struct plan *plan, uint32_t lanes)
{
  struct translation *translation = calloc (1, sizeof *translation + plan->count * sizeof (struct code *));
  if (!translation || !(translation->request = plan_serialize (cache, plan, lanes)))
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
  translation->next = all->first;
  all->first = translation;
  return translation;
}

void
translations_install (struct translations *all, struct translation *translation, struct jit_code code)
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
      retire (all, gives_way_to, translation);
    }
  else if (translation->lanes == 1)
    translation->head->makes_no_nest = true;
}

struct translation *
translations_most_wanted (const struct translations *all)
{
  struct translation *best = NULL;
  uint64_t best_heat = 0;
  for (struct translation *translation = all->first; translation; translation = translation->next)
    {
      /* A nest comes straight after the region that was wanted with it.  */
      const struct code *cause = translation->cause;
      const uint64_t heat = !translation->request ? 0
                            : translation->lanes > 1 || translation->head->nests[false]
                                ? UINT64_MAX
                                : (1 + cause->runs * 16 / code_runs_until_hot (cause)) * 2 + !translation->lanes;
      if (heat > best_heat)
        {
          best = translation;
          best_heat = heat;
        }
    }
  return best;
}

bool
translations_have_nest (const struct translations *all, const struct plan *plan, uint32_t lanes)
{
  for (const struct translation *old = all->first; old; old = old->next)
    if (old->head == plan->steps[0].code && old->lanes >= lanes && (old->lanes > 1) == (lanes > 1)
        && old->compiled_count >= plan->compiled)
      return true;
  return false;
}

bool
translations_nest_holds (const struct translations *all, const struct code *code)
{
  for (const struct translation *nest = all->first; nest; nest = nest->next)
    for (uint32_t i = 0; nest->lanes && !nest->head->makes_no_nest && i < nest->compiled_count; i++)
      if (nest->members[i] == code)
        return true;
  return false;
}

void
translations_free (struct translations *all)
{
  free_list (all->first);
}
