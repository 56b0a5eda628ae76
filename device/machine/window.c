#include "device/machine/window.h"

#include "device/machine/unified.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/queue.h>

enum
{
  WINDOW_SIZE = 256 << 20,
  GUARD_SIZE = 64 << 10 /* So that an overrun does not land in the next block.  */
};

struct window
{
  uint8_t *start;
  uint64_t size, used, holders;
  LIST_ENTRY (window) link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD (, window) windows;
static struct window *open_window;

static void
leave (struct window *window)
{
  if (window && --window->holders == 0)
    {
      LIST_REMOVE (window, link);
      munmap (window->start, window->size);
      free (window);
    }
}

static bool
open_another (uint64_t size)
{
  struct window *window = malloc (sizeof *window);
  void *start = window ? mmap (NULL, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) : MAP_FAILED;
  if (start == MAP_FAILED)
    {
      free (window);
      return false;
    }
  *window = (struct window){ .start = start, .size = size, .holders = 1 };
  LIST_INSERT_HEAD (&windows, window, link);
  leave (open_window);
  open_window = window;
  /* These addresses may have been the host's.  */
  unified_invalidate ();
  return true;
}

uint64_t
window_take (uint64_t size, struct window **holder)
{
  const uint64_t guarded = GUARD_SIZE + size + GUARD_SIZE;
  uint64_t address = 0;
  pthread_mutex_lock (&lock);
  if ((open_window && open_window->used + guarded <= open_window->size)
      || open_another (roundup (guarded, WINDOW_SIZE)))
    {
      address = (uintptr_t)open_window->start + open_window->used + GUARD_SIZE;
      open_window->used += GUARD_SIZE + size;
      open_window->holders++;
      *holder = open_window;
    }
  pthread_mutex_unlock (&lock);
  return address;
}

void
window_leave (struct window *window)
{
  pthread_mutex_lock (&lock);
  leave (window);
  pthread_mutex_unlock (&lock);
}

bool
windows_hold (uint64_t address)
{
  pthread_mutex_lock (&lock);
  const struct window *window = LIST_FIRST (&windows);
  while (window && address - (uintptr_t)window->start >= window->size)
    window = LIST_NEXT (window, link);
  pthread_mutex_unlock (&lock);
  return window != NULL;
}

void
windows_stop (void)
{
  window_leave (open_window);
  open_window = NULL;
}
