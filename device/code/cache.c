#include "device/code/cache.h"

#include <stdlib.h>
#include <string.h>

struct code_cache *
code_cache_create (const struct gcn_arch *arch, struct space *space, __typeof__ (lift_block) *lift)
{
  struct code_cache *cache = calloc (1, sizeof *cache);
  if (!cache)
    return NULL;
  cache->arch = arch;
  cache->space = space;
  cache->lift = lift;
  pthread_mutex_init (&cache->lock, NULL);
  return cache;
}

static void
free_code (struct code *code)
{
  free (code->block);
  free (code->seen);
  free (code);
}

void
code_cache_destroy (struct code_cache *cache)
{
  if (!cache)
    return;
  for (size_t i = 0; i < CODE_BUCKETS; i++)
    for (struct code *code = cache->buckets[i], *next; code; code = next)
      {
        next = code->next_in_bucket;
        free_code (code);
      }
  pthread_mutex_destroy (&cache->lock);
  free (cache);
}

/* The bytes from LOCATION to the end of its mapping.  MAPPING is tried first, and becomes that one.  */
static const uint8_t *
fetch (struct code_cache *cache, uint64_t location, struct mapping *mapping, uint64_t *size)
{
  const uint64_t address = ir_location_address (location);
  if (address - mapping->address >= mapping->size && !space_find (cache->space, address, mapping))
    {
      mapping->size = 0;
      return NULL;
    }
  *size = mapping->address + mapping->size - address;
  return mapping->host + (address - mapping->address);
}

struct code *
code_get (struct code_cache *cache, uint64_t location)
{
  struct code *code = code_find (cache, location);
  uint64_t size;
  const uint8_t *bytes = code ? NULL : fetch (cache, location, &(struct mapping){ 0 }, &size);
  if (!bytes)
    return code;

  struct ir_block *block = cache->lift (&cache->builder, cache->arch, location & IR_VARIANT_MASK, bytes, size);
  code = block ? calloc (1, sizeof *code + block->code_size) : NULL;
  if (!code)
    {
      free (block);
      return NULL;
    }
  code->location = location;
  code->block = block;
  code->instructions = lift_count_instructions (cache->arch, bytes, block->code_size);
  memcpy (code->bytes, bytes, block->code_size);
  code->next_in_bucket = *code_bucket (cache, location);
  *code_bucket (cache, location) = code;
  return code;
}

struct code *
code_remove_stale (struct code_cache *cache)
{
  struct code *removed = NULL;
  struct mapping mapping = { 0 };
  for (size_t i = 0; i < CODE_BUCKETS; i++)
    for (_Atomic (struct code *) *link = &cache->buckets[i]; *link;)
      {
        struct code *code = *link;
        uint64_t size;
        const uint8_t *bytes = fetch (cache, code->location, &mapping, &size);
        if (bytes && size >= code->block->code_size && memcmp (bytes, code->bytes, code->block->code_size) == 0)
          {
            link = &code->next_in_bucket;
            continue;
          }
        *link = code->next_in_bucket;
        code->stale = true;
        code->next_stale = removed;
        removed = code;
      }
  return removed;
}

void
code_free_stale (void *list)
{
  for (struct code *code = list, *next; code; code = next)
    {
      next = code->next_stale;
      free_code (code);
    }
}
