/* serialize.c - Turn a plan into a region.  */
#include "device/code/plan.h"

#include <stdlib.h>
#include <string.h>

/* A step of the region.  */
struct piece
{
  uint64_t location;
  struct ir_block *block;
  uint32_t step; /* Of the plan.  */
};

struct pieces
{
  struct piece *list;
  uint32_t count, capacity;
  int16_t first[PLAN_MAX_STEPS + 1]; /* For each step of the plan.  */
};

/* A nest can leave only between blocks, and not once it has stored.  So a block must end before a load or a call that
   follows a store.  Returns the size of the code up to there, or 0.  */
static uint32_t
size_to_cut (const struct ir_block *block)
{
  bool stored = false;
  for (const struct ir_node *node = block->nodes; node < block->nodes + block->first_put; node++)
    if (node->op == IR_LOAD && stored)
      return node->access.offset;
    else if (node->op == IR_STORE)
      stored = true;
  return stored && block->linkage == IR_CALL ? block->code_size - 4 : 0;
}

static bool
add_piece (struct pieces *pieces, struct piece piece)
{
  if (pieces->count == INT16_MAX / 3)
    return false;
  if (pieces->count == pieces->capacity)
    {
      struct piece *list = reallocarray (pieces->list, pieces->capacity = 2 * pieces->count + 64, sizeof *list);
      if (!list)
        return false;
      pieces->list = list;
    }
  pieces->list[pieces->count++] = piece;
  return true;
}

static struct ir_block *
lift_part (struct code_cache *cache, const struct code *code, uint64_t location, uint32_t size)
{
  const uint64_t offset = ir_location_address (location) - ir_location_address (code->location);
  return cache->lift (&cache->builder, cache->arch, location & IR_VARIANT_MASK, code->bytes + offset,
                      size ?: code->block->code_size - offset);
}

static void
free_piece (const struct plan *plan, const struct piece *piece)
{
  if (piece->block != plan->steps[piece->step].code->block)
    free (piece->block);
}

static bool
add_step (struct code_cache *cache, const struct plan *plan, uint32_t step, bool cut, struct pieces *pieces)
{
  const struct code *code = plan->steps[step].code;
  for (uint64_t location = code->location;;)
    {
      struct piece piece
          = { location, location == code->location ? code->block : lift_part (cache, code, location, 0), step };
      const uint32_t size = cut && piece.block ? size_to_cut (piece.block) : 0;
      if (size)
        {
          free_piece (plan, &piece);
          piece.block = lift_part (cache, code, location, size);
        }
      if (!piece.block || !add_piece (pieces, piece))
        {
          free_piece (plan, &piece);
          return false;
        }
      if (!size)
        return true;
      location = ir_location_address (location) + piece.block->target[0];
    }
}

static int64_t
add_place (struct ir_region *region, int64_t offset)
{
  ((int64_t *)ir_region_places (region))[region->place_count] = offset;
  return region->place_count++;
}

static void
number_places (struct ir_region *region)
{
  for (uint32_t step = 0; step < region->known_count; step++)
    {
      struct ir_block *block = (struct ir_block *)ir_step_block (region, step);
      const int64_t offset = region->steps[step].location & ~(int64_t)IR_VARIANT_MASK;
      region->steps[step].location = add_place (region, region->steps[step].location);
      for (size_t side = 0; side < 2; side++)
        block->target[side] = add_place (region, offset + block->target[side]);
      for (struct ir_node *node = block->nodes; node < block->nodes + block->node_count; node++)
        if (node->op == IR_CODE_ADDRESS)
          node->imm = add_place (region, offset + (int64_t)node->imm);
    }
}

static struct ir_region *
pack (const struct plan *plan, const struct pieces *pieces)
{
  size_t size = ir_region_header_size (pieces->count);
  for (uint32_t i = 0; i < pieces->count; i++)
    size += ir_block_size (pieces->list[i].block);
  /* A node or a step is larger than its places.  */
  struct ir_region *region = calloc (2, size);
  if (!region)
    return NULL;
  region->size = ir_region_header_size (pieces->count);
  region->step_count = pieces->first[plan->compiled];
  region->known_count = pieces->count;
  for (int32_t i = 0; i < (int32_t)pieces->count; i++)
    {
      const struct piece *piece = &pieces->list[i];
      const int16_t *planned = plan->steps[piece->step].next;
      int16_t next[2] = { (int16_t)(i + 1), IR_LEAVE };
      for (size_t side = 0; i + 1 == pieces->first[piece->step + 1] && side < 2; side++)
        next[side] = (int16_t)(planned[side] == IR_LEAVE ? IR_LEAVE : pieces->first[planned[side]]);
      ir_region_append (region, i, (int64_t)(piece->location - ir_location_address (pieces->list[0].location)),
                        piece->block, next);
    }
  return region;
}

struct ir_region *
plan_serialize (struct code_cache *cache, const struct plan *plan, uint32_t lanes)
{
  struct pieces pieces = { 0 };
  bool ok = true;
  for (uint32_t step = 0; ok && step < plan->count; step++)
    {
      ok = add_step (cache, plan, step, lanes && step < plan->compiled && plan->steps[step].caller == PLAN_NO_CALLER,
                     &pieces);
      pieces.first[step + 1] = (int16_t)pieces.count;
    }
  struct ir_region *region = ok ? pack (plan, &pieces) : NULL;
  for (uint32_t i = 0; i < pieces.count; i++)
    free_piece (plan, &pieces.list[i]);
  free (pieces.list);

  if (region)
    region->lanes = lanes;
  if (region && !lanes)
    {
      memcpy (region->assumed, plan->steps[0].code->seen, sizeof region->assumed);
      ir_keep_address_shapes (region);
      number_places (region);
    }
  return region;
}
