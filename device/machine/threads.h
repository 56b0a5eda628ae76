/* threads.h - Start the device's own threads.  */
#pragma once
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

/* The thread takes none of the program's signals, only those that it causes itself.  */
static inline bool
thread_start (pthread_t *thread, const char *name, void *(*body) (void *), void *argument)
{
  static const int synchronous[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL };
  sigset_t blocked, old;
  sigfillset (&blocked);
  for (size_t i = 0; i < sizeof synchronous / sizeof *synchronous; i++)
    sigdelset (&blocked, synchronous[i]);
  pthread_sigmask (SIG_SETMASK, &blocked, &old);
  const bool started = pthread_create (thread, NULL, body, argument) == 0;
  pthread_sigmask (SIG_SETMASK, &old, NULL);
  if (started)
    pthread_setname_np (*thread, name);
  return started;
}
