/* survey-print.c - The survey as text.  */
#include "tools/survey.h"

#include <langinfo.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* A place in the tree.  */
struct branch
{
  const struct branch *parent;
  bool last;
};

static const char *
text (const json_t *object, const char *key)
{
  return json_string_value (json_object_get (object, key));
}

static long long
number (const json_t *object, const char *key)
{
  return json_integer_value (json_object_get (object, key));
}

static double
gibibytes (const json_t *device)
{
  return (double)number (device, "memory") / (1 << 30);
}

static void
print_stem (const struct branch *branch, bool at_tip)
{
  static const char *const stems[2][2][2]
      = { { { "|   ", "    " }, { "|-- ", "`-- " } }, { { "│   ", "    " }, { "├── ", "└── " } } };
  if (!branch)
    return;
  print_stem (branch->parent, false);
  fputs (stems[strcmp (nl_langinfo (CODESET), "UTF-8") == 0][at_tip][branch->last], stdout);
}

__attribute__ ((format (printf, 3, 4))) static struct branch
node (const struct branch *parent, bool last, const char *format, ...)
{
  const struct branch branch = { parent, last };
  print_stem (&branch, true);
  va_list args;
  va_start (args, format);
  vprintf (format, args);
  va_end (args);
  putchar ('\n');
  return branch;
}

/* A problem reads "CAUSE; FIX".  */
static void
print_problem (const struct branch *parent, bool last, const char *lead, const char *problem)
{
  const int length = (int)strcspn (problem, ";");
  const struct branch cause = node (parent, last, "%s%.*s", lead, length, problem);
  if (problem[length])
    node (&cause, true, "fix:%s", problem + length + 1);
}

static void
print_devices (const char *title, const json_t *section)
{
  const json_t *devices = json_object_get (section, "devices"), *device;
  if (text (section, "problem"))
    {
      printf ("%s\n", title);
      print_problem (NULL, true, "none: ", text (section, "problem"));
      return;
    }
  printf ("%s, through %s\n", title, text (section, "runtime"));
  size_t i;
  json_array_foreach (devices, i, device)
  {
    const struct branch branch = node (NULL, i + 1 == json_array_size (devices), "%zu: %s", i, text (device, "name"));
    node (&branch, false, "processor: %s%s", text (device, "arch"),
          json_is_true (json_object_get (device, "supported")) ? "" : ", which GCC cannot generate code for");
    node (&branch, false, "%lld compute units at %lld MHz, %lld lanes", number (device, "compute_units"),
          number (device, "clock_mhz"), number (device, "wavefront_size"));
    node (&branch, false, "memory: %.1f GiB", gibibytes (device));
    node (&branch, true, "UUID: %s", text (device, "uuid"));
  }
}

static void
print_library (bool last, const char *lead, const json_t *section)
{
  if (text (section, "problem"))
    print_problem (NULL, last, lead, text (section, "problem"));
  else
    node (NULL, last, "%s%s", lead, text (section, "file"));
}

static void
print_toolchain (const json_t *survey)
{
  const json_t *compiler = json_object_get (survey, "compiler"), *arch;
  puts ("Toolchain");
  if (text (compiler, "problem"))
    print_problem (NULL, false, "compiler: ", text (compiler, "problem"));
  else
    {
      print_stem (&(struct branch){ NULL, false }, true);
      printf ("compiler: %s %s, which offloads to", text (compiler, "command"), text (compiler, "version"));
      size_t i;
      json_array_foreach (json_object_get (compiler, "archs"), i, arch) printf (" %s", json_string_value (arch));
      putchar ('\n');
    }
  print_library (false, "libgomp: ", json_object_get (survey, "libgomp"));
  print_library (true, "plugin: ", json_object_get (survey, "plugin"));
}

static const char *
arch_of (const json_t *image)
{
  return text (image, "arch") ? text (image, "arch") : "unknown";
}

static void
print_image (const json_t *image)
{
  const json_t *kernels = json_object_get (image, "kernels"), *kernel;
  const struct branch branch
      = node (NULL, false, "%s code in %s (%lld bytes, version %lld, xnack %s, sramecc %s)", arch_of (image),
              text (image, "file"), number (image, "size"), number (image, "code_object_version"),
              text (image, "xnack"), text (image, "sramecc"));
  size_t i;
  json_array_foreach (kernels, i, kernel)
      node (&branch, i + 1 == json_array_size (kernels), "kernel %s", json_string_value (kernel));
}

static void
print_program (const json_t *program)
{
  const json_t *image;
  const char *device = text (program, "runs_on"), *problem = text (program, "problem");
  printf ("Program %s\n", text (program, "file"));
  size_t i;
  json_array_foreach (json_object_get (program, "images"), i, image) print_image (image);
  if (!problem)
    node (NULL, true, "would run on a GPU");
  else
    print_problem (NULL, true,
                   device ? "would run on the software device, through gcn-run: " : "would not offload: ", problem);
}

void
survey_print_tree (const json_t *survey)
{
  print_devices ("GPUs", json_object_get (survey, "gpu"));
  print_devices ("Software devices", json_object_get (survey, "software"));
  print_toolchain (survey);
  if (json_object_get (survey, "program"))
    print_program (json_object_get (survey, "program"));
}

void
survey_print_list (const json_t *survey)
{
  static const char *const kinds[] = { "gpu", "software" };
  const json_t *item;
  size_t i;
  for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++)
    json_array_foreach (json_object_get (json_object_get (survey, kinds[kind]), "devices"), i, item) printf (
        "%s %zu\t%s\t%.1f GiB\t%s\n", kinds[kind], i, text (item, "arch"), gibibytes (item), text (item, "name"));
  json_array_foreach (json_object_get (json_object_get (survey, "program"), "images"), i, item)
      printf ("image %zu\t%s\t%zu kernels\t%s\n", i, arch_of (item),
              json_array_size (json_object_get (item, "kernels")), text (item, "file"));
}
