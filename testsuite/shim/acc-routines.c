/* The OpenACC routines that the shim adds, on two devices.  */
#include "check.h"

#include <acc_prof.h> /* GCC's, which builds on our openacc.h.  */
#include <omp.h>
#include <openacc.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

enum
{
  COUNT = 1000
};

static int a[COUNT], b[COUNT], gate;

/* Queue ASYNC stays busy until open_gate.  */
static void
block_queue (int async)
{
  gate = 0;
#pragma acc enter data copyin(gate)
#pragma acc serial present(gate) async(async)
  while (acc_on_device (acc_device_radeon) && !__atomic_load_n (&gate, __ATOMIC_ACQUIRE))
    ;
}

static void
open_gate (void)
{
  gate = 1;
  acc_update_device (&gate, sizeof gate);
}

static void
default_queue (void)
{
  const int initial = acc_get_default_async ();
  acc_set_default_async (5);
  CHECK (acc_get_default_async () == 5);
  block_queue (acc_async_noval);
  CHECK (!acc_async_test (5) && !acc_async_test (acc_async_noval) && acc_async_test (4));
  CHECK (acc_wait_any (3, (int[]){ 5, acc_async_sync, 4 }) == 2);
  open_gate ();
  CHECK (acc_wait_any (2, (int[]){ acc_async_sync, 5 }) == 1);
  CHECK (acc_wait_any (1, (int[]){ acc_async_sync }) == -1 && acc_wait_any (0, NULL) == -1);
  acc_delete (&gate, sizeof gate);
  acc_set_default_async (acc_async_default);
  CHECK (acc_get_default_async () == initial);
}

static void
other_device (void)
{
  acc_init_device (1, acc_device_radeon);
  CHECK (acc_get_device_num (acc_device_radeon) == 1);
  block_queue (3);
  acc_set_device_num (0, acc_device_radeon);
  /* Looking at another device must not disturb an open data region.  */
#pragma acc data copy(a)
  {
    CHECK (acc_async_test (3) && !acc_async_test_device (3, 1) && !acc_async_test_all_device (1));
    CHECK (acc_async_test_all_device (0));
    CHECK (acc_wait_any_device (2, (int[]){ 3, 9 }, 1) == 1);
    CHECK (acc_get_device_num (acc_device_radeon) == 0 && acc_is_present (a, sizeof a));
  }
  CHECK (!acc_is_present (a, sizeof a));
  acc_set_device_num (1, acc_device_radeon);
  acc_wait_device_async (3, 6, 1);
  acc_wait_all_device_async (7, 1);
  CHECK (!acc_async_test (6) && !acc_async_test (7));
  open_gate ();
  acc_set_device_num (0, acc_device_radeon);
  acc_wait_device (6, 1);
  CHECK (acc_async_test_device (3, 1));
  acc_wait_all_device (1);
  CHECK (acc_async_test_all_device (1));
}

static void *
open_gate_later (void *unused)
{
  usleep (100000);
  acc_set_device_num (1, acc_device_radeon);
  open_gate ();
  return unused;
}

/* The queue that is made to wait is the current device's.  */
static void
wait_across_devices (bool for_all)
{
  acc_set_device_num (1, acc_device_radeon);
  acc_delete_finalize (&gate, sizeof gate);
  block_queue (3);
  acc_set_device_num (0, acc_device_radeon);
  pthread_t opener;
  CHECK (pthread_create (&opener, NULL, open_gate_later, NULL) == 0);
  if (for_all)
    acc_wait_all_device_async (6, 1);
  else
    acc_wait_device_async (3, 6, 1);
  acc_wait (6);
  CHECK (acc_async_test_device (3, 1) && pthread_join (opener, NULL) == 0);
}

static void
copies (void)
{
  acc_set_device_num (1, acc_device_radeon);
  acc_create (b, sizeof b);
  acc_set_device_num (0, acc_device_radeon);
  acc_create (a, sizeof a);
  int *block = acc_malloc (sizeof a);
#pragma acc parallel loop deviceptr(block) async(1)
  for (int i = 0; i < COUNT; i++)
    block[i] = i + acc_on_device (acc_device_radeon);
  acc_memcpy_device_async (acc_deviceptr (a), block, sizeof a, 1);
  acc_memcpy_d2d_async (b, a, sizeof a, 1, 0, 1);
  acc_wait (1);
  acc_memcpy_device (acc_deviceptr (a), block + 5, sizeof *a);
  acc_memcpy_d2d (b, a, sizeof *a, 1, 0);
  acc_set_device_num (1, acc_device_radeon);
  acc_update_self (b, sizeof b);
  for (int i = 0; i < COUNT; i++)
    CHECK (b[i] == (i ? i + 1 : 6));
  acc_set_device_num (0, acc_device_radeon);
}

/* The calls return while their queue is held up, and the copies then take their turns in it.  */
static void
queued_copies (void)
{
  enum
  {
    LARGE = 2500000 /* Several pieces on the way between devices.  */
  };
  static int source[LARGE], target[LARGE];
  acc_set_device_num (1, acc_device_radeon);
  acc_create (target, sizeof target);
  acc_set_device_num (0, acc_device_radeon);
  int *on_source = acc_create (source, sizeof source), *block = acc_malloc (sizeof source);
  for (int i = 0; i < LARGE; i++)
    source[i] = i;
  acc_memcpy_to_device (block, source, sizeof source);
  block_queue (4);
#pragma acc serial deviceptr(block) async(4)
  block[0] = -1;
  acc_memcpy_device_async (on_source, block, sizeof source, 4);
  acc_set_device_num (1, acc_device_radeon);
  acc_memcpy_d2d_async (target, source, sizeof source, 1, 0, 4);
  CHECK (!acc_async_test_device (4, 0) && acc_async_test_all ());
  acc_set_device_num (0, acc_device_radeon);
#pragma acc serial deviceptr(on_source) async(4)
  on_source[LARGE - 1] = -2;
  open_gate ();
  acc_wait (4);
  acc_delete (&gate, sizeof gate);
  acc_set_device_num (1, acc_device_radeon);
  acc_copyout (target, sizeof target);
  for (int i = 0; i < LARGE; i++)
    CHECK (target[i] == (i ? i : -1));
  acc_set_device_num (0, acc_device_radeon);
}

static size_t
free_memory (int number)
{
  return acc_get_property (number, acc_device_radeon, acc_property_free_memory);
}

/* Device 1 is shut down from another type of device.  Device 0 keeps its data.  */
static void
shut_down (void)
{
  acc_set_device_num (1, acc_device_radeon);
  const size_t before = free_memory (1), size = 64 << 20;
  acc_map_data (a, acc_malloc (size), sizeof a);
  acc_free (acc_malloc (size));
  CHECK (acc_is_present (b, sizeof b) && free_memory (1) < before - size / 2);
  acc_set_device_num (0, acc_device_radeon);
  acc_set_device_type (acc_device_host);
  acc_shutdown_device (1, acc_device_radeon);
  CHECK (acc_get_device_type () == acc_device_host && free_memory (1) > before - size / 2);
  CHECK (acc_get_property (0, acc_device_host, acc_property_shared_memory_support));
  CHECK (!acc_get_property (0, acc_device_radeon, acc_property_shared_memory_support));
  acc_init_device (1, acc_device_radeon);
  CHECK (!acc_is_present (a, sizeof a) && !acc_is_present (b, sizeof b));
  acc_set_device_num (0, acc_device_radeon);
  CHECK (acc_is_present (a, sizeof a));
}

/* The shim takes these clauses apart and puts them together again.  */
static void
clauses (int gangs, int queue)
{
  int count = 0, seen = 0;
  block_queue (queue);
#pragma acc enter data copyin(seen) wait(1, 2) async(8)
#pragma acc serial present(seen, gate) wait(1, 2, 8, queue) async(9)
  seen = gate;
  CHECK (!acc_async_test (9));
  open_gate ();
#pragma acc update self(seen) wait(1, 9)
#pragma acc parallel num_gangs(gangs) reduction(+ : count)
  count++;
  CHECK (seen == 1 && count == gangs);
#pragma acc parallel if (gangs == 0) copy(seen)
  seen = acc_on_device (acc_device_host);
  CHECK (seen);
}

int
main (int argc, char **argv)
{
  if (argc > 1 && strcmp (argv[1], "number") == 0)
    acc_wait_all_device (2);
  if (argc > 1 && strcmp (argv[1], "absent") == 0)
    acc_memcpy_d2d (b, a, sizeof a, 1, 0);
  if (argc > 1 && strcmp (argv[1], "openmp") == 0)
    CHECK (omp_target_alloc (1, 0));
  default_queue ();
  other_device ();
  wait_across_devices (false);
  wait_across_devices (true);
  copies ();
  queued_copies ();
  shut_down ();
  clauses (argc + 6, 70000);
}
