#include "libgomp-shim/directive.h"

#include "libgomp-shim/present.h"

#include <stdlib.h>

struct data_region
{
  struct data_region *outer;
  struct directive start;
  void *clauses[];
};

THREAD_LOCAL struct directive *current_directive;
atomic_uint models_used;

/* libgomp's implicit start of OpenACC dies with "device already active" if OpenMP has started the device.  Choosing the
   device type first makes that start unnecessary.  */
void
directive_first_of_model (unsigned model)
{
  if (model == USED_OPENACC && (models_used & USED_OPENMP))
    libgomp ()->acc_set_device_type (libgomp ()->acc_get_device_type ());
  models_used |= model;
}

bool
directive_clause (const struct directive *directive, size_t index, struct clause *clause)
{
  unsigned kind = directive->kinds[index] & MAP_KIND_MASK;
  *clause = (struct clause){ .start = directive->addresses[index],
                             .size = directive->sizes[index],
                             .implicit = (kind & MAP_SPECIAL_BITS) == GOMP_MAP_IMPLICIT };
  if (clause->implicit)
    kind &= ~GOMP_MAP_IMPLICIT;
  if (!clause->start || !clause->size)
    return false;
  switch (kind)
    {
    case GOMP_MAP_FORCE_PRESENT:
      clause->must_be_present = true;
      return true;
    case GOMP_MAP_TO_PSET:
    case GOMP_MAP_DELETE:
    case GOMP_MAP_RELEASE:
    case GOMP_MAP_DEVICE_RESIDENT:
      return true;
    default:
      clause->to_device = kind & GOMP_MAP_TO;
      clause->always = kind & MAP_ALWAYS;
      /* An OpenACC update has forced kinds unless it says if_present.  */
      clause->must_be_present = (kind & MAP_FORCE) && directive->construct->effect == CONSTRUCT_UPDATES;
      clause->must_be_absent = (kind & MAP_FORCE) && directive->construct->effect == CONSTRUCT_MAPS;
      return (kind & ~(GOMP_MAP_TO | GOMP_MAP_FROM | MAP_ALWAYS | MAP_FORCE)) == 0
             && kind != GOMP_MAP_USE_DEVICE_PTR_IF_PRESENT;
    }
}

bool
directive_covers (const struct directive *directive, const void *address)
{
  struct clause clause;
  for (size_t i = 0; i < directive->count; i++)
    if (directive_clause (directive, i, &clause) && (uintptr_t)address - (uintptr_t)clause.start < clause.size)
      return true;
  return false;
}

int
directive_device (const struct directive *directive)
{
  if (directive->device == DEVICE_ACC_CURRENT)
    return libgomp_current_acc_device ();
  const int device = directive->device == GOMP_DEVICE_ICV ? libgomp ()->omp_get_default_device () : directive->device;
  return device < libgomp ()->omp_get_num_devices () ? device : -1;
}

/* Those of item INDEX come straight after it.  */
static void
find_pointers (const struct directive *directive, size_t index, struct mapping *mapping)
{
  const size_t first = index + 1, most = sizeof mapping->pointers / sizeof *mapping->pointers;
  for (size_t i = first;
       i < first + most && i < directive->count && (directive->kinds[i] & MAP_KIND_MASK) == GOMP_MAP_POINTER; i++)
    mapping->pointers[i - first] = directive->addresses[i];
}

/* libgomp keeps the reference counts, so ask it whether an item is gone.  */
void
directive_note_mappings (const struct directive *directive)
{
  const int device = directive_device (directive);
  const enum mapping_kind kind = directive->lends_memory                   ? MAPPED_TO_OWN_MEMORY
                                 : directive->device == DEVICE_ACC_CURRENT ? MAPPED_BY_OPENACC
                                                                           : MAPPED_OTHERWISE;
  struct clause clause;
  for (size_t i = 0; device >= 0 && i < directive->count; i++)
    if (!directive_clause (directive, i, &clause))
      continue;
    else if (directive->construct->effect == CONSTRUCT_MAPS)
      {
        struct mapping mapping
            = { device, clause.start, clause.size, directive->construct->name, directive->caller, .kind = kind };
        find_pointers (directive, i, &mapping);
        present_add (&mapping, clause.implicit);
      }
    else if (directive->nowait || !libgomp ()->omp_target_is_present (clause.start, device))
      present_remove (device, clause.start, clause.size);
}

void
data_region_push (struct data_region **stack, const struct directive *start)
{
  const size_t count = start->count;
  struct data_region *region = shim_allocate (
      sizeof *region + count * (sizeof *start->addresses + sizeof *start->sizes + sizeof *start->kinds));
  struct directive *copy = &region->start;
  *copy = *start;
  copy->addresses = region->clauses;
  copy->sizes = (size_t *)(copy->addresses + count);
  copy->kinds = (unsigned short *)(copy->sizes + count);
  for (size_t i = 0; i < count; i++)
    {
      copy->addresses[i] = start->addresses[i];
      copy->sizes[i] = start->sizes[i];
      copy->kinds[i] = start->kinds[i];
    }
  /* The default device may change inside the region.  */
  const int device = directive_device (start);
  copy->device = device < 0 ? GOMP_DEVICE_HOST_FALLBACK : device;
  region->outer = *stack;
  *stack = region;
}

void
data_region_end (struct data_region **stack, void (*end) (void))
{
  struct data_region *region = *stack;
  if (!region)
    {
      end ();
      return;
    }
  *stack = region->outer;
  const struct construct ending = { region->start.construct->name, CONSTRUCT_UNMAPS };
  region->start.construct = &ending;
  region->start.resuming = true;
  directive_enter (&region->start);
  end ();
  directive_leave (&region->start);
  free (region);
}
