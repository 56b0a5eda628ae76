/* A region with more arguments than fit beside the kernel's own gets them all.  */
/* { dg-do run } */
/* { dg-options "-O1 -fopenacc" } */
/* { dg-skip-variants "stock" "only our plugin has two places for the table" } */
#include "scenario.h"

/* clang-format off */
#define EIGHT(each, p) each (p##0) each (p##1) each (p##2) each (p##3) each (p##4) each (p##5) each (p##6) each (p##7)
#define SIXTY_FOUR(each, p) EIGHT (each, p##0) EIGHT (each, p##1) EIGHT (each, p##2) EIGHT (each, p##3) \
                            EIGHT (each, p##4) EIGHT (each, p##5) EIGHT (each, p##6) EIGHT (each, p##7)
#define ALL(each) SIXTY_FOUR (each, 00) SIXTY_FOUR (each, 01) SIXTY_FOUR (each, 02) SIXTY_FOUR (each, 03) \
                  SIXTY_FOUR (each, 04) SIXTY_FOUR (each, 05) SIXTY_FOUR (each, 06) SIXTY_FOUR (each, 07)
/* clang-format on */
#define DECLARE(octal) static int array##octal[1] = { octal };
#define ADD(octal) sum += array##octal[0]++;

ALL (DECLARE)

static int
add_all (int queue) // NOLINT(readability-function-size): a statement for each argument.
{
  int sum = 0;
#pragma acc serial copy(sum) async(queue)
  if (ON_DEVICE)
    {
      ALL (ADD)
    }
  acc_wait_all ();
  return sum;
}

int
main (void)
{
  CHECK (add_all (acc_async_sync) == 511 * 256);
  CHECK (add_all (1) == 513 * 256);
}
