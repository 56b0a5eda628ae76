/* problems.c - The model problems by name.  */
#include "problems.h"

#include <string.h>

static bool
poisson (int32_t n, double cfl, struct sparse *matrix)
{
  (void)cfl;
  return generate_poisson (n, matrix);
}

static const struct problem
{
  const char *prefix;
  bool (*generate) (int32_t n, double cfl, struct sparse *matrix);
} problems[] = {
  { "poisson:", poisson },
  { "euler:", generate_euler },
  { "tetra:", generate_shuffled_tetra },
  { "tetra-ordered:", generate_tetra },
};

static const struct problem *
find_problem (const char *name)
{
  for (size_t i = 0; i < sizeof problems / sizeof *problems; i++)
    if (strncmp (name, problems[i].prefix, strlen (problems[i].prefix)) == 0)
      return &problems[i];
  return NULL;
}

bool
is_generated (const char *name)
{
  return find_problem (name);
}

const char *
generate_named (const char *name, struct sparse *matrix)
{
  static const char usage[]
      = "is not a problem; write poisson:N, euler:N[:CFL] or tetra:N[:CFL], with positive numbers";
  const struct problem *problem = find_problem (name);
  if (!problem)
    return usage;
  char *end;
  const long side = strtol (name + strlen (problem->prefix), &end, 10);
  const double cfl = problem->generate != poisson && *end == ':' ? strtod (end + 1, &end) : 50;
  if (*end || side < 1 || !(cfl > 0))
    return usage;
  return side <= INT32_MAX && problem->generate ((int32_t)side, cfl, matrix) ? NULL
                                                                             : "is too large for this machine's memory";
}
