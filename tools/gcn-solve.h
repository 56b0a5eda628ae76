/* gcn-solve.h - The parts of gcn-solve.  Each ends the program with a message if it fails.  */
#pragma once
#include "include/gcnsolve.h"
#include "solver/io/problems.h"

#include <stdio.h>

enum
{
  EXIT_NOT_CONVERGED = 1,
  EXIT_BAD_INPUT = 2
};

struct request
{
  const char *matrix, *rhs, *output, *plot;
  struct gcnsolve_options options;
  int32_t block_size;
  bool json, quiet;
};

struct request parse_request (int argc, char **argv);

/* A file, perhaps compressed or in an archive, or a generated problem.  */
struct sparse load_matrix (const char *name);
double *load_rhs (const char *name, const struct sparse *matrix);
double *new_vector (const struct sparse *matrix);

static inline int64_t
unknowns_of (const struct sparse *matrix)
{
  return (int64_t)matrix->rows * matrix->block_size;
}

struct history
{
  struct point
  {
    int32_t iteration;
    bool is_recomputed;
    double residual;
  } *points;
  size_t count, capacity;
};

struct report
{
  const struct request *request;
  const struct sparse *matrix;
  const double *x;
  struct gcnsolve_result result;
  struct history history;
  double read_seconds;
};

/* These write to a stream.  */
typedef void writer (FILE *out, const struct report *report);
writer write_text, write_json, write_solution, write_plot;

/* Refuse now, rather than after the solve, a PATH that cannot be written or that is one of the inputs.  */
void check_output (const char *path, const struct request *request);
/* Replace PATH only once its new contents are complete.  */
void write_file (const char *path, writer *write, const struct report *report);

/* TEXT with anything but printable UTF-8 replaced, to be freed.  */
char *printable (const char *text);
