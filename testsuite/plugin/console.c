/* Device output arrives whole and in order: writes of every length, more than the ring holds, and from queues.  */
/* { dg-do run } */
/* { dg-timeout 60 } */
/* { dg-options "-O2 -fopenacc" } */
/* { dg-skip-variants "stock" "GCC's plugin hangs after a write of 255 bytes" } */
#include "scenario.h"

#include <unistd.h>

#define LONGEST 300000

#pragma acc routine(write) seq

static char text[LONGEST];
static FILE *capture;

static void
emit (int length, int count, int queue)
{
#pragma acc serial present(text) async(queue)
  for (int i = 0; i < count * ON_DEVICE; i++)
    write (STDOUT_FILENO, text + i % 26, (size_t)length);
}

static void
expect (int length, int count)
{
  static char found[LONGEST];
  for (int i = 0; i < count; i++)
    CHECK (fread (found, 1, (size_t)length, capture) == (size_t)length
           && memcmp (found, text + i % 26, (size_t)length) == 0);
}

int
main (void)
{
  /* The device's library claims one slot too many for 255 and 511 bytes.  */
  static const int cases[][2] = { { 1, 3000 },   { 127, 2 }, { 128, 2 }, { 129, 2 },   { 254, 2 },         { 255, 1 },
                                  { 255, 1100 }, { 256, 2 }, { 257, 2 }, { 511, 700 }, { LONGEST - 26, 1 } };
  const size_t count = sizeof cases / sizeof *cases;
  for (int i = 0; i < LONGEST; i++)
    text[i] = (char)('a' + i % 26);
  CHECK (freopen ("console.out", "w", stdout) && (capture = fopen ("console.out", "r")));

#pragma acc data copyin(text)
  for (int queue = acc_async_sync; queue <= acc_async_noval; queue++)
    {
      printf ("%.5s", text);
      for (size_t i = 0; i < count; i++)
        emit (cases[i][0], cases[i][1], queue);
      acc_wait_all ();
      expect (5, 1);
      for (size_t i = 0; i < count; i++)
        expect (cases[i][0], cases[i][1]);
    }
  CHECK (fgetc (capture) == EOF);
}
