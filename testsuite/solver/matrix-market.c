/* With a file, print its entries as the reader sees them.  Without, test the reader against strtod and printf.  */
#include "solver/io/matrix-market.h"

#include "check.h"
#include "solver/io/decimal.h"

#include <math.h>
#include <string.h>

static int
print_entries (const char *path)
{
  struct sparse a;
  struct gcn_error err;
  if (!mtx_read_file (path, MTX_ANY_SHAPE, &a, &err))
    {
      fprintf (stderr, "%s\n", err.message);
      return 2;
    }
  printf ("%d %d\n", a.rows, a.columns);
  for (int32_t i = 0; i < a.rows; i++)
    for (int64_t k = a.offsets[i]; k < a.offsets[i + 1]; k++)
      printf ("%d %d %.17g\n", i + 1, a.indices[k] + 1, a.values[k]);
  sparse_free (&a);
  return 0;
}

static void
check_decimal (const char *text)
{
  double value = NAN;
  const double expected = strtod (text, NULL);
  CHECK (scan_decimal (text, &value) == text + strlen (text));
  CHECK (value == expected && signbit (value) == signbit (expected));
}

/* Half of the numbers lie next to the middle of two doubles, where a quick conversion would round wrongly.  */
static void
test_decimals (void)
{
  static const char *const edges[] = { "0",
                                       "-0.0",
                                       ".5",
                                       "5.",
                                       "+1e+0",
                                       "9007199254740993",
                                       "18446744073709551617",
                                       "1e23",
                                       "4.9e-324",
                                       "1.7976931348623157e308",
                                       "0.00000000000000000000000123",
                                       "1e-99999999" };
  for (size_t i = 0; i < sizeof edges / sizeof *edges; i++)
    check_decimal (edges[i]);
  for (int i = 0; i < 300000; i++)
    {
      char text[400];
      const double number = ldexp (drand48 () - 0.5 + 0x1p-48 * drand48 (), (int)(lrand48 () % 500) - 250);
      const long double middle = ((long double)number + nextafter (number, INFINITY)) / 2;
      snprintf (text, sizeof text, i % 8 ? "%.*Le" : "%.*Lf", (int)(lrand48 () % 22), i % 2 ? middle : number);
      check_decimal (text);
    }
  puts ("PASS: decimals");
}

static ptrdiff_t
read_in_pieces (void *stream, char *buffer, size_t size, const char **problem)
{
  (void)problem;
  return (ptrdiff_t)fread (buffer, 1, 1 + (size_t)lrand48 () % size, stream);
}

/* Lines and their ends straddle the reader's buffer, and the count of lines must survive that.  */
static void
test_long_file (const char *line_end)
{
  enum
  {
    N = 200000
  };
  FILE *file = tmpfile ();
  CHECK (file);
  fprintf (file, "%%%%MatrixMarket matrix coordinate real general%s%d %d %d%s", line_end, N, N, N, line_end);
  for (int i = N; i > 0; i--)
    fprintf (file, "%d %d %.17g%s", i, N + 1 - i, 1.0 / i, line_end);
  const struct mtx_source source = { "long", read_in_pieces, file, 0 };
  struct sparse a;
  struct gcn_error err;
  CHECK (fseek (file, 0, SEEK_SET) == 0 && mtx_read (&source, MTX_SYSTEM, &a, &err));
  for (int i = 0; i < N; i++)
    CHECK (a.offsets[i + 1] == i + 1 && a.indices[i] == N - 1 - i && a.values[i] == 1.0 / (i + 1));
  sparse_free (&a);
  fputs ("1 1 1", file);
  CHECK (fseek (file, 0, SEEK_SET) == 0 && !mtx_read (&source, MTX_SYSTEM, &a, &err));
  CHECK (strstr (err.message, "long:200003: there are more entries"));
  fclose (file);
}

int
main (int argc, char **argv)
{
  if (argc > 1)
    return print_entries (argv[1]);
  test_decimals ();
  test_long_file ("\n");
  test_long_file ("\r\n");
  test_long_file ("\r");
  puts ("PASS: long files");
  return 0;
}
