#include "device/machine/bell.h"

#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

void
bell_ring (struct bell *bell)
{
  atomic_store_explicit (&bell->ringer, 1 + sched_getcpu (), memory_order_relaxed);
  bell->rings++;
  if (bell->sleepers)
    syscall (SYS_futex, &bell->rings, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void
relax (void)
{
#if defined __x86_64__
  __builtin_ia32_pause ();
#elif defined __aarch64__
  __asm__ volatile ("yield");
#endif
}

bool
bell_rang_here (struct bell *bell)
{
  return atomic_load_explicit (&bell->ringer, memory_order_relaxed) == 1 + sched_getcpu ();
}

bool
bell_spin (struct bell *bell, unsigned seen, uint64_t deadline)
{
  if (bell_rang_here (bell))
    return false;
  do
    for (int i = 0; i < 8; i++)
      {
        if (bell_peek (bell) != seen)
          return true;
        relax ();
      }
  while (gcn_now () < deadline);
  return false;
}

void
bell_sleep (struct bell *bell, unsigned seen, uint64_t deadline)
{
  const struct timespec until = gcn_timespec (deadline);
  bell->sleepers++;
  syscall (SYS_futex, &bell->rings, FUTEX_WAIT_BITSET_PRIVATE, seen, deadline == NO_DEADLINE ? NULL : &until, NULL,
           FUTEX_BITSET_MATCH_ANY);
  bell->sleepers--;
}
