#include "tools/toolchain.h"

#include "common/settings.h"
#include "tools/program.h"
#include "tools/support.h"

#include <dlfcn.h>
#include <libgen.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TARGET "amdgcn-amdhsa"
#define LIBGOMP "libgomp.so.1"

enum
{
  MAX_WORDS = 64,
  FIRST_GCC_WITHOUT_TEXT_RELOCATIONS = 13,
  FIRST_GCC_WITH_GFX900_AS_DEFAULT = 14
};

/* As in make, COMPILER may be several words, such as "ccache gcc".  */
static char *
ask (const char *compiler, const char *option)
{
  char *words = text_of ("%s %s", compiler, option), *answer;
  const char *argv[MAX_WORDS + 1] = { NULL };
  char *rest = words;
  for (size_t i = 0; i < MAX_WORDS; i++)
    argv[i] = strtok_r (i ? NULL : words, " \t", &rest);
  const bool answered = output_of (argv, &answer);
  free (words);
  if (!answered)
    {
      free (answer);
      return NULL;
    }
  answer[strcspn (answer, "\n")] = '\0';
  return answer;
}

static long
major_version (const struct toolchain *toolchain)
{
  return strtol (toolchain->version, NULL, 10);
}

/* Distributions put the device's libraries beside the offload compiler; GCC's own installation has them under its
   prefix.  */
static char *
find_libraries (const char *compiler)
{
  static const char *const questions[]
      = { "-print-file-name=accel/" TARGET "/libgomp.a", "-print-file-name=../../../../" TARGET "/lib/libgomp.a" };
  for (size_t i = 0; i < sizeof questions / sizeof *questions; i++)
    {
      char *library = ask (compiler, questions[i]);
      if (library && library[0] == '/')
        return dirname (library);
      free (library);
    }
  return NULL;
}

const struct toolchain *
toolchain_find (void)
{
  static struct toolchain toolchain;
  const char *chosen = gcn_setting ("CC");
  toolchain.compiler = chosen ? chosen : "gcc";
  toolchain.version = ask (toolchain.compiler, "-dumpfullversion");
  if (!toolchain.version)
    gcn_fail (&toolchain.problem, "no compiler: \"%s\" does not run, or is not GCC; install GCC 12 or later, or set CC",
              toolchain.compiler);
  else if (!(toolchain.libraries = find_libraries (toolchain.compiler)))
    gcn_fail (&toolchain.problem,
              "%s has no offload compiler for " TARGET "; install it (Debian and Ubuntu: gcc-%ld-offload-amdgcn), or "
              "set CC to a GCC that has one",
              toolchain.compiler, major_version (&toolchain));
  return &toolchain;
}

bool
toolchain_supports (const struct toolchain *toolchain, const struct gcn_arch *arch)
{
  if (!toolchain->libraries)
    return false;
  /* The default processor's libraries have no directory of their own.  */
  if (strcmp (arch->name, major_version (toolchain) < FIRST_GCC_WITH_GFX900_AS_DEFAULT ? "gfx803" : "gfx900") == 0)
    return true;
  char *library = text_of ("%s/%s/libgomp.a", toolchain->libraries, arch->gcc_march);
  const bool found = access (library, F_OK) == 0;
  free (library);
  return found;
}

char *
toolchain_flags (const struct toolchain *toolchain, const struct gcn_arch *arch)
{
  char *fortran = text_of ("%s/libgfortran.a", toolchain->libraries);
  char *flags
      = text_of ("-foffload=" TARGET " -foffload-options=" TARGET "=-march=%s%s -foffload-options=" TARGET "=-lm%s",
                 arch->gcc_march, access (fortran, F_OK) == 0 ? " -foffload-options=" TARGET "=-lgfortran" : "",
                 major_version (toolchain) < FIRST_GCC_WITHOUT_TEXT_RELOCATIONS ? " -no-pie" : "");
  free (fortran);
  return flags;
}

static bool
note_libgomp (const char *name, const char *file, void *data)
{
  if (strncmp (basename ((char *)name), "libgomp.so", strlen ("libgomp.so")) != 0)
    return true;
  *(char **)data = text_of ("%s", file);
  return false;
}

char *
toolchain_libgomp (const char *program)
{
  char *path = NULL;
  if (program)
    {
      struct gcn_error ignored;
      program_libraries (program, note_libgomp, (void *)&path, &ignored);
      return path;
    }
  void *handle = dlopen (LIBGOMP, RTLD_LAZY);
  const struct link_map *map;
  return handle && dlinfo (handle, RTLD_DI_LINKMAP, (void *)&map) == 0 ? text_of ("%s", map->l_name) : NULL;
}
