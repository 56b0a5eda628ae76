/* sweep.c - Run the workload with one kind of trouble at each place in turn, and judge how it ends.
   Usage: sweep KIND FIRST STRIDE  */
#include "common/hsa-api.h"
#include "testsuite/injection/injection.h"
#include "testsuite/plugin/layer.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define TRIAL_SECONDS 30
#define SIGNALLED(number) (128 + (number))
#define NO_STATUS (-1)

struct kind
{
  const char *name;
  layer_hook *hook;
  void (*prepare) (void);
  bool lasting; /* Once the trouble has come, it comes at every chance.  */
  bool may_succeed;
  int status;          /* The other way to end.  */
  const char *message; /* What must then be printed.  */
};

/* Shared with the child.  */
static struct trial
{
  unsigned turn;
  atomic_uint chances;
  char place[100];
} *trial;

static const struct kind *kind;
static const struct layer *layer;
static atomic_bool exiting;
static __thread bool exiting_here;

bool
trouble_is_due (const char *what)
{
  const unsigned chance = trial->chances++;
  if (chance == trial->turn)
    snprintf (trial->place, sizeof trial->place, "%s", what);
  return chance == trial->turn || (kind->lasting && chance > trial->turn);
}

void
end_trial (int status)
{
  while (atomic_exchange (&exiting, true))
    pause ();
  exiting_here = true;
  exit (status);
}

static bool
returns_status (const char *function)
{
  static const char *const others[] = { "_load_", "_store_", "_wait_", "_add_" };
  for (size_t i = 0; i < sizeof others / sizeof *others; i++)
    if (strstr (function, others[i]))
      return false;
  return true;
}

static bool
refuse_call (const char *function, const uint64_t *arguments, uint64_t *result)
{
  (void)arguments;
  *result = LAYER_OUT_OF_RESOURCES;
  return returns_status (function) && trouble_is_due (function);
}

/* NOLINTBEGIN(readability-non-const-parameter): these are hooks.  */
static bool
spoil_copy (const char *function, const uint64_t *arguments, uint64_t *result)
{
  (void)arguments, (void)result;
  if (strcmp (function, "amd_memory_async_copy") == 0 && trouble_is_due (function))
    layer->spoil_copy ();
  return false;
}

/* The runtime itself then reports the error, from its own thread.  */
static bool
spoil_packet (const char *function, const uint64_t *arguments, uint64_t *result)
{
  (void)result;
  if (strcmp (function, "queue_store_write_index_screlease") == 0 && trouble_is_due (function))
    {
      const hsa_queue_t *queue = (const hsa_queue_t *)arguments[0];
      ((hsa_kernel_dispatch_packet_t *)queue->base_address)[(arguments[1] - 1) % queue->size].setup = 0;
    }
  return false;
}

static bool
terminate (const char *function, const uint64_t *arguments, uint64_t *result)
{
  (void)arguments, (void)result;
  if (gettid () == getpid () && trouble_is_due (function))
    raise (SIGTERM);
  return false;
}

static void *
exit_as_asked (void *unused)
{
  (void)unused;
  end_trial (EXIT_ASKED);
}

static bool
exit_elsewhere (const char *function, const uint64_t *arguments, uint64_t *result)
{
  (void)arguments, (void)result;
  pthread_t thread;
  if (!exiting && trouble_is_due (function))
    {
      CHECK (pthread_create (&thread, NULL, exit_as_asked, NULL) == 0);
      usleep (5000);
    }
  return false;
}
/* NOLINTEND(readability-non-const-parameter) */

static void
stay_unless_first (void *unused)
{
  (void)unused;
  while (exiting && !exiting_here)
    pause ();
}

/* libgomp calls exit in a thread that goes on offloading after another has finalised the device, and before glibc 2.41
   two threads in exit corrupt its list of handlers.  */
static void
forbid_second_exit (void)
{
  extern int __cxa_thread_atexit_impl (void (*) (void *), void *, void *);
  __cxa_thread_atexit_impl (stay_unless_first, NULL, &exiting);
}

static void
delay_copies (void)
{
  layer->delay_copies (2000);
}

/* The device has a little more memory at each turn, until that is enough.  */
static void
limit_memory (void)
{
  char size[32];
  snprintf (size, sizeof size, "%uK", 1024 + 48 * trial->turn);
  setenv ("SOFTGCN_MEMORY", size, 1);
  if (trial->turn < 128)
    trial->chances = trial->turn;
  trouble_is_due (size);
}

static void
ignore (int number)
{
  (void)number;
}

/* The handler does not ask for interrupted calls to be restarted.  */
static void
start_signals (void)
{
  if (trial->turn < 6)
    trial->chances = trial->turn;
  trouble_is_due ("a timer");
  CHECK (sigaction (SIGUSR1, &(struct sigaction){ .sa_handler = ignore }, NULL) == 0);
  timer_t timer;
  const struct timespec step = { 0, 50000L << trial->turn };
  CHECK (timer_create (CLOCK_MONOTONIC, &(struct sigevent){ .sigev_signo = SIGUSR1 }, &timer) == 0
         && timer_settime (timer, 0, &(struct itimerspec){ step, step }, NULL) == 0);
}

void
pass_checkpoint (void)
{
  if (exiting || (!kind->hook && !kind->prepare && trouble_is_due ("a checkpoint")))
    end_trial (EXIT_ASKED);
}

/* clang-format off */
static const struct kind kinds[] = {
  { "call",        refuse_call,    NULL,               false, true,  EXIT_FAILURE,        "gomp-gcn: " },
  { "calls",       refuse_call,    NULL,               true,  true,  EXIT_FAILURE,        "gomp-gcn: " },
  { "allocation",  NULL,           watch_allocations,  false, true,  EXIT_FAILURE,        "gcn: " },
  { "allocations", NULL,           watch_allocations,  true,  true,  EXIT_FAILURE,        "gcn: " },
  { "memory",      NULL,           limit_memory,       false, true,  EXIT_FAILURE,        "gomp-gcn: " },
  { "copy",        spoil_copy,     NULL,               false, false, EXIT_FAILURE,        "failed to copy" },
  { "late-copy",   spoil_copy,     delay_copies,       false, false, EXIT_FAILURE,        "failed to copy" },
  { "packet",      spoil_packet,   NULL,               false, false, SIGNALLED (SIGABRT), "in flight: " },
  { "signals",     NULL,           start_signals,      false, true,  NO_STATUS,           "" },
  { "terminate",   terminate,      NULL,               false, false, SIGNALLED (SIGTERM), "" },
  { "exit",        NULL,           NULL,               false, false, EXIT_ASKED,          "" },
  { "other-exit",  exit_elsewhere, forbid_second_exit, false, true,  EXIT_ASKED,          "" },
};
/* clang-format on */

/* Returns the status as the shell gives it.  A hang ends in SIGALRM.  */
static int
run_trial (char *output, size_t size)
{
  const int file = memfd_create ("output", 0);
  fflush (stdout);
  const pid_t child = fork ();
  CHECK (file >= 0 && child >= 0);
  if (child == 0)
    {
      CHECK (fcntl (file, F_SETFL, O_APPEND) == 0 && dup2 (file, STDOUT_FILENO) >= 0
             && dup2 (file, STDERR_FILENO) >= 0);
      alarm (TRIAL_SECONDS);
      layer->set_hook (kind->hook);
      if (kind->prepare)
        kind->prepare ();
      run_workload ();
      end_trial (EXIT_SUCCESS);
    }
  int status;
  CHECK (waitpid (child, &status, 0) == child);
  const ssize_t length = pread (file, output, size - 1, 0);
  CHECK (length >= 0 && close (file) == 0);
  output[length] = '\0';
  return WIFEXITED (status) ? WEXITSTATUS (status) : SIGNALLED (WTERMSIG (status));
}

int
main (int argc, char **argv)
{
  CHECK (argc == 4);
  for (kind = kinds; strcmp (kind->name, argv[1]) != 0; kind++)
    CHECK (kind + 1 < kinds + sizeof kinds / sizeof *kinds);
  trial = mmap (NULL, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  layer = layer_insert ();
  CHECK (trial != MAP_FAILED && dlopen ("libgomp-plugin-gcn.so.1", RTLD_NOW));

  unsigned right = 0, ended = 0, bad = 0;
  bool troubled = true;
  for (unsigned turn = strtoul (argv[2], NULL, 10); troubled; turn += strtoul (argv[3], NULL, 10))
    {
      char output[4096];
      *trial = (struct trial){ .turn = turn };
      const int status = run_trial (output, sizeof output);
      troubled = trial->chances > turn;
      if (status == EXIT_SUCCESS && (kind->may_succeed || !troubled))
        right += troubled;
      else if (troubled && status == kind->status && strstr (output, kind->message))
        ended++;
      else
        bad += printf ("turn %u, at %s: status %d\n%s", turn, trial->place, status, output) > 0;
    }
  printf ("%s: %u trials; %u gave the right result, %u ended as they should, %u did neither\n", kind->name,
          right + ended + bad, right, ended, bad);
  return bad > 0 || right + ended == 0;
}
