/* Tests of libgcnsolve.  Usage: test-solver API SEED ROUNDS CASE...
   Each solve is checked with a residual computed here, and must say that it ran through API.  */
#include "check.h"
#include "solver/io/problems.h"
#include "testsuite/solver/systems.h"

#include <fenv.h>
#include <math.h>
#include <openacc.h>
#include <string.h>

static enum gcnsolve_api api;
static int rounds;

static const struct form plain_blocks = { .format = GCNSOLVE_BSR_ROW_MAJOR };

static void
check_solution (const struct sparse *a, const double *b, const double *x, const struct gcnsolve_result *result)
{
  if (result->status != GCNSOLVE_OK)
    fprintf (stderr, "%d rows of %d, %s + %s, %s: %s\n", a->rows, a->block_size, gcnsolve_method_names[result->method],
             gcnsolve_preconditioner_names[result->preconditioner], gcnsolve_precision_names[result->precision],
             result->message);
  CHECK (result->status == GCNSOLVE_OK && result->api == api && !result->message[0]);
  const double residual = relative_residual (a, b, x);
  CHECK (residual <= 1e-8 && fabs (residual - result->residual) < 1e-11);
}

static struct gcnsolve_result
solve_for (const struct sparse *a, const struct gcnsolve_matrix *matrix, const double *b,
           struct gcnsolve_options options)
{
  double *x = random_vector (a);
  struct gcnsolve_result result;
  options.api = api;
  gcnsolve_solve (matrix, b, x, &options, &result);
  check_solution (a, b, x, &result);
  free (x);
  return result;
}

static struct gcnsolve_result
solve_in_form (const struct sparse *a, struct form form, struct gcnsolve_options options)
{
  struct gcnsolve_matrix matrix = write_down (a, form);
  double *b = random_vector (a);
  const struct gcnsolve_result result = solve_for (a, &matrix, b, options);
  free (b);
  free_written (&matrix);
  return result;
}

/* The way a matrix is written down changes nothing.  */
static void
test_forms (void)
{
  for (int round = 0; round < rounds; round++)
    {
      const bool is_symmetric = random_below (2);
      struct sparse a = random_matrix (1 + (int32_t)random_below (round % 3 ? 200 : 5), 1 + round % 8, is_symmetric);
      const struct gcnsolve_result result = solve_in_form (&a, random_form (), (struct gcnsolve_options){ 0 });
      CHECK (result.attempts == 1 && result.block_size == a.block_size);
      CHECK (!is_symmetric || result.method == GCNSOLVE_CG);
      sparse_free (&a);
    }
}

static void
test_detection (void)
{
  for (int32_t block_size = 1; block_size <= 8; block_size++)
    {
      struct sparse a = random_matrix (120, block_size, false);
      struct gcnsolve_matrix matrix = write_down (&a, (struct form){ .drops_zeros = random_below (2) });
      double *b = random_vector (&a);
      matrix.block_size = 0;
      CHECK (solve_for (&a, &matrix, b, (struct gcnsolve_options){ 0 }).block_size == block_size);
      free (b);
      free_written (&matrix);
      sparse_free (&a);
    }
}

/* Every method with every preconditioner, in both precisions.  */
static void
test_methods (void)
{
  struct sparse grid, flow;
  CHECK (generate_poisson (6, &grid) && generate_euler (4, 5, &flow));
  for (int method = GCNSOLVE_CG; method <= GCNSOLVE_JACOBI; method++)
    for (int preconditioner = GCNSOLVE_BLOCK_JACOBI; preconditioner <= GCNSOLVE_MULTIGRID; preconditioner++)
      for (int precision = GCNSOLVE_SINGLE; precision <= GCNSOLVE_DOUBLE; precision++)
        {
          const struct gcnsolve_options options
              = { .method = method, .preconditioner = preconditioner, .precision = precision, .restart = 7 };
          const struct gcnsolve_result result
              = solve_in_form (method == GCNSOLVE_CG ? &grid : &flow, plain_blocks, options);
          CHECK ((int)result.method == method && (int)result.preconditioner == preconditioner
                 && (int)result.precision == precision && result.attempts == 1);
        }
  CHECK (solve_in_form (&flow, plain_blocks, (struct gcnsolve_options){ .method = GCNSOLVE_DIRECT }).iterations == 1);
  sparse_free (&grid);
  sparse_free (&flow);
}

static void
test_random_methods (void)
{
  for (int round = 0; round < rounds; round++)
    {
      const struct gcnsolve_options options = { .method = GCNSOLVE_CG + random_below (6),
                                                .preconditioner = random_below (6),
                                                .precision = random_below (3) };
      struct sparse a = random_matrix (1 + (int32_t)random_below (400), 1 + (int32_t)random_below (8),
                                       options.method == GCNSOLVE_CG);
      solve_in_form (&a, random_form (), options);
      sparse_free (&a);
    }
}

/* A preconditioner with a wrong term still converges, so pin what each is worth.  */
static void
test_strength (void)
{
  struct sparse flow, grid;
  CHECK (generate_euler (8, 50, &flow) && generate_poisson (24, &grid));
  struct gcnsolve_options options = { .method = GCNSOLVE_GMRES, .precision = GCNSOLVE_DOUBLE };
  int32_t iterations[GCNSOLVE_MULTIGRID + 1];
  for (options.preconditioner = GCNSOLVE_BLOCK_JACOBI; options.preconditioner <= GCNSOLVE_MULTIGRID;
       options.preconditioner++)
    iterations[options.preconditioner] = solve_in_form (&flow, plain_blocks, options).iterations;
  CHECK (iterations[GCNSOLVE_GAUSS_SEIDEL] < iterations[GCNSOLVE_BLOCK_JACOBI] / 2);
  CHECK (iterations[GCNSOLVE_DILU] < iterations[GCNSOLVE_GAUSS_SEIDEL] && iterations[GCNSOLVE_DILU] <= 17);
  CHECK (abs (iterations[GCNSOLVE_ILU0] - iterations[GCNSOLVE_DILU]) <= 2); /* The mesh has no triangles.  */
  CHECK (iterations[GCNSOLVE_MULTIGRID] < iterations[GCNSOLVE_GAUSS_SEIDEL]);
  CHECK (solve_in_form (&grid, plain_blocks, (struct gcnsolve_options){ 0 }).iterations <= 16);
  sparse_free (&flow);
  sparse_free (&grid);
}

/* With a full pattern, ILU(0) is LU.  */
static void
test_complete_factorisation (void)
{
  enum
  {
    N = 9,
    B = 3
  };
  int64_t offsets[N + 1] = { 0 };
  int32_t columns[N * N];
  double values[N * N][B * B];
  for (int k = 0; k < N * N; k++)
    {
      offsets[k / N + 1] = k + 1;
      columns[k] = k % N;
      for (int e = 0; e < B * B; e++)
        values[k][e] = random_value () + (k % (N + 1) == 0 && e % (B + 1) == 0 ? 4 : 0);
    }
  const struct sparse a = { N, N, B, 0, offsets, columns, values[0] };
  const struct gcnsolve_options options = { .method = GCNSOLVE_JACOBI, .preconditioner = GCNSOLVE_ILU0 };
  CHECK (solve_in_form (&a, (struct form){ GCNSOLVE_BSR_COLUMN_MAJOR, .is_shuffled = true }, options).iterations == 1);
}

/* A first row and column that are full, as a global constraint makes them, are too long to be eliminated with.  */
static void
test_full_row (void)
{
  enum
  {
    N = 20000
  };
  static int64_t offsets[N + 1];
  static int32_t columns[3 * N];
  static double values[3 * N];
  for (int32_t i = 0, count = 0; i < N; offsets[++i] = count)
    for (int32_t j = 0; j < N; j += i ? (j ? N : i) : 1)
      {
        columns[count] = j;
        values[count++] = i == j ? 2 : random_value () / 1000;
      }
  const struct sparse a = { N, N, 1, 0, offsets, columns, values };
  solve_in_form (&a, plain_blocks, (struct gcnsolve_options){ 0 });
  for (int preconditioner = GCNSOLVE_DILU; preconditioner <= GCNSOLVE_ILU0; preconditioner++)
    solve_in_form (&a, plain_blocks,
                   (struct gcnsolve_options){ .preconditioner = preconditioner, .precision = GCNSOLVE_SINGLE });
}

static void
test_updates (void)
{
  for (int round = 0; round < rounds; round++)
    {
      struct sparse a = random_matrix (300, 1 + (int32_t)random_below (3), round % 2);
      const struct form form = random_form ();
      struct gcnsolve_matrix first = write_down (&a, form);
      double *b = random_vector (&a), *x = random_vector (&a);
      const struct gcnsolve_options options = { api, round % 5 == 4 ? GCNSOLVE_DIRECT : 0, .use_guess = true };
      struct gcnsolve *handle;
      struct gcnsolve_result result;
      CHECK (gcnsolve_create (&handle, &first, &options, NULL) == GCNSOLVE_OK);
      gcnsolve_apply (handle, b, x, &result);
      check_solution (&a, b, x, &result);
      CHECK (gcnsolve_apply (handle, b, x, &result) == GCNSOLVE_OK && result.iterations == 0);

      for (int64_t e = 0; e < a.offsets[a.rows] * a.block_size * a.block_size; e++)
        a.values[e] *= a.values[e] < 0 ? -70 : -100;
      struct gcnsolve_matrix second = write_down (&a, form);
      CHECK (gcnsolve_update (handle, second.values, NULL) == GCNSOLVE_OK);
      gcnsolve_apply (handle, b, x, &result);
      check_solution (&a, b, x, &result);
      CHECK (result.attempts == 1 && result.iterations < 25);

      CHECK (gcnsolve_set_tolerance (handle, 1e-13, 0, NULL) == GCNSOLVE_OK);
      CHECK (gcnsolve_apply (handle, b, x, NULL) == GCNSOLVE_OK && relative_residual (&a, b, x) < 1.1e-13);

      /* A tolerance below rounding level does not set off the other methods.  */
      CHECK (gcnsolve_set_tolerance (handle, 1e-20, 0, NULL) == GCNSOLVE_OK);
      CHECK (gcnsolve_apply (handle, b, x, &result) == GCNSOLVE_NOT_CONVERGED && result.attempts == 1);
      CHECK (strstr (result.message, "too tight") && relative_residual (&a, b, x) < 1e-14);
      gcnsolve_destroy (handle);
      free (b);
      free (x);
      free_written (&first);
      free_written (&second);
      sparse_free (&a);
    }
}

static void *
on_device (const void *data, size_t size)
{
  void *copy = acc_malloc (size);
  CHECK (copy);
  acc_memcpy_to_device (copy, (void *)data, size);
  return copy;
}

static void
test_device_pointers (void)
{
  for (int round = 0; round < 4; round++)
    {
      struct sparse a = random_matrix (150, 2, round == 1);
      struct form form = random_form ();
      form.is_wide = true;
      struct gcnsolve_matrix host = write_down (&a, form), matrix = host;
      const size_t entries = (size_t)entry_count (&host), size = sizeof (double) * 300;
      double *b = random_vector (&a), *x = random_vector (&a);
      void *copies[] = { on_device (host.offsets64, 8 * ((size_t)host.rows + 1)), on_device (host.columns, 4 * entries),
                         on_device (host.values, entries * (form.format == GCNSOLVE_CSR ? 8 : 32)), on_device (b, size),
                         on_device (x, size) };
      if ((matrix.pattern_on_device = round != 2))
        {
          matrix.offsets64 = copies[0];
          matrix.columns = copies[1];
        }
      matrix.values = copies[2];
      matrix.values_on_device = true;
      const struct gcnsolve_options options = { api, round == 3 ? GCNSOLVE_DIRECT : 0, .vectors_on_device = true };
      struct gcnsolve_result result;
      gcnsolve_solve (&matrix, copies[3], copies[4], &options, &result);
      acc_memcpy_from_device (x, copies[4], size);
      check_solution (&a, b, x, &result);
      for (size_t i = 0; i < sizeof copies / sizeof *copies; i++)
        acc_free (copies[i]);
      free (b);
      free (x);
      free_written (&host);
      sparse_free (&a);
    }
}

/* Units far outside a float's range, either sign, and a pressure equation, which is singular but has solutions.  */
static void
test_awkward_systems (void)
{
  static const double scales[][2] = { { -1, 1 }, { 1e30, 1e-30 }, { 1e-60, 1 }, { 1e100, 1e200 }, { 1e-100, 1e-200 } };
  struct sparse a;
  for (size_t i = 0; i < 2 * sizeof scales / sizeof *scales; i++)
    {
      CHECK (i % 2 ? generate_euler (4, 50, &a) : generate_poisson (7, &a));
      double *b = random_vector (&a);
      for (int64_t e = 0; e < a.offsets[a.rows] * a.block_size * a.block_size; e++)
        a.values[e] *= scales[i / 2][0];
      for (int32_t r = 0; r < a.rows * a.block_size; r++)
        b[r] *= scales[i / 2][1];
      struct gcnsolve_matrix matrix = write_down (&a, plain_blocks);
      CHECK (solve_for (&a, &matrix, b, (struct gcnsolve_options){ 0 }).method != GCNSOLVE_DIRECT);
      free (b);
      free_written (&matrix);
      sparse_free (&a);
    }

  CHECK (generate_poisson (16, &a));
  for (int32_t i = 0; i < a.rows; i++)
    for (int64_t k = a.offsets[i]; k < a.offsets[i + 1]; k++)
      a.values[k] = a.indices[k] == i ? (double)(a.offsets[i + 1] - a.offsets[i] - 1) : -1;
  double *pressure = random_vector (&a), *b = random_vector (&a);
  sparse_multiply (&a, pressure, b);
  struct gcnsolve_matrix matrix = write_down (&a, plain_blocks);
  CHECK (solve_for (&a, &matrix, b, (struct gcnsolve_options){ 0 }).iterations < 25);
  free (pressure);
  free (b);
  free_written (&matrix);
  sparse_free (&a);
}

struct tiny
{
  int32_t offsets[4], columns[5];
  double values[5], b[3];
};

static void
expect (struct tiny system, struct gcnsolve_options options, enum gcnsolve_status status, const char *words)
{
  const struct gcnsolve_matrix matrix
      = { .rows = 3, .index_base = 1, .offsets = system.offsets, .columns = system.columns, .values = system.values };
  double x[3];
  struct gcnsolve_result result;
  options.api = api;
  const bool is_right
      = gcnsolve_solve (&matrix, system.b, x, &options, &result) == status && strstr (result.message, words);
  if (!is_right)
    fprintf (stderr, "expected \"%s\", but got status %d, \"%s\"\n", words, result.status, result.message);
  CHECK (is_right && result.status == status);
}

/* The good system, with one thing changed.  */
#define EXPECT_WITH(change, status, words)                                                                             \
  do                                                                                                                   \
    {                                                                                                                  \
      struct tiny s = { { 1, 3, 5, 6 }, { 1, 2, 1, 2, 3 }, { 2, 1, 1, 2, 1 }, { 1, 2, 3 } };                           \
      struct gcnsolve_options options = { 0 };                                                                         \
      change;                                                                                                          \
      expect (s, options, status, words);                                                                              \
    }                                                                                                                  \
  while (0)

static void
test_refusals (void)
{
  /* A program that traps on NaN must get a status too.  */
  feenableexcept (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  EXPECT_WITH (s.b[0] = s.b[1] = s.b[2] = 0, GCNSOLVE_OK, "");
  EXPECT_WITH (s.values[0] = s.values[3] = 0, GCNSOLVE_OK, "");
  EXPECT_WITH (s.offsets[0] = 0, GCNSOLVE_BAD_INPUT, "index base is 1");
  EXPECT_WITH (s.offsets[2] = 2, GCNSOLVE_BAD_INPUT, "offsets of row 2");
  EXPECT_WITH (s.offsets[2] = 3, GCNSOLVE_SINGULAR, "row 2 has no entries");
  EXPECT_WITH (s.columns[3] = 4, GCNSOLVE_BAD_INPUT, "row 2 names column 4");
  EXPECT_WITH (s.columns[0] = INT32_MIN, GCNSOLVE_BAD_INPUT, "row 1 names column -2147483648");
  EXPECT_WITH (s.values[2] = NAN, GCNSOLVE_BAD_INPUT, "NaN in row 2, column 1");
  EXPECT_WITH ((s.values[4] = INFINITY, s.b[0] = s.b[1] = s.b[2] = 0), GCNSOLVE_BAD_INPUT,
               "infinity in row 3, column 3");
  EXPECT_WITH (s.values[4] = INFINITY, GCNSOLVE_BAD_INPUT, "infinity in row 3, column 3");
  EXPECT_WITH (s.b[2] = NAN, GCNSOLVE_BAD_INPUT, "right-hand side holds NaN in row 3");
  EXPECT_WITH (s.values[4] = 0, GCNSOLVE_SINGULAR, "row 3 is all zeros");
  EXPECT_WITH (s.values[0] = s.values[3] = 1, GCNSOLVE_SINGULAR, "depends on the others");
  EXPECT_WITH ((s.values[0] = 0, options.method = GCNSOLVE_JACOBI), GCNSOLVE_NOT_CONVERGED, "diagonal block at row 1");
  EXPECT_WITH ((s.values[1] = 9, options.method = GCNSOLVE_JACOBI), GCNSOLVE_NOT_CONVERGED, "no more progress");
  EXPECT_WITH ((options.max_iterations = 2, options.method = GCNSOLVE_JACOBI), GCNSOLVE_NOT_CONVERGED, "limit");
  EXPECT_WITH (options.rtol = -1, GCNSOLVE_BAD_INPUT, "rtol");
  EXPECT_WITH (options.restart = 31, GCNSOLVE_BAD_INPUT, "restart");
  CHECK (gcnsolve_solve (NULL, NULL, NULL, &(struct gcnsolve_options){ .api = api }, NULL) == GCNSOLVE_BAD_INPUT);
  CHECK (gcnsolve_apply (NULL, NULL, NULL, NULL) == GCNSOLVE_BAD_INPUT);
  CHECK (fedisableexcept (FE_ALL_EXCEPT) == (FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW));
}

/* A handle outlives bad values.  */
static void
test_recovery (void)
{
  for (int is_symmetric = 0; is_symmetric < 2; is_symmetric++)
    {
      struct sparse a = random_matrix (300, 2, is_symmetric);
      const struct gcnsolve_matrix matrix
          = { GCNSOLVE_BSR_ROW_MAJOR, a.rows, 2, .offsets64 = a.offsets, .columns = a.indices, .values = a.values };
      double *b = random_vector (&a), *x = random_vector (&a);
      const double good = a.values[100];
      struct gcnsolve *handle;
      struct gcnsolve_result result;
      CHECK (gcnsolve_create (&handle, &matrix, &(struct gcnsolve_options){ .api = api }, NULL) == GCNSOLVE_OK);
      for (int step = 0; step < 3; step++)
        {
          a.values[100] = step == 1 ? NAN : good;
          CHECK (gcnsolve_update (handle, a.values, NULL) == GCNSOLVE_OK);
          CHECK (gcnsolve_apply (handle, b, x, &result) == (step == 1 ? GCNSOLVE_BAD_INPUT : GCNSOLVE_OK));
        }
      check_solution (&a, b, x, &result);
      CHECK (result.precision == GCNSOLVE_SINGLE && result.attempts == 1);
      gcnsolve_destroy (handle);
      free (b);
      free (x);
      sparse_free (&a);
    }
}

/* Norms that an independent implementation of the problem gave.  */
static void
test_euler_problem (void)
{
  struct sparse a;
  CHECK (generate_euler (40, 50, &a) && a.offsets[a.rows] * 25 == 10960000);
  double *ones = random_vector (&a), *sums = random_vector (&a);
  long double frobenius = 0, norm = 0;
  for (int32_t r = 0; r < 5 * a.rows; r++)
    ones[r] = 1;
  sparse_multiply (&a, ones, sums);
  for (int64_t e = 0; e < a.offsets[a.rows] * 25; e++)
    frobenius += a.values[e] * a.values[e];
  for (int32_t r = 0; r < 5 * a.rows; r++)
    norm += sums[r] * sums[r];
  CHECK (fabsl (sqrtl (frobenius) - 1579.4676998) < 1e-7 && fabsl (sqrtl (norm) - 168.69065220) < 1e-8);
  free (ones);
  free (sums);
  sparse_free (&a);
}

static const struct
{
  const char *name;
  void (*run) (void);
} cases[] = {
  { "forms", test_forms },
  { "detection", test_detection },
  { "methods", test_methods },
  { "random-methods", test_random_methods },
  { "strength", test_strength },
  { "complete-factorisation", test_complete_factorisation },
  { "full-row", test_full_row },
  { "updates", test_updates },
  { "device-pointers", test_device_pointers },
  { "awkward-systems", test_awkward_systems },
  { "refusals", test_refusals },
  { "recovery", test_recovery },
  { "euler-problem", test_euler_problem },
};

int
main (int argc, char **argv)
{
  CHECK (argc > 4);
  while (strcmp (argv[1], gcnsolve_api_names[api]) != 0)
    CHECK (gcnsolve_api_names[++api]);
  rounds = (int)strtol (argv[3], NULL, 10);
  for (int i = 4; i < argc; i++)
    {
      size_t c = 0;
      while (strcmp (argv[i], cases[c].name) != 0)
        CHECK (++c < sizeof cases / sizeof *cases);
      srand48 (strtol (argv[2], NULL, 10));
      cases[c].run ();
      printf ("PASS: %s\n", argv[i]);
      fflush (stdout);
    }
  return 0;
}
