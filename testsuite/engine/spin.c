/* A region that runs long enough to be compiled, in a program that also waits for all its children.  */
#include "check.h"

#include <errno.h>
#include <openacc.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

static volatile sig_atomic_t children_ended;

static void
note_child (int signal)
{
  children_ended = signal;
}

#pragma acc routine seq
static unsigned
churn (unsigned count)
{
  unsigned state = 1;
  for (unsigned i = 0; i < count; i++)
    state = (state ^ state >> 7) * 2654435761U + i;
  return state;
}

int
main (int argc, char **argv)
{
  signal (SIGCHLD, note_child);
  unsigned count = 3000000 * argc, result, on_device;
#pragma acc serial copyout(result, on_device)
  {
    on_device = acc_on_device (acc_device_radeon);
    result = churn (count);
  }
  CHECK (on_device && result == churn (count));
  CHECK (wait (NULL) == -1 && errno == ECHILD && !children_ended);
  puts ("right");
}
