/* gcn-solve - Solve a sparse linear system from the command line.  */
#include "tools/gcn-solve.h"

#include <err.h>
#include <omp.h>
#include <unistd.h>

struct progress
{
  struct history *history; /* NULL unless there is to be a plot.  */
  bool is_shown;
  double next_time;
};

static void
note_progress (void *data, int32_t iteration, double residual, bool is_recomputed)
{
  struct progress *progress = data;
  struct history *history = progress->history;
  if (history)
    {
      if (history->count == history->capacity)
        history->points
            = reallocarray (history->points, history->capacity = 2 * history->capacity + 256, sizeof *history->points);
      if (!history->points)
        err (EXIT_BAD_INPUT, "cannot keep the history");
      history->points[history->count++] = (struct point){ iteration, is_recomputed, residual };
    }
  if (progress->is_shown && omp_get_wtime () >= progress->next_time)
    {
      fprintf (stderr, "\riteration %d, residual %.2e\033[K", iteration, residual);
      progress->next_time = omp_get_wtime () + 0.1;
    }
}

static struct gcnsolve_matrix
describe (const struct sparse *matrix, int32_t block_size, int32_t base)
{
  const int32_t hint = matrix->block_size_hint;
  if (matrix->block_size > 1 && block_size && block_size != matrix->block_size)
    errx (EXIT_BAD_INPUT, "--block-size is %d, but this problem is made of blocks of %d", block_size,
          matrix->block_size);
  if (!block_size && hint >= 1 && hint <= 8 && matrix->rows % hint == 0)
    block_size = hint;
  return (struct gcnsolve_matrix){ .format = matrix->block_size > 1 ? GCNSOLVE_BSR_ROW_MAJOR : GCNSOLVE_CSR,
                                   .rows = matrix->rows,
                                   .block_size = matrix->block_size > 1 ? matrix->block_size : block_size,
                                   .index_base = base,
                                   .offsets64 = matrix->offsets,
                                   .columns = matrix->indices,
                                   .values = matrix->values };
}

static void
shift_indices (struct sparse *matrix, int32_t shift)
{
  const int64_t count = matrix->offsets[matrix->rows] - matrix->offsets[0];
  for (int64_t k = 0; k < count; k++)
    matrix->indices[k] += shift;
  for (int32_t i = 0; i <= matrix->rows; i++)
    matrix->offsets[i] += shift;
}

static void
solve (const struct request *request, struct sparse *matrix, const double *b, double *x, struct report *report)
{
  struct progress progress = { request->plot ? &report->history : NULL, !request->quiet && isatty (STDERR_FILENO), 0 };
  struct gcnsolve_options options = request->options;
  options.monitor = note_progress;
  options.monitor_data = &progress;
  /* Files number rows from 1, and so must the library's messages.  */
  const int32_t base = !is_generated (request->matrix);
  const struct gcnsolve_matrix described = describe (matrix, request->block_size, base);
  shift_indices (matrix, base);
  gcnsolve_solve (&described, b, x, &options, &report->result);
  shift_indices (matrix, -base);
  if (progress.next_time > 0)
    fputs ("\r\033[K", stderr);
}

int
main (int argc, char **argv)
{
  const struct request request = parse_request (argc, argv);
  if (request.output)
    check_output (request.output, &request);
  if (request.plot)
    check_output (request.plot, &request);

  const double start = omp_get_wtime ();
  struct sparse matrix = load_matrix (request.matrix);
  const double read_seconds = omp_get_wtime () - start;
  double *b = load_rhs (request.rhs, &matrix), *x = new_vector (&matrix);
  struct report report = { .request = &request, .matrix = &matrix, .x = x, .read_seconds = read_seconds };
  solve (&request, &matrix, b, x, &report);

  const enum gcnsolve_status status = report.result.status;
  if (status != GCNSOLVE_OK && status != GCNSOLVE_NOT_CONVERGED)
    errx (EXIT_BAD_INPUT, "%s: %s", request.matrix, report.result.message);
  if (request.output && status == GCNSOLVE_OK)
    write_file (request.output, write_solution, &report);
  if (request.plot)
    write_file (request.plot, write_plot, &report);
  (request.json ? write_json : write_text) (stdout, &report);
  if (fflush (stdout) != 0 || ferror (stdout))
    err (EXIT_BAD_INPUT, "cannot write to standard output");
  if (status != GCNSOLVE_OK)
    warnx ("%s%s", report.result.message, request.output ? "; no solution was written" : "");
  free (report.history.points);
  free (x);
  free (b);
  sparse_free (&matrix);
  return status == GCNSOLVE_OK ? EXIT_SUCCESS : EXIT_NOT_CONVERGED;
}
