/* thread.h - Start a thread of our own inside the user's program.  */
#pragma once
#include <pthread.h>
#include <signal.h>

/* The program's signal handlers expect the program's threads, so this one takes only the signals that it causes itself.
   Returns 0 or an error number.  */
static inline int
gcn_thread_start (pthread_t *thread, const char *name, void *(*body) (void *), void *argument)
{
  static const int synchronous[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL };
  sigset_t blocked, old;
  sigfillset (&blocked);
  for (size_t i = 0; i < sizeof synchronous / sizeof *synchronous; i++)
    sigdelset (&blocked, synchronous[i]);
  pthread_sigmask (SIG_SETMASK, &blocked, &old);
  const int error = pthread_create (thread, NULL, body, argument);
  pthread_sigmask (SIG_SETMASK, &old, NULL);
  if (error == 0)
    pthread_setname_np (*thread, name);
  return error;
}
