/* Built with Clang, freestanding.  The status shows the arguments, the environment, and that each kernel ran once.  */
#include "standalone.h"

static int begun;

KERNEL void
_begin (int argc, char **argv, char **envp)
{
  (void)argv, (void)envp;
  __atomic_fetch_add (&begun, argc, __ATOMIC_RELAXED);
}

KERNEL void
_start (int argc, char **argv, char **envp, int *status)
{
  int sum = begun + 10 * (argv[argc - 1][0] - '0');
  for (; *envp; envp++)
    if (envp[0][0] == 'Z' && envp[0][1] == '=')
      sum += 100;
  __atomic_fetch_add (status, sum, __ATOMIC_RELAXED);
}
