#include "plugin/fortran.h"

#include "common/thread.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void (*flush) (const int32_t *unit);
static atomic_bool flushing;

static void
find_library (void)
{
  struct stat output;
  if (fstat (STDOUT_FILENO, &output) == 0 && S_ISREG (output.st_mode))
    flush = (void (*) (const int32_t *))dlsym (RTLD_DEFAULT, "_gfortran_flush_i4");
}

static void *
flush_output (void *unused)
{
  static const int32_t output_unit = 6;
  flush (&output_unit);
  flushing = false;
  return unused;
}

/* The unit is locked if the region was reached from an output list, so another thread does the flushing.  */
void
gcn_fortran_flush (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once (&once, find_library);
  if (!flush || atomic_exchange (&flushing, true))
    return;
  pthread_t thread;
  struct timespec deadline;
  clock_gettime (CLOCK_REALTIME, &deadline);
  deadline.tv_sec++;
  if (gcn_thread_start (&thread, "gomp-gcn-flush", flush_output, NULL) != 0)
    flushing = false;
  else if (pthread_timedjoin_np (thread, NULL, &deadline) != 0)
    pthread_detach (thread);
}
