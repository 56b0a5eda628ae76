/* isa-decode ARCH rows: list the opcode table.  isa-decode ARCH: decode each pair of hex words on standard input.  */
#include "device/isa/decode.h"

#include <stdio.h>

static const char *const encodings[] = { "SOP1", "SOP2", "SOPK",  "SOPC", "SOPP", "SMEM",   "VOP1", "VOP2",
                                         "VOPC", "VOP3", "VOP3P", "DS",   "FLAT", "GLOBAL", "MUBUF" };
static const char *const types[]
    = { "NO", "I8", "U16", "I16", "U24", "I24", "U32", "I32", "A32", "U64", "I64", "F16", "F16", "F32", "F64", "FLAG" };

int
main (int argc, char **argv)
{
  const struct gcn_arch *arch = gcn_arch_by_name (argv[1]);
  if (argc > 2)
    {
      for (const struct gcn_opcode *row = gcn_opcodes; row < gcn_opcodes + gcn_opcode_count; row++)
        if (row->number[arch->generation] != GCN_NO_NUMBER)
          printf ("%s %s %s {%s %s %s} %d\n", row->name, encodings[row->encoding], types[row->result],
                  types[row->operand[0]], types[row->operand[1]], types[row->operand[2]], row->flag != GCN_FLAG_NO);
      return 0;
    }
  for (uint32_t words[GCN_MAX_WORDS] = { 0 }; scanf ("%x %x", &words[0], &words[1]) == 2;)
    {
      const struct gcn_instruction in = gcn_decode (arch, words);
      printf ("%s %u\n", in.opcode ? in.opcode->name : "-", in.size);
    }
  return 0;
}
