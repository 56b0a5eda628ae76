/* translation.h - The regions and nests of one code cache, wanted or compiled, and which of them give way to which.
   All of this needs the cache's lock.  */
#pragma once
#include "device/code/plan.h"
#include "device/jit/client.h"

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

struct translations
{
  struct translation *first;
  struct translation *in_hand; /* Being compiled; NULL again if it is retired meanwhile.  */
};

/* How often CODE must be interpreted to be worth compiling.  */
uint64_t code_runs_until_hot (const struct code *code);

/* Want PLAN compiled; with LANES, as a nest.  NULL if memory ran out.  */
struct translation *translations_add (struct translations *all, struct code_cache *cache, const struct plan *plan,
                                      uint32_t lanes);
/* The one to compile next, if any waits.  */
struct translation *translations_most_wanted (const struct translations *all);
/* Take CODE over, and let waves enter it.  */
void translations_install (struct translations *all, struct translation *translation, struct jit_code code);

/* Waves may still be in retired code, so it is freed after their grace period.  */
void translations_retire_region (struct translations *all, const struct code *head);
void translations_retire_stale (struct translations *all);
void translations_free (struct translations *all);

/* Whether a nest exists that is as complete as PLAN with LANES would be.  */
bool translations_have_nest (const struct translations *all, const struct plan *plan, uint32_t lanes);
bool translations_nest_holds (const struct translations *all, const struct code *code);
