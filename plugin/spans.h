/* spans.h - A set of address ranges that may overlap or repeat.  Each operation takes logarithmic time.  The spans are
   the caller's, and so is the locking.  */
#pragma once
#include <stdbool.h>
#include <stdint.h>

/* The caller fills START and END.  A set is a pointer to its root, and NULL when empty.  */
struct gcn_span
{
  uintptr_t start, end;
  uintptr_t reach; /* The highest end in this subtree.  */
  struct gcn_span *left, *right;
};

void gcn_spans_add (struct gcn_span **set, struct gcn_span *span);
void gcn_spans_remove (struct gcn_span **set, const struct gcn_span *span);

/* Whether any span reaches above START and begins below END.  */
bool gcn_spans_overlap (const struct gcn_span *set, uintptr_t start, uintptr_t end);
