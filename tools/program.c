#include "tools/program.h"

#include "tools/support.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

struct image_search
{
  gcn_code_object_visitor *visit;
  void *data;
  bool stopped;
};

/* Only the loader knows its own search rules, so ask it.  Its lines read "\tNAME => FILE (ADDRESS)"
   or "\tFILE (ADDRESS)".  */
void
program_libraries (const char *path, library_visitor *visit, void *data)
{
  Dl_info loader;
  if (!dladdr ((void *)getauxval (AT_BASE), &loader))
    return;
  char *real_path = realpath (path, NULL);
  char *list = real_path ? output_of ((const char *const[]){ loader.dli_fname, "--list", real_path, NULL }) : NULL;
  free (real_path);
  for (char *rest = list, *line; (line = strsep (&rest, "\n"));)
    {
      static const char arrow[] = " => ";
      char *name = line + strspn (line, "\t"), *address = strrchr (name, '('), *file = strstr (name, arrow);
      if (address && address > name)
        address[-1] = '\0';
      if (file)
        *file = '\0';
      file = file ? file + strlen (arrow) : name;
      if (strchr (file, '/') && !visit (name, file, data))
        break;
    }
  free (list);
}

static bool
pass_on_image (const struct gcn_code_object *object, void *data)
{
  struct image_search *search = data;
  search->stopped = !search->visit (object, search->data);
  return !search->stopped;
}

static bool
search_library (const char *name, const char *file, void *data)
{
  (void)name;
  struct image_search *search = data;
  struct gcn_error ignored; /* The loader has just read the file.  */
  gcn_images_in_file (file, pass_on_image, search, &ignored);
  return !search->stopped;
}

bool
program_images (const char *path, gcn_code_object_visitor *visit, void *data, struct gcn_error *err)
{
  struct image_search search = { visit, data, false };
  if (!gcn_images_in_file (path, pass_on_image, &search, err))
    return false;
  if (!search.stopped)
    program_libraries (path, search_library, &search);
  return true;
}

bool
program_arch (const char *path, const struct gcn_arch **arch, struct gcn_error *err)
{
  *arch = NULL;
  return program_images (path, gcn_note_first_arch, (void *)arch, err);
}

bool
program_is_standalone (const char *path)
{
  Elf64_Ehdr header;
  FILE *file = fopen (path, "re");
  if (!file)
    return false;
  const bool standalone = fread (&header, sizeof header, 1, file) == 1 && memcmp (header.e_ident, ELFMAG, SELFMAG) == 0
                          && header.e_machine == EM_AMDGPU;
  fclose (file);
  return standalone;
}
