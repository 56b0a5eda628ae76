#include "plugin/worker-count.h"
#include "common/images.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* How GCC reaches offset 20, the grid's depth, of the packet whose address is in s[P:P+1].  */
static const struct
{
  uint64_t mask, bits;
  unsigned register_shift;
  unsigned in_prologue; /* From GCC 13 on, each kernel reads the depth once to find its stack.  P is then 0.  */
} readers[] = {
  { 0x00000000ff80ffff, 0x80009400, 0, 0 },         /* s_add_u32 sN, sP, 20  */
  { 0x007f0000fffcffff, 0xdc508014, 48, 0 },        /* gfx9: global_load_dword vN, vM, s[P:P+1] offset:20  */
  { 0x007f0000fffcefff, 0xdc308014, 48, 0 },        /* gfx10.  */
  { 0x001fffffffffe03f, 0x00000014c0020000, 0, 1 }, /* gfx8 and gfx9: s_load_dword sN, s[0:1], 20  */
  { 0x001fffffffffe03f, 0x00000014f4000000, 0, 1 }, /* gfx10 and gfx11.  */
};

static bool
holds_a_reader (const unsigned char *code, size_t size, uint64_t packet_register)
{
  unsigned seen[sizeof readers / sizeof *readers] = { 0 };
  for (size_t offset = 0; offset + sizeof (uint64_t) <= size; offset += sizeof (uint32_t))
    {
      uint64_t instruction;
      memcpy (&instruction, code + offset, sizeof instruction);
      for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
        if ((instruction & readers[i].mask) == (readers[i].bits | packet_register << readers[i].register_shift)
            && ++seen[i] > readers[i].in_prologue)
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
  size_t size;
  const unsigned char *code
      = gcn_code_object_function (kernel->executable->elf, kernel->executable->elf_size, kernel->name, &size);
  return code && holds_a_reader (code, size, packet_register);
}
