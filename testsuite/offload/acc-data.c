/* Data stays on the device between regions, and work on async queues keeps the order that waits give it.  */
/* { dg-do run } */
/* { dg-options "-O2 -fopenacc" } */
#include "check.h"
#include <openacc.h>

enum
{
  N = 70000
};

int
main (void)
{
  static int a[N], b[N], c[N];
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma acc data create(a, b, c)
  {
#pragma acc update device(a) async(1)
#pragma acc parallel loop async(2) wait(1)
    for (int i = 0; i < N; i++)
      b[i] = 2 * a[i];
#pragma acc parallel loop async(1)
    for (int i = 0; i < N; i++)
      c[i] = a[N - 1 - i];
#pragma acc parallel loop async(3) wait(1, 2)
    for (int i = 0; i < N; i++)
      c[i] += b[i];
#pragma acc update self(c) async(3)
#pragma acc wait(3)
    CHECK (acc_async_test_all () && acc_deviceptr (b) != b && b[5] == 0);
    acc_memcpy_from_device (b, acc_deviceptr (&b[5]), sizeof *b);
  }
  CHECK (b[0] == 10 && !acc_is_present (b, sizeof b));
  for (int i = 0; i < N; i++)
    CHECK (c[i] == N - 1 + i);
}
