#include "libgomp-shim/source.h"

#include "libgomp-shim/libgomp.h"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int
count_changes (struct dl_phdr_info *info, size_t size, void *data)
{
  (void)size;
  *(unsigned long long *)data = info->dlpi_adds + info->dlpi_subs;
  return 1;
}

/* Takes the lock.  */
static Dwfl_Module *
lock_module (uintptr_t address)
{
  /* The standard search would also ask debuginfod servers, and could stall the program.  */
  static const Dwfl_Callbacks callbacks
      = { .find_elf = dwfl_linux_proc_find_elf, .find_debuginfo = dwfl_build_id_find_debuginfo };
  static Dwfl *process;
  static unsigned long long reported_changes;
  unsigned long long changes = 0;
  dl_iterate_phdr (count_changes, &changes);
  pthread_mutex_lock (&lock);
  if (!process)
    process = dwfl_begin (&callbacks);
  if (process && changes != reported_changes)
    {
      dwfl_report_begin (process);
      dwfl_linux_proc_report (process, getpid ());
      dwfl_report_end (process, NULL, NULL);
      reported_changes = changes;
    }
  return process ? dwfl_addrmodule (process, address) : NULL;
}

static const char *
symbol_at (Dwfl_Module *module, uintptr_t address, GElf_Off *offset)
{
  GElf_Sym symbol;
  const char *name = module ? dwfl_module_addrinfo (module, address, offset, &symbol, NULL, NULL, NULL) : NULL;
  return name && *offset < symbol.st_size ? name : NULL;
}

char *
source_location (const void *caller)
{
  const uintptr_t call = (uintptr_t)caller - 1;
  Dwfl_Module *module = lock_module (call);
  Dwfl_Line *entry = module ? dwfl_module_getsrc (module, call) : NULL;
  int line = 0;
  const char *name = entry ? dwfl_lineinfo (entry, NULL, &line, NULL, NULL, NULL) : NULL;
  char *text;
  GElf_Off offset = 0;
  if (name)
    text = shim_format ("%s:%d", name, line);
  else
    {
      Dwarf_Addr base = 0;
      if (!(name = symbol_at (module, call, &offset)))
        {
          name = module ? dwfl_module_info (module, NULL, &base, NULL, NULL, NULL, NULL, NULL) : "";
          offset = call - base;
        }
      text = shim_format ("%s+%#" PRIx64, name, offset);
    }
  pthread_mutex_unlock (&lock);
  return text;
}

/* A module is known by its file's pages, and most of .bss lies beyond them; but the loader knows the owner.  */
static uintptr_t
address_in_owner (const void *address)
{
  Dl_info info;
  return dladdr (address, &info) ? (uintptr_t)info.dli_fbase : 0;
}

char *
source_symbol (const void *address)
{
  GElf_Off offset;
  const char *name = symbol_at (lock_module (address_in_owner (address)), (uintptr_t)address, &offset);
  char *copy = name ? strdup (name) : NULL;
  pthread_mutex_unlock (&lock);
  return copy;
}

Dwarf_Die *
source_unit (const void *code, Dwarf_Addr *bias)
{
  Dwfl_Module *module = lock_module ((uintptr_t)code);
  Dwarf_Die *unit = module ? dwfl_module_addrdie (module, (uintptr_t)code, bias) : NULL;
  pthread_mutex_unlock (&lock);
  return unit;
}
