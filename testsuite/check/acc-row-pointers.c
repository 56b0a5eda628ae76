/* An array of pointers to rows is copied without the rows.  */
#include "bug.h"

int
main (void)
{
  double *rows[2] = { ramp (N), ramp (N) }, sum = 0;
#pragma acc enter data copyin(rows)
  for (int i = 0; i < PICK (0, 2); i++)
    {
      acc_copyin (rows[i], N * sizeof (double));
      acc_attach ((void **)&rows[i]);
    }
#pragma acc parallel loop present(rows) reduction(+ : sum)
  for (int i = 0; i < 2; i++)
    sum += rows[i][3]; /* host-pointer: rows */
  for (int i = 0; i < 2; i++)
    acc_delete (rows[i], N * sizeof (double));
#pragma acc exit data delete (rows)
  return sum != 6;
}
