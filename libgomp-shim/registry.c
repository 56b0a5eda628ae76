#include "libgomp-shim/registry.h"

#include "libgomp-shim/check/check.h"
#include "libgomp-shim/present.h"
#include "libgomp-shim/site.h"

#include <pthread.h>
#include <stdlib.h>

struct variable
{
  const char *start;
  intptr_t size; /* Negative for a "link" variable, which is mapped like any other data.  */
};

struct host_table
{
  void (*const *regions) (void *), (*const *regions_end) (void *);
  const struct variable *variables, *variables_end;
};

struct image
{
  struct image *next;
  const struct host_table *table;
  int type;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct image *images;

void
GOMP_offload_register_ver (unsigned version, const void *host_table, int type, const void *image)
{
  libgomp ()->GOMP_offload_register_ver (version, host_table, type, image);
  const struct host_table *table = host_table;
  for (const struct variable *variable = table->variables; variable < table->variables_end; variable++)
    if (variable->size > 0)
      present_add (&(struct mapping){ EVERY_DEVICE, variable->start, variable->size, "declare", .caller = NULL },
                   false);
  observe_start ();
  for (const struct variable *variable = table->variables; checking () && variable < table->variables_end; variable++)
    if (variable->size > 0 && type == acc_device_radeon)
      check_declare (variable->start, variable->size);
  struct image *entry = shim_allocate (sizeof *entry);
  pthread_mutex_lock (&lock);
  *entry = (struct image){ images, table, type };
  images = entry;
  pthread_mutex_unlock (&lock);
}

void
GOMP_offload_unregister_ver (unsigned version, const void *host_table, int type, const void *image)
{
  libgomp ()->GOMP_offload_unregister_ver (version, host_table, type, image);
  const struct host_table *table = host_table;
  for (const struct variable *variable = table->variables; variable < table->variables_end; variable++)
    if (variable->size > 0)
      present_remove (EVERY_DEVICE, variable->start, variable->size);
  for (const struct variable *variable = table->variables; checking () && variable < table->variables_end; variable++)
    check_undeclare (variable->start);
  if (checking ())
    check_unload ();
  pthread_mutex_lock (&lock);
  struct image **link = &images;
  while (*link && ((*link)->table != table || (*link)->type != type))
    link = &(*link)->next;
  struct image *entry = *link;
  if (entry)
    *link = entry->next;
  pthread_mutex_unlock (&lock);
  free (entry);
  sites_forget_addresses ();
}

bool
registry_has_region (void (*region) (void *), int type)
{
  bool found = false;
  pthread_mutex_lock (&lock);
  for (const struct image *image = images; image && !found; image = image->next)
    if (image->type == type)
      for (void (*const *entry) (void *) = image->table->regions; entry < image->table->regions_end && !found; entry++)
        found = *entry == region;
  pthread_mutex_unlock (&lock);
  return found;
}
