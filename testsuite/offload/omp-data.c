/* The device has its own copy of mapped data, which moves only as the clauses say.  */
/* { dg-do run } */
/* { dg-options "-O2 -fopenmp" } */
#include "check.h"
#include <omp.h>

static int global = 5;
#pragma omp declare target(global)

static void
check_updates (void)
{
  int v[4] = { 1, 2, 3, 4 };
#pragma omp target enter data map(to : v)
  v[0] = v[1] = 100;
#pragma omp target update to(v[1 : 1])
#pragma omp target
  for (int i = 0; i < 4; i++)
    v[i] += global++;
  CHECK (v[3] == 4 && global == 5);
#pragma omp target update from(v[3 : 1], global)
  CHECK (v[2] == 3 && v[3] == 12 && global == 9);
#pragma omp target exit data map(from : v)
  CHECK (v[0] == 6 && v[1] == 106 && v[2] == 10);
  CHECK (!omp_target_is_present (v, omp_get_default_device ()));
}

static void
check_attached_pointer (void)
{
  short values[3] = { 7, 8, 9 };
  struct
  {
    short *values;
    int sum;
  } record = { values, 0 };
#pragma omp target map(record, record.values[0 : 3])
  for (int i = 0; i < 3; i++)
    record.sum += record.values[i]--;
  CHECK (record.values == values && record.sum == 24 && values[2] == 8);
}

static void
check_device_pointer (void)
{
  const int device = omp_get_default_device (), host = omp_get_initial_device ();
  long v[2] = { 20, 22 }, *block = omp_target_alloc (sizeof v, device);
  CHECK (block && omp_target_memcpy (block, v, sizeof v, 0, 0, device, host) == 0);
#pragma omp target is_device_ptr(block)
  block[1] += block[0];
  CHECK (omp_target_memcpy (v, block, sizeof *v, 0, sizeof *v, host, device) == 0);
  CHECK (v[0] == 42 && v[1] == 22);
  omp_target_free (block, device);
}

static void
check_dependent_regions (void)
{
  int x = 1;
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int i = 0; i < 4; i++)
    {
#pragma omp target nowait depend(inout : x) map(x)
      x = 10 * x + i;
    }
  CHECK (x == 10123);
}

int
main (void)
{
  check_updates ();
  check_attached_pointer ();
  check_device_pointer ();
  check_dependent_regions ();
}
