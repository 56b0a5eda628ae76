/* A program whose image the loader's cases read.  It is never run.  */
int primes[3] = { 2, 3, 5 };
#pragma acc declare copyin(primes)

int
main (void)
{
#pragma acc parallel
  primes[0] += primes[1];
}
