/* OpenACC queues keep their own order, overlap with each other, and never block the caller.  The scenarios would hang
   if they did not: their kernels wait for each other or for the host.  */
/* { dg-do run } */
/* { dg-timeout 60 } */
/* { dg-options "-O2 -fopenacc" } */
/* { dg-skip-variants "stock" "GCC's plugin hangs or blocks in most of these" } */
#include "scenario.h"

#include <unistd.h>

static void
add (int *value, int amount, int queue)
{
#pragma acc serial present(value[0 : 1]) async(queue)
  *value = *value * 3 % 1000003 + amount * ON_DEVICE;
}

static int
expect (int value, int amount)
{
  return value * 3 % 1000003 + amount;
}

static void
queues_overlap (void)
{
  int flags[2] = { 0, 0 };
#pragma acc data copy(flags)
  {
    for (int side = 0; side < 2; side++)
      {
#pragma acc serial async(side)
        {
          RAISE (&flags[side]);
          AWAIT (&flags[1 - side]);
        }
      }
#pragma acc wait
  }
  CHECK (flags[0] && flags[1]);
}

/* Blocking work passes queued copies and kernels, even when every hardware queue has some.  */
static void
blocking_work_goes_first (void)
{
  int values[8] = { 0 }, other = 0;
  int *gate = close_gate (0);
#pragma acc data copy(values, other)
  {
    for (int queue = 1; queue < 8; queue++)
      {
        acc_wait_async (0, queue);
        add (&values[queue], queue, queue);
#pragma acc update self(values[queue : 1]) async(queue)
      }
    add (&other, 5, acc_async_sync);
#pragma acc update self(other)
    CHECK (other == 5 && values[7] == 0 && !acc_async_test (7) && !acc_async_test_all ());
    open_gate (gate);
#pragma acc wait
    for (int queue = 1; queue < 8; queue++)
      CHECK (values[queue] == queue);
  }
}

/* More launches than the plugin keeps in flight, and than a hardware queue has slots.  Each must get the value that its
   firstprivate variable had when it was queued.  */
static void
long_backlog (void)
{
  int value = 0, expected = 0;
  int *gate = close_gate (1);
#pragma acc data copy(value)
  {
    for (int i = 0; i < 1500; i++)
      {
        add (&value, i, 1);
        expected = expect (expected, i);
      }
    open_gate (gate);
    while (!acc_async_test (1))
      usleep (1000);
  }
  CHECK (value == expected);
}

/* Behind this much, a launch makes its caller wait for some of it.  */
static void
backlog_is_bounded (void)
{
  int value = 1, first_done = 0;
  int *gate = close_gate (1);
#pragma acc data copy(value)
  {
    acc_memcpy_from_device_async (&first_done, gate, sizeof *gate, 1);
    for (int i = 0; i < 17000; i++)
      acc_update_device_async (&value, sizeof value, 1);
    open_gate (gate);
    add (&value, 2, 1);
    CHECK (first_done);
    acc_wait (1);
  }
  CHECK (value == expect (1, 2));
}

static void
thousand_queues (void)
{
  static int values[1000];
#pragma acc data copy(values)
  {
    for (int queue = 0; queue < 1000; queue++)
      {
        add (&values[queue], queue, queue);
#pragma acc update self(values[queue : 1]) async(queue)
      }
    acc_wait_all_async (0);
    acc_wait (0);
    for (int queue = 0; queue < 1000; queue++)
      CHECK (values[queue] == queue);
  }
}

/* GCC's plugin loses the first of these waits when the ring of queue 2 wraps, and hangs.  */
static void
waits_outlive_later_work (void)
{
  int value = 1, filler = 0;
  int *gate = close_gate (1);
#pragma acc data copy(value, filler)
  {
    add (&value, 1, 2);
    acc_wait_async (2, 1);
    for (int i = 0; i < 62; i++)
      {
#pragma acc update device(filler) async(2)
      }
    add (&value, 2, 1);
    acc_wait_async (1, 2);
    acc_wait_async (2, 3);
    add (&value, 3, 3);
    open_gate (gate);
    acc_wait (3);
  }
  CHECK (value == expect (expect (expect (1, 1), 2), 3));
}

/* A copy reads its source when its turn comes, even if its destination is a new block.  */
static void
sources_are_read_in_turn (void)
{
  int relay = 0, result = 0;
  int *source = acc_malloc (sizeof *source);
  acc_memcpy_to_device (source, &(int){ 9 }, sizeof *source);
  int *gate = close_gate (1);
  acc_memcpy_from_device_async (&relay, source, sizeof relay, 1);
  acc_wait_async (1, 2);
#pragma acc serial copyin(relay) copyout(result) async(2)
  result = relay * ON_DEVICE;
  open_gate (gate);
  acc_wait (2);
  CHECK (result == 9);
}

/* Nobody calls into the plugin while this runs.  */
static void
work_proceeds_unattended (void)
{
  static int large[1 << 19];
  static volatile int done;
  large[99] = 4;
#pragma acc enter data copyin(large, done) async(1)
#pragma acc serial present(large, done) async(1)
  done = large[99] * ON_DEVICE;
#pragma acc exit data delete (large)copyout(done) async(1)
  while (done == 0)
    usleep (1000);
  acc_wait (1);
  CHECK (done == 4);
}

/* A random program over several queues, with the waits that make it free of races, against a model of it.  */
static void
random_programs (void)
{
  enum
  {
    QUEUES = 7,
    CELLS = 5
  };
  int host[CELLS] = { 0 }, model_host[CELLS] = { 0 }, model_device[CELLS] = { 0 }, last_queue[CELLS] = { 0 };
  unsigned seed = 1;
#pragma acc data copy(host)
  {
    for (int step = 0; step < 1500; step++)
      {
        const int cell = rand_r (&seed) % CELLS, action = rand_r (&seed) % 16;
        const int queue = rand_r (&seed) % 2 ? last_queue[cell] : rand_r (&seed) % QUEUES;
        acc_wait_async (last_queue[cell], queue);
        last_queue[cell] = queue;
        if (action == 0)
          {
            acc_wait (queue);
            CHECK (host[cell] == model_host[cell]);
            model_host[cell] = host[cell] = step;
          }
        else if (action < 3)
          {
            acc_update_self_async (&host[cell], sizeof (int), queue);
            model_host[cell] = model_device[cell];
          }
        else if (action == 3)
          {
            acc_update_device_async (&host[cell], sizeof (int), queue);
            model_device[cell] = model_host[cell];
          }
        else
          {
            add (&host[cell], step, queue);
            model_device[cell] = expect (model_device[cell], step);
          }
      }
    acc_wait_all ();
  }
  CHECK (memcmp (host, model_device, sizeof host) == 0);
}

/* acc_shutdown finishes pending work, and the device starts afresh afterwards.  */
static void
shutdown_and_restart (void)
{
  const size_t available = acc_get_property (0, acc_device_radeon, acc_property_free_memory);
  for (int round = 1; round <= 3; round++)
    {
      int result = 0;
      CHECK (acc_malloc (8 << 20));
#pragma acc serial copyout(result) async(round)
      result = round * ON_DEVICE;
      acc_shutdown (acc_device_radeon);
      CHECK (result == round);
      acc_init (acc_device_radeon);
    }
  CHECK (acc_get_property (0, acc_device_radeon, acc_property_free_memory) + (4 << 20) >= available);
}

int
main (int argc, char **argv)
{
  return RUN_SCENARIOS (argc, argv, SCENARIO (queues_overlap), SCENARIO (blocking_work_goes_first),
                        SCENARIO (long_backlog), SCENARIO (backlog_is_bounded), SCENARIO (thousand_queues),
                        SCENARIO (waits_outlive_later_work), SCENARIO (sources_are_read_in_turn),
                        SCENARIO (work_proceeds_unattended), SCENARIO (random_programs),
                        SCENARIO (shutdown_and_restart));
}
