/* Reductions and atomic updates lose no contribution, across lanes, workers and gangs.  */
/* { dg-do run } */
/* { dg-options "-O0 -fopenacc" } */
/* { dg-options "-O3 -fopenacc" } */
/* { dg-archs all } */
#include "check.h"
#include <openacc.h>

enum
{
  N = 4099
};

int
main (void)
{
  static int values[N];
  for (int i = 0; i < N; i++)
    values[i] = i * 1237 % N;

  double sum = 0;
  int least = N, greatest = 0, on_device = 0;
  unsigned long bits = 0;
#pragma acc parallel loop gang worker vector num_gangs(3) num_workers(4) copyin(values) reduction(+ : sum, on_device)  \
    reduction(min : least) reduction(max : greatest) reduction(| : bits)
  for (int i = 0; i < N; i++)
    {
      sum += values[i];
      on_device += acc_on_device (acc_device_radeon);
      least = values[i] < least ? values[i] : least;
      greatest = values[i] > greatest ? values[i] : greatest;
      bits |= (unsigned long)values[i] << 28;
    }
  CHECK (on_device == N && sum == 0.5 * N * (N - 1));
  CHECK (least == 0 && greatest == N - 1 && bits == 0x1ffful << 28);

  int histogram[4] = { 0 }, tickets = 0;
  static char taken[N];
#pragma acc parallel loop num_gangs(7) copyin(values) copy(histogram, tickets, taken)
  for (int i = 0; i < N; i++)
    {
      int ticket;
#pragma acc atomic update
      histogram[values[i] % 4]++;
#pragma acc atomic capture
      ticket = tickets++;
      taken[ticket] = 1;
    }
  CHECK (histogram[0] == 1025 && histogram[2] == 1025 && histogram[3] == 1024);
  for (int i = 0; i < N; i++)
    CHECK (taken[i]);
}
