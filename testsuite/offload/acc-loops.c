/* Gangs, workers and vector lanes each take their own iterations, and see what the level above them computed.  */
/* { dg-do run } */
/* { dg-options "-O0 -fopenacc" } */
/* { dg-options "-O3 -fopenacc" } */
/* { dg-archs all } */
#include "check.h"
#include <openacc.h>

enum
{
  GANGS = 5,
  ROWS = 9,
  COLUMNS = 131
};

#pragma acc routine vector
__attribute__ ((noinline)) static void
fill_row (float *row, int base)
{
#pragma acc loop vector
  for (int k = 0; k < COLUMNS; k++)
    if (k % 3)
      row[k] += base + k;
}

static void
check_nest (void)
{
  static float cube[GANGS][ROWS][COLUMNS];
  int on_device[GANGS];
#pragma acc parallel loop gang num_gangs(3) num_workers(4) copy(cube) copyout(on_device)
  for (int i = 0; i < GANGS; i++)
    {
      const int plane = 10000 * i;
      on_device[i] = acc_on_device (acc_device_radeon);
#pragma acc loop worker
      for (int j = 0; j < ROWS; j++)
        fill_row (cube[i][j], plane + 1000 * j);
    }
  for (int i = 0; i < GANGS; i++)
    for (int j = 0; j < ROWS; j++)
      for (int k = 0; k < COLUMNS; k++)
        CHECK (on_device[i] && cube[i][j][k] == (k % 3 ? 10000 * i + 1000 * j + k : 0));
}

static void
check_gang_private_array (void)
{
  int reversed[GANGS][64];
#pragma acc parallel loop gang num_workers(8) copyout(reversed)
  for (int i = 0; i < GANGS; i++)
    {
      int shared[64];
#pragma acc loop worker
      for (int j = 0; j < 64; j++)
        shared[j] = 100 * i + j;
#pragma acc loop worker
      for (int j = 0; j < 64; j++)
        reversed[i][j] = shared[63 - j];
    }
  for (int i = 0; i < GANGS; i++)
    for (int j = 0; j < 64; j++)
      CHECK (reversed[i][j] == 100 * i + 63 - j);
}

int
main (void)
{
  check_nest ();
  check_gang_private_array ();
}
