#include "device/machine/interrupt.h"

#include "common/thread.h"
#include "device/machine/block.h"
#include "device/machine/report.h"

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum
{
  MAX_SIGHTINGS = 1024,
  REPORT_SECONDS = 5
};

static const int signals[] = { SIGINT, SIGTERM };
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool installed;
static atomic_int kernels, received;
static pthread_t reporter;
static bool has_reporter;
static sem_t wake;
static struct sighting *sightings;
static size_t sighting_count;

static bool
is_neighbour (const struct sighting *sighting, const struct sighting *next)
{
  const struct fault *a = &sighting->where, *b = &next->where;
  return sighting->packet == next->packet && sighting->at_barrier == next->at_barrier
         && sighting->last_wave + 1 == b->wave && memcmp (a->group, b->group, sizeof a->group) == 0
         && a->frame_count == b->frame_count && memcmp (a->frames, b->frames, a->frame_count * sizeof *a->frames) == 0;
}

/* Waves in a row that stand at one place share an entry.  */
static void
observe (const struct dispatch *dispatch, const struct fault *where, bool at_barrier)
{
  const hsa_kernel_dispatch_packet_t *packet = as_pointer (dispatch->packet_address);
  const struct sighting next = { packet, *packet, *where, where->wave, at_barrier };
  pthread_mutex_lock (&lock);
  size_t i = 0;
  while (i < sighting_count && !is_neighbour (&sightings[i], &next))
    i++;
  if (i < sighting_count)
    sightings[i].last_wave++;
  else if (i < MAX_SIGHTINGS)
    sightings[sighting_count++] = next;
  pthread_mutex_unlock (&lock);
}

static void
end_with (int number)
{
  signal (number, SIG_DFL);
  kill (getpid (), number);
}

static void *
report (void *unused)
{
  while (sem_wait (&wake) != 0)
    continue;
  if (!received)
    return unused;
  sightings = malloc (MAX_SIGHTINGS * sizeof *sightings);
  for (unsigned i = 0; sightings && i < gpu_count; i++)
    {
      processor_observe (gpus[i].processor, observe);
      pthread_mutex_lock (&lock);
      report_waves (&gpus[i], sightings, sighting_count);
      sighting_count = 0;
      pthread_mutex_unlock (&lock);
    }
  end_with (received);
  return unused;
}

static bool
has_handler (int number, void (*handler) (int))
{
  struct sigaction action;
  return sigaction (number, NULL, &action) == 0 && action.sa_handler == handler;
}

/* Leaves alone whatever else the program has chosen.  */
static void
swap_handler (int number, void (*expected) (int), void (*replacement) (int))
{
  if (has_handler (number, expected))
    sigaction (number, &(struct sigaction){ .sa_handler = replacement, .sa_flags = SA_NODEFER }, NULL);
}

static void
on_signal (int number)
{
  /* A later handler of the program's may call its predecessor.  */
  if (!has_handler (number, on_signal) && !has_handler (number, SIG_DFL))
    return;
  if ((kernels || received) && !gpus_left_in_parent)
    {
      received = number;
      sem_post (&wake);
      /* The reporter ends the process, unless this thread holds a lock that it needs.  */
      sleep (REPORT_SECONDS);
    }
  end_with (number);
}

static void
install (void)
{
  pthread_mutex_lock (&lock);
  if (!installed)
    {
      sem_init (&wake, 0, 0);
      has_reporter = gcn_thread_start (&reporter, "softgcn-signal", report, NULL) == 0;
      for (size_t i = 0; has_reporter && i < sizeof signals / sizeof *signals; i++)
        swap_handler (signals[i], SIG_DFL, on_signal);
      installed = true;
    }
  pthread_mutex_unlock (&lock);
}

void
interrupt_kernel_starts (void)
{
  if (!installed)
    install ();
  kernels++;
}

void
interrupt_kernel_ends (void)
{
  kernels--;
}

void
interrupt_stop (void)
{
  if (!atomic_exchange (&installed, false) || !has_reporter)
    return;
  for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
    swap_handler (signals[i], on_signal, SIG_DFL);
  sem_post (&wake);
  pthread_join (reporter, NULL);
}
