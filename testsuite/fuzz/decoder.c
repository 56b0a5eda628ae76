/* Machine code: any bytes lift to a well-formed block, if only one that calls them illegal.  The first word chooses the
   processor and the variant.  */
#include "device/lift/lift.h"
#include "testsuite/fuzz/fuzz.h"

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static struct ir_builder builder;
  if (size < 2 * sizeof (uint32_t))
    return 0;
  const struct gcn_arch *arch = &gcn_archs[data[0] % gcn_arch_count];
  const uint8_t *code = data + sizeof (uint32_t);
  size -= sizeof (uint32_t);
  struct ir_block *block = lift_block (&builder, arch, data[1] % (LIFT_LANE_STACKS + 1), code, size);
  REQUIRE (block && block->code_size <= size && block->node_count <= IR_MAX_NODES);
  for (uint32_t i = 1; i < block->node_count; i++)
    for (size_t operand = 0; operand < sizeof block->nodes->arg / sizeof (ir_ref); operand++)
      REQUIRE (block->nodes[i].arg[operand] < i);
  if (block->event == IR_ILLEGAL)
    {
      const uint64_t at = ir_location_address (block->target[0]);
      char text[200] = "";
      REQUIRE (at <= size);
      lift_describe_illegal (arch, code + at, size - at, text, sizeof text);
      REQUIRE (text[0]);
    }
  free (block);
  return 0;
}
