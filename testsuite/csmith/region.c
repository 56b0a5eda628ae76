/* Run the csmith program in the file PROGRAM on the device, and print its checksum as the program itself would.  */
#include <assert.h>
#include <math.h>
#include <omp.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#pragma omp declare target
#ifdef PROGRAM
#define main program_main
#define printf(...) 0
#include PROGRAM
#undef main
#undef printf
#else
extern uint32_t crc32_context;
int program_main (void);
#endif
#pragma omp end declare target

int
main (void)
{
  int host = 1;
  uint32_t checksum = 0;
#pragma omp target map(from : host, checksum)
  {
    host = omp_is_initial_device ();
    program_main ();
    checksum = ~crc32_context;
  }
  printf ("host=%d checksum = %X\n", host, checksum);
}
