/* Like most tests of a user's project, this would pass on the host too.  */
int
main (void)
{
  int sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 1; i <= 100; i++)
    sum += i;
  return sum != 5050;
}
