/* Correct code that looks suspicious gets no error or warning.  */
/* { dg-do run } */
/* { dg-options "-g -O0 -fopenmp" } */
/* { dg-options "-g -O3 -fopenmp" } */
/* { dg-run-options "--check" } */
/* { dg-skip-variants "stock stock-rocr rocr rocr6 gpu" "the checker needs our plugin and our runtime" } */
/* { dg-output "gcn: check: 0 errors, 0 warnings" } */
#include "check.h"

#include <omp.h>
#include <string.h>

enum
{
  N = 1000
};

struct padded
{
  char tag;
  unsigned low : 3, high : 4;
  double value;
};

static void
copy_undefined_bytes (void)
{
  static struct padded first[N], second[N];
  int on_host = 1;
#pragma omp target map(alloc : first) map(from : second, on_host)
  {
    on_host = omp_is_initial_device ();
    for (int i = 0; i < N; i++)
      {
        first[i].tag = 1;
        first[i].low = i % 8;
        first[i].value = i;
      }
    memcpy (second, first, sizeof first);
    for (int i = 0; i < N; i++)
      if (second[i].low == 7)
        second[i].value = -1;
  }
  CHECK (!on_host && second[7].value == -1);
}

/* libgomp 12 never frees this block, which earns a note.  */
static void
store_to_two_members (void)
{
  struct
  {
    int unmapped, x, y;
  } point = { 0 };
#pragma omp target map(from : point.x, point.y)
  {
    point.x = 1;
    point.y = 2;
  }
  CHECK (point.x + point.y == 3);
}

static void
synchronise (void)
{
  int count = 0, ordered = 0, tasks = 0, flag = 0;
#pragma omp target teams num_teams(3) map(count, flag)
#pragma omp parallel
  {
    flag = 1;
#pragma omp critical
    count++;
  }
#pragma omp target parallel map(ordered, tasks)
  {
#pragma omp for ordered schedule(dynamic)
    for (int i = 0; i < 50; i++)
#pragma omp ordered
      ordered += i;
#pragma omp single
    for (int i = 0; i < 20; i++)
#pragma omp task depend(inout : tasks) shared(tasks)
      tasks++;
  }
  CHECK (flag && count >= 3 && ordered == 1225 && tasks == 20);
}

int
main (void)
{
  copy_undefined_bytes ();
  store_to_two_members ();
  synchronise ();
}
