#include "device/jit/compiler/link.h"

#include <libelf.h>
#include <stdlib.h>
#include <string.h>

enum
{
  MAX_SECTIONS = 64
};

struct linker
{
  Elf *elf;
  uint8_t *image;
  uint32_t size, offsets[MAX_SECTIONS];
};

#define EACH_SECTION(linker, section) for (Elf_Scn *section = NULL; ((section) = elf_nextscn ((linker)->elf, section));)

/* Place and, once there is an image, copy the sections that have exactly FLAG's execute permission.  */
static void
place_sections (struct linker *linker, uint64_t flag)
{
  EACH_SECTION (linker, section)
  {
    const Elf64_Shdr *header = elf64_getshdr (section);
    if (!(header->sh_flags & SHF_ALLOC) || (header->sh_flags & SHF_EXECINSTR) != flag || header->sh_size == 0)
      continue;
    const uint32_t offset = (linker->size + header->sh_addralign - 1) & -header->sh_addralign;
    linker->offsets[elf_ndxscn (section)] = offset;
    linker->size = offset + header->sh_size;
    if (linker->image)
      memcpy (linker->image + offset, elf_getdata (section, NULL)->d_buf, header->sh_size);
  }
}

static void
place_all (struct linker *linker)
{
  linker->size = 0;
  place_sections (linker, SHF_EXECINSTR);
  place_sections (linker, 0);
}

static bool
relocate (struct linker *linker, Elf_Scn *section, struct gcn_error *err)
{
  const Elf64_Shdr *header = elf64_getshdr (section);
  Elf_Scn *symbol_table = elf_getscn (linker->elf, header->sh_link);
  const Elf64_Sym *symbols = elf_getdata (symbol_table, NULL)->d_buf;
  const Elf64_Rela *relocations = elf_getdata (section, NULL)->d_buf;
  for (const Elf64_Rela *r = relocations; r < relocations + header->sh_size / sizeof *r; r++)
    {
      const Elf64_Sym *symbol = &symbols[ELF64_R_SYM (r->r_info)];
      if (ELF64_R_TYPE (r->r_info) != R_X86_64_PC32 || symbol->st_shndx == SHN_UNDEF
          || symbol->st_shndx >= MAX_SECTIONS)
        return gcn_fail (err, "compiled code refers to \"%s\", which it cannot be linked to",
                         elf_strptr (linker->elf, elf64_getshdr (symbol_table)->sh_link, symbol->st_name));
      const uint64_t place = linker->offsets[header->sh_info] + r->r_offset;
      const uint32_t distance = linker->offsets[symbol->st_shndx] + symbol->st_value + r->r_addend - place;
      memcpy (linker->image + place, &distance, sizeof distance);
    }
  return true;
}

static bool
link_sections (struct linker *linker, struct gcn_error *err)
{
  size_t sections;
  if (elf_getshdrnum (linker->elf, &sections) != 0 || sections > MAX_SECTIONS)
    return gcn_fail (err, "cannot read LLVM's object file: %s", elf_errmsg (-1));
  place_all (linker);
  if (!(linker->image = calloc (1, linker->size + 1)))
    return gcn_fail (err, "out of memory");
  place_all (linker);
  EACH_SECTION (linker, section)
  if (elf64_getshdr (section)->sh_type == SHT_RELA && !relocate (linker, section, err))
    return false;
  return true;
}

uint8_t *
link_object (const char *object, size_t object_size, uint32_t *size, struct gcn_error *err)
{
  elf_version (EV_CURRENT);
  struct linker linker = { .elf = elf_memory ((char *)object, object_size) };
  const bool linked = link_sections (&linker, err);
  elf_end (linker.elf);
  *size = linker.size;
  if (linked)
    return linker.image;
  free (linker.image);
  return NULL;
}
