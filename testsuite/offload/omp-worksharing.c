/* Teams, threads and lanes share out loops and synchronise.  */
/* { dg-do run } */
/* { dg-options "-O3 -fopenmp" } */
/* { dg-archs all } */
#include "check.h"
#include <omp.h>

enum
{
  N = 10000
};

/* Lengths around the width of a wavefront write their last element and nothing beyond it.  */
static void
check_axpy (int n)
{
  static double x[N + 1], y[N + 1];
  for (int i = 0; i <= n; i++)
    x[i] = i, y[i] = -1;
#pragma omp target teams distribute parallel for simd num_teams(n < 200 ? 1 : 3) thread_limit(n < 200 ? 1 : 4)         \
    map(to : x) map(y)
  for (int i = 0; i < n; i++)
    y[i] += 2 * x[i];
  for (int i = 0; i < n; i++)
    CHECK (y[i] == 2 * i - 1);
  CHECK (y[n] == -1);
}

static void
check_reductions (void)
{
  long sum = 0;
  double greatest = 0;
  int on_host = 0;
#pragma omp target teams distribute parallel for collapse(2) num_teams(5) reduction(+ : sum, on_host)                  \
    reduction(max : greatest)
  for (int i = 0; i < 100; i++)
    for (int j = 0; j < 100; j++)
      {
        on_host += omp_is_initial_device ();
        sum += 100 * i + j;
        greatest = i * (99 - i) + j > greatest ? i * (99 - i) + j : greatest;
      }
  CHECK (on_host == 0 && sum == N * (N - 1) / 2 && greatest == 49 * 50 + 99);
}

static void
check_barriers (void)
{
  int ring[8] = { 0 }, threads = 0;
#pragma omp target parallel thread_limit(8) num_threads(8) map(ring, threads)
  {
    const int self = omp_get_thread_num ();
#pragma omp single
    threads = omp_get_num_threads ();
    for (int round = 0; round < 11; round++)
      {
        const int passed = round ? ring[(self + 1) % 8] : self;
#pragma omp barrier
        ring[self] = passed;
#pragma omp barrier
      }
  }
  CHECK (threads == 8);
  for (int i = 0; i < 8; i++)
    CHECK (ring[i] == (i + 10) % 8);
}

static void
check_exclusion (void)
{
  int guarded = 0;
  double atomic = 0;
#pragma omp target teams distribute parallel for schedule(dynamic, 3) num_teams(4) map(guarded, atomic)
  for (int i = 0; i < 500; i++)
    {
#pragma omp critical
      guarded += i;
#pragma omp atomic
      atomic += 0.5;
    }
  CHECK (guarded == 500 * 499 / 2 && atomic == 250);
}

static void
check_tasks (void)
{
  int chain = 1;
#pragma omp target parallel num_threads(4) map(chain)
#pragma omp single
  for (int i = 0; i < 10; i++)
    {
#pragma omp task depend(inout : chain)
      chain = 2 * chain + i % 2;
    }
  CHECK (chain == 0x555);
}

int
main (void)
{
  const int lengths[] = { 0, 1, 63, 64, 65, 128, 191, N };
  for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++)
    check_axpy (lengths[i]);
  check_reductions ();
  check_barriers ();
  check_exclusion ();
  check_tasks ();
}
