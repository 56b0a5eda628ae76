/* triplets.h - Collect entries in any order, and turn them into CSR.  */
#pragma once
#include "room.h"
#include "sparse.h"

#include <stdbool.h>

struct triplet
{
  int32_t row, column;
  double value;
};

struct triplets
{
  struct triplet *entries;
  int64_t count, capacity;
};

/* The list grows with what a file holds, not with what it claims.  */
static inline bool
triplets_add (struct triplets *list, struct triplet entry)
{
  if (list->count == list->capacity)
    {
      const int64_t capacity = list->capacity + list->capacity / 2 + 4096;
      const size_t bytes = (size_t)capacity * sizeof entry;
      struct triplet *grown = fits_in_memory ((double)bytes) ? realloc (list->entries, bytes) : NULL;
      if (!grown)
        return false;
      list->entries = grown;
      list->capacity = capacity;
    }
  list->entries[list->count++] = entry;
  return true;
}

static inline int
compare_triplets (const void *left, const void *right)
{
  const struct triplet *a = left, *b = right;
  return a->column != b->column ? a->column - b->column : a->row - b->row;
}

/* Sort the entries from FIRST to END, with room for them at SCRATCH.  Repeats keep their order, and so their sum.  */
static inline void
sort_row (struct sparse *matrix, int64_t first, int64_t end, struct triplet *scratch)
{
  int64_t k = first + 1;
  while (k < end && matrix->indices[k - 1] <= matrix->indices[k])
    k++;
  if (k >= end)
    return;
  for (k = first; k < end; k++)
    scratch[k - first] = (struct triplet){ (int32_t)(k - first), matrix->indices[k], matrix->values[k] };
  qsort (scratch, (size_t)(end - first), sizeof *scratch, compare_triplets);
  for (k = first; k < end; k++)
    {
      matrix->indices[k] = scratch[k - first].column;
      matrix->values[k] = scratch[k - first].value;
    }
}

/* Fill MATRIX, whose dimensions are set, summing repeated entries.  This overwrites LIST's entries.  */
static inline bool
triplets_compress (struct triplets *list, struct sparse *matrix)
{
  if (!fits_in_memory (28.0 * (double)list->count + 8.0 * matrix->rows))
    return false;
  int64_t *offsets = matrix->offsets = calloc ((size_t)matrix->rows + 2, sizeof *offsets);
  int32_t *indices = matrix->indices = calloc ((size_t)list->count + 1, sizeof *indices);
  double *values = matrix->values = calloc ((size_t)list->count + 1, sizeof *values);
  if (!offsets || !indices || !values)
    return false;

  for (int64_t k = 0; k < list->count; k++)
    offsets[list->entries[k].row + 2]++;
  for (int32_t i = 1; i < matrix->rows; i++)
    offsets[i + 1] += offsets[i];
  for (int64_t k = 0; k < list->count; k++)
    {
      const int64_t place = offsets[list->entries[k].row + 1]++;
      indices[place] = list->entries[k].column;
      values[place] = list->entries[k].value;
    }

  int64_t kept = 0, next = 0;
  for (int32_t i = 0; i < matrix->rows; i++)
    {
      sort_row (matrix, next, offsets[i + 1], list->entries);
      for (; next < offsets[i + 1]; next++)
        if (kept > offsets[i] && indices[kept - 1] == indices[next])
          values[kept - 1] += values[next];
        else
          {
            indices[kept] = indices[next];
            values[kept++] = values[next];
          }
      offsets[i + 1] = kept;
    }
  return true;
}
