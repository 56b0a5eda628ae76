#include "device/machine/source.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NULL if no code is loaded at ADDRESS.  Either way, close_code must follow.  */
static Elf *
open_code (uint64_t address, struct loaded_code *code)
{
  *code = (struct loaded_code){ 0 };
  elf_version (EV_CURRENT);
  return door_find_code (address, code) ? elf_memory ((char *)code->elf, code->size) : NULL;
}

static void
close_code (Elf *elf, const struct loaded_code *code)
{
  elf_end (elf);
  free (code->copy);
}

static const char *
symbol_at (Elf *elf, uint64_t offset)
{
  for (Elf_Scn *section = NULL; (section = elf_nextscn (elf, section));)
    {
      GElf_Shdr header;
      GElf_Sym symbol;
      if (!gelf_getshdr (section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        continue;
      Elf_Data *symbols = elf_getdata (section, NULL);
      for (int i = 0; gelf_getsym (symbols, i, &symbol); i++)
        if (offset - symbol.st_value < symbol.st_size)
          return elf_strptr (elf, header.sh_link, symbol.st_name);
    }
  return NULL;
}

static bool
find_symbol (uint64_t address, char *name, size_t size)
{
  struct loaded_code code;
  Elf *elf = open_code (address, &code);
  const char *symbol = symbol_at (elf, address - code.base);
  if (symbol)
    snprintf (name, size, "%s", symbol);
  close_code (elf, &code);
  return symbol != NULL;
}

static Dwarf_Word
number_attribute (Dwarf_Die *die, unsigned name)
{
  Dwarf_Attribute attribute;
  Dwarf_Word value;
  return dwarf_formudata (dwarf_attr (die, name, &attribute), &value) == 0 ? value : 0;
}

/* Visit the calls inlined into SCOPE that hold PLACE, innermost first, and leave PLACE at the outermost one's call.
   All scopes are searched, as a function may be nested in a module, or in one whose code lies elsewhere.  */
static void
visit_inlined (Dwarf_Die *scope, Dwarf_Files *files, struct source_place *place, source_visitor *visit, void *data)
{
  Dwarf_Die child;
  for (int end = dwarf_child (scope, &child); !end; end = dwarf_siblingof (&child, &child))
    visit_inlined (&child, files, place, visit, data);
  if (dwarf_tag (scope) != DW_TAG_inlined_subroutine || dwarf_haspc (scope, place->offset) <= 0)
    return;
  visit (&(struct source_place){ dwarf_diename (scope), place->file, place->line, place->offset, true }, data);
  place->file = dwarf_filesrc (files, number_attribute (scope, DW_AT_call_file), NULL, NULL);
  place->line = (int)number_attribute (scope, DW_AT_call_line);
}

void
source_visit (uint64_t address, source_visitor *visit, void *data)
{
  struct loaded_code code;
  Elf *elf = open_code (address, &code);
  struct source_place place = { .offset = address - code.base };
  Dwarf *dwarf = elf ? dwarf_begin_elf (elf, DWARF_C_READ, NULL) : NULL;
  Dwarf_Die unit;
  Dwarf_Files *files;
  place.function = symbol_at (elf, place.offset);
  if (dwarf && dwarf_addrdie (dwarf, place.offset, &unit) && dwarf_getsrcfiles (&unit, &files, NULL) == 0)
    {
      Dwarf_Line *line = dwarf_getsrc_die (&unit, place.offset);
      place.file = dwarf_linesrc (line, NULL, NULL);
      dwarf_lineno (line, &place.line);
      visit_inlined (&unit, files, &place, visit, data);
    }
  visit (&place, data);
  dwarf_end (dwarf);
  close_code (elf, &code);
}

const char *
source_kernel_name (uint64_t descriptor, char name[SOURCE_NAME_SIZE])
{
  if (!find_symbol (descriptor, name, SOURCE_NAME_SIZE))
    snprintf (name, SOURCE_NAME_SIZE, "%#" PRIx64, descriptor);
  char *suffix = strrchr (name, '.');
  if (suffix && strcmp (suffix, ".kd") == 0)
    *suffix = '\0';
  return name;
}
