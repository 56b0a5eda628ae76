/* The frame of the random loops of nests.exp.  Prints a checksum for each.  */
#include <inttypes.h>
#include <stdio.h>

enum
{
  INPUTS = 1024,
  ROW = 4,
  ROWS = 1500
};

#ifdef LOOPS
#include LOOPS
#else
extern void (*const loops[1]) (int32_t rows, const uint32_t *x, const uint32_t *y, uint64_t *out);
#endif

int
main (void)
{
  static uint32_t in[INPUTS], other[INPUTS];
  static uint64_t out[ROWS * ROW];
  for (uint32_t i = 0; i < INPUTS; i++)
    {
      in[i] = (i + 1) * 2654435761U >> i % 13;
      other[i] = in[i] * in[i] >> 7;
    }
  for (size_t loop = 0; loop < sizeof loops / sizeof *loops; loop++)
    {
      /* The later runs find their windows on the wrong array.  */
      uint64_t sum = 0;
      for (int32_t run = 0; run < 3; run++)
        {
          loops[loop](ROWS - 100 * run - 3, run % 2 ? in : other, run % 2 ? other : in, out);
          for (size_t i = 0; i < sizeof out / sizeof *out; i++)
            sum = sum * 31 + out[i];
        }
      printf ("%zu %" PRIx64 "\n", loop, sum);
    }
  return 0;
}
