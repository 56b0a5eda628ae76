#include "tools/gcn-solve.h"

#include <err.h>
#include <inttypes.h>
#include <jansson.h>
#include <libgen.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

char *
printable (const char *text)
{
  json_t *valid = json_string (text);
  char *copy = strdup (text);
  if (!copy)
    err (EXIT_BAD_INPUT, NULL);
  for (char *c = copy; *c; c++)
    if ((unsigned char)*c < ' ' || ((unsigned char)*c > '~' && !valid))
      *c = '?';
  json_decref (valid);
  return copy;
}

static int64_t
entry_count (const struct sparse *matrix)
{
  return matrix->offsets[matrix->rows] * matrix->block_size * matrix->block_size;
}

void
write_text (FILE *out, const struct report *report)
{
  const struct gcnsolve_result *result = &report->result;
  static const char *const api_titles[]
      = { [GCNSOLVE_API_ACC] = ", OpenACC", [GCNSOLVE_API_OMP] = ", OpenMP", [GCNSOLVE_API_HOST] = "" };
  fprintf (out, "matrix:     %s, %" PRId64 " unknowns, %" PRId64 " entries, block size %d\n", report->request->matrix,
           unknowns_of (report->matrix), entry_count (report->matrix), result->block_size);
  fprintf (out, "device:     %s%s\n", result->device, api_titles[result->api]);
  fprintf (out, "method:     %s", result->attempts ? gcnsolve_method_names[result->method] : "none was needed");
  if (result->preconditioner)
    fprintf (out, " + %s, %s precision", gcnsolve_preconditioner_names[result->preconditioner],
             gcnsolve_precision_names[result->precision]);
  if (result->attempts > 1)
    fprintf (out, " (attempt %d)", result->attempts);
  fprintf (out, "\niterations: %d\n", result->iterations);
  fprintf (out, "residual:   %.2e, %s\n", result->residual, result->status ? "not converged" : "converged");
  fprintf (out, "seconds:    %.3f input, %.3f analysis, %.3f set-up, %.3f solve\n", report->read_seconds,
           result->analysis_seconds, result->setup_seconds, result->solve_seconds);
}

void
write_json (FILE *out, const struct report *report)
{
  const struct gcnsolve_result *result = &report->result;
  struct rusage usage;
  getrusage (RUSAGE_SELF, &usage);
  char *name = printable (report->request->matrix);
  json_t *json = json_pack (
      "{ss sI sI si ss ss ss? ss? ss? si si sb so? sf s{sf sf sf sf} sI ss}", "matrix", name, "unknowns",
      (json_int_t)unknowns_of (report->matrix), "entries", (json_int_t)entry_count (report->matrix), "block_size",
      result->block_size, "device", result->device, "api", gcnsolve_api_names[result->api], "method",
      result->method ? gcnsolve_method_names[result->method] : NULL, "preconditioner",
      result->preconditioner ? gcnsolve_preconditioner_names[result->preconditioner] : NULL, "precision",
      result->precision ? gcnsolve_precision_names[result->precision] : NULL, "attempts", result->attempts,
      "iterations", result->iterations, "converged", result->status == GCNSOLVE_OK, "residual",
      json_real (result->residual), "rtol", report->request->options.rtol, "seconds", "input", report->read_seconds,
      "analysis", result->analysis_seconds, "setup", result->setup_seconds, "solve", result->solve_seconds,
      "peak_memory_bytes", (json_int_t)usage.ru_maxrss * 1024, "message", result->message);
  json_dumpf (json, out, JSON_INDENT (2) | JSON_REAL_PRECISION (6));
  fputc ('\n', out);
  json_decref (json);
  free (name);
}

void
write_solution (FILE *out, const struct report *report)
{
  fprintf (out, "%%%%MatrixMarket matrix array real general\n%" PRId64 " 1\n", unknowns_of (report->matrix));
  for (int64_t r = 0; r < unknowns_of (report->matrix); r++)
    fprintf (out, "%.17g\n", report->x[r]);
}

static bool
is_same_file (const struct stat *file, const char *path)
{
  struct stat other;
  return path && stat (path, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

void
check_output (const char *path, const struct request *request)
{
  struct stat file;
  const bool exists = stat (path, &file) == 0;
  if (!*path || (exists && S_ISDIR (file.st_mode)))
    errx (EXIT_BAD_INPUT, "cannot write \"%s\": name a file", path);
  if (exists && S_ISREG (file.st_mode) && (is_same_file (&file, request->matrix) || is_same_file (&file, request->rhs)))
    errx (EXIT_BAD_INPUT, "%s is an input; write to another file", path);
  if (request->output && request->plot && strcmp (request->output, request->plot) == 0)
    errx (EXIT_BAD_INPUT, "the solution and the plot cannot both go to %s", path);
  if (access (exists ? path : dirname (strdupa (path)), W_OK) != 0)
    err (EXIT_BAD_INPUT, "cannot write %s", path);
}

static bool
write_and_close (FILE *out, writer *write, const struct report *report)
{
  if (!out)
    return false;
  write (out, report);
  const bool is_whole = !ferror (out);
  return fclose (out) == 0 && is_whole;
}

void
write_file (const char *path, writer *write, const struct report *report)
{
  struct stat file;
  const bool exists = stat (path, &file) == 0;
  if (exists && is_same_file (&file, "/dev/stdout"))
    return write (stdout, report);
  if (exists && !S_ISREG (file.st_mode))
    {
      if (!write_and_close (fopen (path, "w"), write, report))
        err (EXIT_BAD_INPUT, "cannot write %s", path);
      return;
    }
  char *target = exists ? realpath (path, NULL) : strdup (path), *temporary;
  if (!target || asprintf (&temporary, "%s.XXXXXX", target) < 0)
    err (EXIT_BAD_INPUT, "cannot write %s", path);
  const mode_t mask = umask (0);
  umask (mask);
  const int descriptor = mkstemp (temporary);
  if (descriptor < 0 || fchmod (descriptor, exists ? file.st_mode & 0777 : 0666 & ~mask) != 0
      || !write_and_close (fdopen (descriptor, "w"), write, report) || rename (temporary, target) != 0)
    {
      warn ("cannot write %s", path);
      unlink (temporary);
      exit (EXIT_BAD_INPUT);
    }
  free (temporary);
  free (target);
}
