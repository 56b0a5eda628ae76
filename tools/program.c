#include "tools/program.h"

#include "tools/support.h"

#include <dlfcn.h>
#include <elf.h>
#include <limits.h>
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

static bool
read_header (FILE *file, Elf64_Ehdr *header)
{
  return file && fread (header, sizeof *header, 1, file) == 1 && memcmp (header->e_ident, ELFMAG, SELFMAG) == 0
         && header->e_ident[EI_CLASS] == ELFCLASS64;
}

/* The loader crashes when it is asked about a static program.  */
static bool
is_dynamic (const char *path)
{
  FILE *file = fopen (path, "re");
  Elf64_Ehdr header;
  Elf64_Phdr segment = { .p_type = PT_NULL };
  if (read_header (file, &header) && header.e_machine != EM_AMDGPU
      && fseeko (file, (off_t)header.e_phoff, SEEK_SET) == 0)
    while (header.e_phnum-- && fread (&segment, sizeof segment, 1, file) == 1 && segment.p_type != PT_DYNAMIC)
      ;
  if (file)
    fclose (file);
  return segment.p_type == PT_DYNAMIC;
}

/* The loader's lines read "\tNAME => FILE (ADDRESS)" or "\tFILE (ADDRESS)"; others are warnings.  */
static void
visit_listed (char *list, library_visitor *visit, void *data)
{
  for (char *rest = list, *line; (line = strsep (&rest, "\n"));)
    {
      static const char arrow[] = " => ";
      char *name = line + strspn (line, "\t"), *address = strrchr (name, '('), *file = strstr (name, arrow);
      if (address && address > name)
        address[-1] = '\0';
      if (file)
        *file = '\0';
      file = file ? file + strlen (arrow) : name;
      if (line[0] == '\t' && strchr (file, '/') && !visit (name, file, data))
        break;
    }
}

/* Only the loader knows its own search rules, so ask it.  */
bool
program_libraries (const char *path, library_visitor *visit, void *data, struct gcn_error *err)
{
  Dl_info loader;
  char real_path[PATH_MAX], *list;
  if (!is_dynamic (path) || !realpath (path, real_path) || !dladdr ((void *)getauxval (AT_BASE), &loader))
    return true;
  const bool listed = output_of ((const char *const[]){ loader.dli_fname, "--list", real_path, NULL }, &list);
  if (listed)
    visit_listed (list, visit, data);
  else
    gcn_fail (err, "it does not load (%.*s); if a library is missing, put its directory on LD_LIBRARY_PATH",
              (int)strcspn (list, "\n"), list);
  free (list);
  return listed;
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
  struct gcn_error ignored; /* The program's own images are of use all the same.  */
  if (!search.stopped)
    program_libraries (path, search_library, &search, &ignored);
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
  const bool standalone = read_header (file, &header) && header.e_machine == EM_AMDGPU;
  if (file)
    fclose (file);
  return standalone;
}
