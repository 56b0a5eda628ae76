/* allocator.c - Stand in front of the C library's ways of getting memory and threads.  Those of libgomp, the loader and
   AMD's runtime never fail here: what follows is not ours to choose.  */
#include "testsuite/injection/injection.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The last two allocate for whoever calls them, so they are watched only while that is not AMD's runtime.  */
static struct library
{
  const char *name;
  uintptr_t base, end;
} libraries[]
    = { { .name = "libgomp-plugin-gcn" }, { .name = "libhsa-softgcn" }, { .name = "libelf" }, { .name = "libc.so" } };
static size_t watched;

/* The C library aborts if it cannot register a thread's exit handler.  */
static uintptr_t registration, registration_size;

static int
locate (struct dl_phdr_info *object, size_t size, void *unused)
{
  (void)size, (void)unused;
  for (struct library *library = libraries; library < libraries + sizeof libraries / sizeof *libraries; library++)
    for (int i = 0; i < object->dlpi_phnum && strstr (object->dlpi_name, library->name); i++)
      if (object->dlpi_phdr[i].p_type == PT_LOAD)
        {
          library->base = object->dlpi_addr;
          library->end = library->base + object->dlpi_phdr[i].p_vaddr + object->dlpi_phdr[i].p_memsz;
        }
  return 0;
}

void
watch_allocations (void)
{
  Dl_info info;
  const ElfW (Sym) * symbol;
  const void *function = dlsym (RTLD_DEFAULT, "__cxa_thread_atexit_impl");
  registration = (uintptr_t)function;
  registration_size = dladdr1 (function, &info, (void **)&symbol, RTLD_DL_SYMENT) ? symbol->st_size : 0;
  dl_iterate_phdr (locate, NULL);
  /* A sanitizer's runtime needs the C library's allocations too.  */
  const bool sanitized = dlsym (RTLD_DEFAULT, "__sanitizer_print_stack_trace") != NULL;
  watched = libraries[1].end ? sizeof libraries / sizeof *libraries - sanitized : 1;
}

static bool
must_fail (const char *function, const void *caller)
{
  const struct library *library = libraries;
  while (library < libraries + watched && ((uintptr_t)caller < library->base || (uintptr_t)caller >= library->end))
    library++;
  if (library == libraries + watched || (uintptr_t)caller - registration < registration_size)
    return false;
  char what[100];
  snprintf (what, sizeof what, "%s from %s+%#zx", function, library->name, (uintptr_t)caller - library->base);
  if (!trouble_is_due (what))
    return false;
  errno = ENOMEM;
  return true;
}

#define FORWARD(name, failure, ...)                                                                                    \
  static __typeof__ (name) *next;                                                                                      \
  if (!next)                                                                                                           \
    next = (__typeof__ (name) *)dlsym (RTLD_NEXT, #name);                                                              \
  return must_fail (#name, __builtin_return_address (0)) ? (failure) : next (__VA_ARGS__)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the headers' names are reserved.  */
void *
malloc (size_t size)
{
  FORWARD (malloc, NULL, size);
}

void *
calloc (size_t count, size_t size)
{
  FORWARD (calloc, NULL, count, size);
}

void *
realloc (void *old, size_t size)
{
  FORWARD (realloc, NULL, old, size);
}

void *
aligned_alloc (size_t alignment, size_t size)
{
  FORWARD (aligned_alloc, NULL, alignment, size);
}

void *
mmap (void *address, size_t size, int protection, int flags, int file, off_t offset)
{
  FORWARD (mmap, MAP_FAILED, address, size, protection, flags, file, offset);
}

int
pthread_create (pthread_t *thread, const pthread_attr_t *attributes, void *(*body) (void *), void *argument)
{
  FORWARD (pthread_create, EAGAIN, thread, attributes, body, argument);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
