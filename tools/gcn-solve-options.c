#include "common/settings.h"
#include "tools/gcn-solve.h"

#include <argp.h>
#include <err.h>
#include <string.h>

__attribute__ ((visibility ("default"))) const char *argp_program_version = "gcn-solve (" PACKAGE ") " VERSION;

enum
{
  OPTION_RTOL = 256,
  OPTION_MAX_ITERATIONS,
  OPTION_API,
  OPTION_METHOD,
  OPTION_PRECONDITIONER,
  OPTION_PRECISION,
  OPTION_RESTART,
  OPTION_BLOCK_SIZE,
  OPTION_JSON,
  OPTION_PLOT
};

static const struct argp_option option_table[] = {
  { NULL, 0, NULL, 0, "The problem:", 1 },
  { "rhs", 'b', "RHS", 0,
    "A Matrix Market vector; 'generic' for a fixed irregular vector g; 'generic-solution' for A g "
    "(default: A * ones)",
    0 },
  { "rtol", OPTION_RTOL, "R", 0, "Stop at |b - A x| <= R |b| (default 1e-8)", 0 },
  { "block-size", OPTION_BLOCK_SIZE, "N", 0, "Unknowns per node, 1 to 8 (default: detected)", 0 },
  { NULL, 0, NULL, 0, "The method (by default it is chosen from the matrix, and changed if it stalls):", 2 },
  { "api", OPTION_API, "API", 0, "acc or omp to insist on a device, or host (default: acc if there is a device)", 0 },
  { "method", OPTION_METHOD, "NAME", 0, "cg, bicgstab, gmres, fgmres, jacobi or direct", 0 },
  { "preconditioner", OPTION_PRECONDITIONER, "NAME", 0, "block-jacobi, gauss-seidel, dilu, ilu0 or multigrid", 0 },
  { "precision", OPTION_PRECISION, "NAME", 0, "single or double, for the iterations inside the refinement", 0 },
  { "max-iterations", OPTION_MAX_ITERATIONS, "N", 0, "Give up after N iterations (default 10000)", 0 },
  { "restart", OPTION_RESTART, "N", 0, "Restart GMRES after N iterations, 1 to 30 (default 30)", 0 },
  { NULL, 0, NULL, 0, "Output:", 3 },
  { "output", 'o', "X", 0, "Write the solution to X in Matrix Market format, if it converged", 0 },
  { "plot", OPTION_PLOT, "FILE.svg", 0, "Draw the convergence history", 0 },
  { "json", OPTION_JSON, NULL, 0, "Report as JSON", 0 },
  { "quiet", 'q', NULL, 0, "Show no progress on a terminal", 0 },
  { 0 },
};

static unsigned
parse_choice (const char *option, const char *text, const char *const *names)
{
  struct gcn_error error;
  unsigned choice;
  if (!gcn_parse_choice (option, text, names, &choice, &error))
    errx (EXIT_BAD_INPUT, "%s", error.message);
  return choice;
}

static int32_t
parse_count (const char *option, const char *text, int32_t max)
{
  struct gcn_error error;
  uint64_t count;
  if (!gcn_parse_number (option, text, 1, (uint64_t)max, &count, &error))
    errx (EXIT_BAD_INPUT, "%s", error.message);
  return (int32_t)count;
}

static double
parse_tolerance (const char *text)
{
  char *end;
  const double tolerance = strtod (text, &end);
  if (*end || !(tolerance > 0 && tolerance < 1))
    errx (EXIT_BAD_INPUT, "--rtol is \"%s\", but must be a number between 0 and 1, such as 1e-8", text);
  return tolerance;
}

static error_t
parse_option (int key, char *text, struct argp_state *state)
{
  struct request *request = state->input;
  struct gcnsolve_options *options = &request->options;
  switch (key)
    {
    case 'b':
      request->rhs = text;
      break;
    case 'o':
      request->output = text;
      break;
    case 'q':
      request->quiet = true;
      break;
    case OPTION_JSON:
      request->json = true;
      break;
    case OPTION_PLOT:
      request->plot = text;
      break;
    case OPTION_RTOL:
      options->rtol = parse_tolerance (text);
      break;
    case OPTION_BLOCK_SIZE:
      request->block_size = parse_count ("--block-size", text, 8);
      break;
    case OPTION_MAX_ITERATIONS:
      options->max_iterations = parse_count ("--max-iterations", text, INT32_MAX);
      break;
    case OPTION_RESTART:
      options->restart = parse_count ("--restart", text, 30);
      break;
    case OPTION_API:
      options->api = parse_choice ("--api", text, gcnsolve_api_names);
      break;
    case OPTION_METHOD:
      options->method = parse_choice ("--method", text, gcnsolve_method_names);
      break;
    case OPTION_PRECONDITIONER:
      options->preconditioner = parse_choice ("--preconditioner", text, gcnsolve_preconditioner_names);
      break;
    case OPTION_PRECISION:
      options->precision = parse_choice ("--precision", text, gcnsolve_precision_names);
      break;
    case ARGP_KEY_ARG:
      if (request->matrix)
        argp_error (state, "there is a second matrix, \"%s\"; a right-hand side goes after -b", text);
      request->matrix = text;
      break;
    case ARGP_KEY_NO_ARGS:
      argp_error (state, "name a matrix");
      break;
    default:
      return ARGP_ERR_UNKNOWN;
    }
  return 0;
}

struct request
parse_request (int argc, char **argv)
{
  static const struct argp parser = {
    .options = option_table,
    .parser = parse_option,
    .args_doc = "MATRIX",
    .doc
    = "Solve the sparse system A x = b on an AMD GPU, or on host threads if there is none.\v"
      "MATRIX is a Matrix Market file (plain, compressed, a SuiteSparse .tar.gz, or - for standard input), or one of "
      "the generated problems poisson:N, euler:N[:CFL] and tetra:N[:CFL] on N x N x N cells.  Run it through gcn-run "
      "to use the software "
      "device.\n\nExit status: 0 converged, 1 not converged, 2 bad input or usage.",
  };
  struct request request = { .options.rtol = 1e-8 };
  argp_err_exit_status = EXIT_BAD_INPUT;
  argp_parse (&parser, argc, argv, 0, NULL, &request);
  return request;
}
