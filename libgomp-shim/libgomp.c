#include "libgomp-shim/libgomp.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

const struct libgomp *_Atomic libgomp_opened;

static void *
require (void *handle, const char *name)
{
  void *function = dlsym (handle, name);
  if (!function)
    shim_fatal ("%s; the shim needs the libgomp of GCC 12 or later", dlerror ());
  return function;
}

static int
find_code (struct dl_phdr_info *info, size_t size, void *data)
{
  (void)size;
  struct libgomp *table = data;
  for (const ElfW (Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
    {
      table->start = info->dlpi_addr + segment->p_vaddr;
      table->end = table->start + segment->p_memsz;
      if (segment->p_type == PT_LOAD && (uintptr_t)table->GOMP_task - table->start < segment->p_memsz)
        return 1;
    }
  return 0;
}

/* Racing threads each fill a table, and one is kept.  A lock could deadlock with the dynamic loader's, which is held
   while constructors register their images.  */
const struct libgomp *
libgomp_open (void)
{
  void *handle = dlopen ("libgomp.so.1", RTLD_LAZY);
  if (!handle)
    shim_fatal ("%s", dlerror ());
  struct libgomp *table = shim_allocate (sizeof *table);
#define REQUIRED(name) table->name = (__typeof__ (table->name))require (handle, #name);
#define OPTIONAL(name) table->name = (__typeof__ (table->name))dlsym (handle, #name);
#include "libgomp-shim/libgomp.def"
  dlerror ();
  dl_iterate_phdr (find_code, table);
  const struct libgomp *first = NULL;
  if (atomic_compare_exchange_strong (&libgomp_opened, &first, table))
    return table;
  free (table);
  return first;
}

int
libgomp_first_gcn_device (void)
{
  static atomic_int first = -1;
  if (first < 0)
    first = libgomp ()->acc_get_num_devices (acc_device_nvidia);
  return first;
}

int
libgomp_acc_device (int number)
{
  const acc_device_t type = libgomp ()->acc_get_device_type ();
  if (type == acc_device_host)
    return -1;
  return number + (type == acc_device_radeon ? libgomp_first_gcn_device () : 0);
}

int
libgomp_current_acc_device (void)
{
  return libgomp_acc_device (libgomp ()->acc_get_device_num (libgomp ()->acc_get_device_type ()));
}
