#include "plugin/worker-count.h"

#include <elf.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* How GCC reaches offset 20, the grid's depth, of the packet whose address is in s[P:P+1].  */
static const struct
{
  uint64_t mask, bits;
  unsigned register_shift;
} readers[] = {
  { 0x00000000ff80ffff, 0x80009400, 0 },  /* s_add_u32 sN, sP, 20  */
  { 0x007f0000fffcffff, 0xdc508014, 48 }, /* gfx9: global_load_dword vN, vM, s[P:P+1] offset:20  */
  { 0x007f0000fffcefff, 0xdc308014, 48 }, /* gfx10.  */
};

static bool
holds_a_reader (const char *code, size_t size, uint64_t packet_register)
{
  for (size_t offset = 0; offset + sizeof (uint64_t) <= size; offset += sizeof (uint32_t))
    {
      uint64_t instruction;
      memcpy (&instruction, code + offset, sizeof instruction);
      for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
        if ((instruction & readers[i].mask) == (readers[i].bits | packet_register << readers[i].register_shift))
          return true;
    }
  return false;
}

/* The kernel's code is a local symbol, which HSA does not list.  */
bool
gcn_kernel_reads_worker_count (const struct gcn_kernel *kernel)
{
  /* GCC 12's kernels get the descriptor of their private memory first.  */
  const unsigned packet_register = kernel->private_size > 0 ? 4 : 0;
  const Elf64_Ehdr *header = kernel->executable->elf;
  const char *bytes = kernel->executable->elf;
  const Elf64_Shdr *sections = (const Elf64_Shdr *)(bytes + header->e_shoff);
  for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++)
    {
      if (table->sh_type != SHT_SYMTAB)
        continue;
      const Elf64_Sym *symbols = (const Elf64_Sym *)(bytes + table->sh_offset);
      const char *names = bytes + sections[table->sh_link].sh_offset;
      for (const Elf64_Sym *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbol; symbol++)
        if (symbol->st_shndx < header->e_shnum && strcmp (names + symbol->st_name, kernel->name) == 0)
          {
            const Elf64_Shdr *text = &sections[symbol->st_shndx];
            return holds_a_reader (bytes + text->sh_offset + (symbol->st_value - text->sh_addr), symbol->st_size,
                                   packet_register);
          }
    }
  return false;
}
