/* A treap, ordered by start.  A hash of a span's own address is its priority.  */
#include "plugin/spans.h"

#include <stddef.h>
#include <sys/param.h>

static uint64_t
priority (const struct gcn_span *span)
{
  const uint64_t golden = UINT64_C (0x9e3779b97f4a7c15), mixed = (uintptr_t)span * golden;
  return (mixed ^ mixed >> 32) * golden;
}

static bool
precedes (const struct gcn_span *a, const struct gcn_span *b)
{
  return a->start != b->start ? a->start < b->start : (uintptr_t)a < (uintptr_t)b;
}

static uintptr_t
reach_of (const struct gcn_span *tree)
{
  return tree ? tree->reach : 0;
}

static struct gcn_span *
refresh (struct gcn_span *tree)
{
  tree->reach = MAX (tree->end, MAX (reach_of (tree->left), reach_of (tree->right)));
  return tree;
}

/* All of LOW precedes all of HIGH.  */
static struct gcn_span *
join (struct gcn_span *low, struct gcn_span *high)
{
  if (!low || !high)
    return low ? low : high;
  if (priority (low) > priority (high))
    {
      low->right = join (low->right, high);
      return refresh (low);
    }
  high->left = join (low, high->left);
  return refresh (high);
}

/* SPAN itself, if TREE has it, goes to neither side.  */
static void
split (struct gcn_span *tree, const struct gcn_span *span, struct gcn_span **low, struct gcn_span **high)
{
  if (!tree || tree == span)
    {
      *low = tree ? tree->left : NULL;
      *high = tree ? tree->right : NULL;
    }
  else if (precedes (tree, span))
    {
      split (tree->right, span, &tree->right, high);
      *low = refresh (tree);
    }
  else
    {
      split (tree->left, span, low, &tree->left);
      *high = refresh (tree);
    }
}

void
gcn_spans_add (struct gcn_span **set, struct gcn_span *span)
{
  struct gcn_span *low, *high;
  split (*set, span, &low, &high);
  span->left = span->right = NULL;
  *set = join (join (low, refresh (span)), high);
}

void
gcn_spans_remove (struct gcn_span **set, const struct gcn_span *span)
{
  struct gcn_span *low, *high;
  split (*set, span, &low, &high);
  *set = join (low, high);
}

/* If a span on the left reaches above START and yet misses, it begins too high, and so do all on the right.  */
bool
gcn_spans_overlap (const struct gcn_span *set, uintptr_t start, uintptr_t end)
{
  while (set && !(set->end > start && set->start < end))
    set = reach_of (set->left) > start ? set->left : set->right;
  return set != NULL;
}
