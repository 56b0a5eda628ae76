#include "plugin/worker-count.h"

#include <elf.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* How GCC 12 reaches offset 20, the grid's depth, of the packet whose address is in s[4:5].  */
static const struct
{
  uint64_t mask, bits;
} readers[] = {
  { 0x00000000ff80ffff, 0x0000000080009404 }, /* s_add_u32 sN, s4, 20  */
  { 0x007f0000fffcffff, 0x00040000dc508014 }, /* global_load_dword vN, vM, s[4:5] offset:20  */
};

static bool
holds_a_reader (const char *code, size_t size)
{
  for (size_t offset = 0; offset + sizeof (uint64_t) <= size; offset += sizeof (uint32_t))
    {
      uint64_t instruction;
      memcpy (&instruction, code + offset, sizeof instruction);
      for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
        if ((instruction & readers[i].mask) == readers[i].bits)
          return true;
    }
  return false;
}

/* The kernel's code is a local symbol, which HSA does not list.  */
bool
gcn_kernel_reads_worker_count (const void *elf, const char *name)
{
  const Elf64_Ehdr *header = elf;
  const char *bytes = elf;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++)
    {
      if (table->sh_type != SHT_SYMTAB)
        continue;
      const Elf64_Sym *symbols = (const Elf64_Sym *)(bytes + table->sh_offset);
      const char *names = bytes + sections[table->sh_link].sh_offset;
      for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol; symbol++)
        if (symbol->st_shndx < header->e_shnum && strcmp (names + symbol->st_name, name) == 0)
          {
            const Elf64_Shdr *text = &sections[symbol->st_shndx];
            return holds_a_reader (bytes + text->sh_offset + (symbol->st_value - text->sh_addr), symbol->st_size);
          }
    }
  return false;
}
