/* Ways for a program to end; endings.exp has the statuses and messages.  */
#include "layer.h"
#include "scenario.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* GCC 12 drops the host code after a region that can never return.  */
#define EXIT(status) (ON_DEVICE ? exit (status) : (void)0)

static void
say_goodbye (void)
{
  printf ("exit handlers ran\n");
}

static void
exit_blocking (void)
{
#pragma omp target thread_limit(1)
  {
    printf ("last words\n");
    EXIT (41);
  }
}

/* The team's other waves give up on their leader, and abort.  */
static void
exit_overwritten (void)
{
#pragma omp target thread_limit(4)
  EXIT (41);
}

static void
exit_nowait (void)
{
#pragma omp target nowait thread_limit(1)
  {
    printf ("last words\n");
    EXIT (41);
  }
#pragma omp taskwait
}

static void
queue_exit (void)
{
  int *gate = close_gate (1);
#pragma acc serial async(1)
  {
    printf ("last words\n");
    EXIT (41);
  }
#pragma acc serial async(1)
  {
    printf ("not reached\n");
    EXIT (9);
  }
  open_gate (gate);
}

static void
exit_then_wait (void)
{
  queue_exit ();
  acc_wait (1);
}

static void
exit_then_wait_all (void)
{
  queue_exit ();
  acc_wait_all ();
}

static void
linger (void)
{
  usleep (100000);
}

/* The loop ends when libgomp's exit handler has dropped the queues.  */
static void
exit_then_test (void)
{
  atexit (linger);
  queue_exit ();
  while (!acc_async_test_all ())
    usleep (100);
  exit (0);
}

static void
exit_then_sleep (void)
{
  queue_exit ();
  sleep (100);
}

static void
exit_then_shutdown (void)
{
  queue_exit ();
  acc_shutdown (acc_device_radeon);
}

static void
exit_then_return (void)
{
  queue_exit ();
  exit (0);
}

static void
return_with_work_pending (void)
{
  int *gate = close_gate (1);
  for (int i = 0; i < 200; i++)
    {
#pragma acc serial firstprivate(i) async(1)
      if (i == 199 && ON_DEVICE)
        printf ("last words\n");
    }
  open_gate (gate);
  exit (0);
}

static int *closed_gate;

static void
leave (int number)
{
  (void)number;
  printf ("last words\n");
  if (closed_gate)
    open_gate (closed_gate);
  exit (41);
}

/* Not safe in general, but programs do it when their time is up, and are then nearly always waiting for a kernel.  */
static void
exit_from_handler_soon (void)
{
  sigaction (SIGALRM, &(struct sigaction){ .sa_handler = leave }, NULL);
  ualarm (200000, 0);
}

static void
handler_exits_in_region (void)
{
  int never = 0;
#pragma acc data copyin(never)
  for (int round = 0; round < 2; round++)
    {
      if (round)
        exit_from_handler_soon ();
#pragma acc serial present(never)
      if (round)
        AWAIT (&never);
    }
}

static void
handler_exits_in_wait (void)
{
  closed_gate = close_gate (1);
  exit_from_handler_soon ();
  acc_wait (1);
}

static void
abort_in (int queue)
{
#pragma acc serial async(queue)
  if (ON_DEVICE)
    {
      printf ("last words\n");
      abort ();
    }
  acc_wait_all ();
}

static void
abort_blocking (void)
{
  abort_in (acc_async_sync);
}

static void
abort_queued (void)
{
  abort_in (1);
}

static void
overrun (void)
{
  char *block = acc_malloc (1 << 21);
#pragma acc serial deviceptr(block)
  {
    printf ("last words\n");
    block[(1 << 21) + 16] = 1;
  }
}

static void
heap_gives_null (void)
{
#pragma omp target thread_limit(1)
  *(volatile char *)malloc (2 << 20) = 1;
}

static void
heap_is_enough (void)
{
  heap_gives_null ();
  exit (0);
}

static void
heap_fails_libgomp (void)
{
#pragma omp target thread_limit(1)
  while (ON_DEVICE)
    {
      omp_allocator_handle_t allocator = omp_init_allocator (omp_default_mem_space, 0, NULL);
      *(volatile omp_allocator_handle_t *)&allocator = allocator;
    }
}

static void
arena_runs_out (void)
{
  int sum = 0;
#pragma omp target map(sum) thread_limit(2)
  for (int i = 0; i < 200; i++)
    {
#pragma omp parallel num_threads(1 + i % 2)
#pragma omp master
      sum += ON_DEVICE;
    }
  exit (sum != 200);
}

static int
status_of_child (bool offload)
{
  int status = 0;
  fflush (stdout);
  const pid_t child = fork ();
  if (child == 0)
    {
#pragma acc serial if (offload)
      {
      }
      exit (0);
    }
  CHECK (waitpid (child, &status, 0) == child && WIFEXITED (status));
  return WEXITSTATUS (status);
}

static void
fork_after_use (void)
{
  int value = 0;
  CHECK (omp_get_num_devices () > 0 && status_of_child (true) == 1);
  int *gate = close_gate (1);
  CHECK (status_of_child (false) == 0 && status_of_child (true) == 1);
  open_gate (gate);
#pragma acc serial copy(value)
  value = ON_DEVICE;
  exit (value != 1);
}

static const struct layer *
start_with_layer (void)
{
  const struct layer *layer = layer_insert ();
  acc_init (acc_device_radeon);
  return layer;
}

static void
failed_copy_for_region (void)
{
  int value = 1;
  start_with_layer ()->spoil_copy ();
#pragma omp target map(value) thread_limit(1)
  value++;
}

static void
failed_queued_copy (void)
{
  int value = 1;
  const struct layer *layer = start_with_layer ();
#pragma acc data copy(value)
  {
    layer->spoil_copy ();
#pragma acc update self(value) async(1)
#pragma acc wait
    printf ("not reached\n");
  }
}

static void
failed_copy_for_queued_region (void)
{
  int value = 1;
  start_with_layer ()->spoil_copy ();
#pragma acc serial copy(value) async(1)
  value++;
  exit (0);
}

int
main (int argc, char **argv)
{
  atexit (say_goodbye);
  printf ("first words\n");
  RUN_SCENARIOS (
      argc, argv, SCENARIO (exit_blocking), SCENARIO (exit_overwritten), SCENARIO (exit_nowait),
      SCENARIO (exit_then_wait), SCENARIO (exit_then_wait_all), SCENARIO (exit_then_test), SCENARIO (exit_then_sleep),
      SCENARIO (exit_then_shutdown), SCENARIO (exit_then_return), SCENARIO (return_with_work_pending),
      SCENARIO (handler_exits_in_region), SCENARIO (handler_exits_in_wait), SCENARIO (abort_blocking),
      SCENARIO (abort_queued), SCENARIO (overrun), SCENARIO (heap_gives_null), SCENARIO (heap_is_enough),
      SCENARIO (heap_fails_libgomp), SCENARIO (arena_runs_out), SCENARIO (fork_after_use),
      SCENARIO (failed_copy_for_region), SCENARIO (failed_queued_copy), SCENARIO (failed_copy_for_queued_region));
  printf ("not reached\n");
}
