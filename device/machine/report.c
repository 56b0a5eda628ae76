#include "device/machine/report.h"

#include "device/machine/block.h"
#include "device/machine/source.h"
#include "device/machine/window.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum
{
  NULL_REACH = 1 << 20, /* Addresses below this come from a null pointer.  */
  OVERRUN_REACH = 1 << 28
};

static const char *const fault_titles[] = {
  [FAULT_MEMORY] = "memory fault",
  [FAULT_LDS] = "LDS fault",
  [FAULT_STACK] = "stack overflow",
  [FAULT_INSTRUCTION] = "illegal instruction",
  [FAULT_TRAP] = "trap",
  [FAULT_DISPATCH] = "invalid packet",
  [FAULT_HOST] = "failure of the host",
  [FAULT_CANCELLED] = "interrupted",
};

static const char *const block_nouns[] = {
  [BLOCK_DEVICE] = "block of device memory",
  [BLOCK_HOST] = "block of host memory",
  [BLOCK_PINNED] = "block of pinned memory",
};

static void
print_block (FILE *out, uint64_t distance, const char *relation, const struct block *block)
{
  char digits[24];
  const int count = snprintf (digits, sizeof digits, "%" PRIu64, block->size);
  const bool vowel = digits[0] == '8' || (count % 3 == 2 && digits[0] == '1' && strchr ("18", digits[1]));
  fprintf (out, "%" PRIu64 " bytes %s %s %s-byte %s at %#" PRIx64, distance, relation, vowel ? "an" : "a", digits,
           block_nouns[block->kind], block->address);
}

static bool
is_host_page (uint64_t address)
{
  unsigned char resident;
  return mincore (as_pointer (address & -(uint64_t)getpagesize ()), 1, &resident) == 0;
}

static bool
print_overrun (FILE *out, struct gpu *gpu, uint64_t address, uint64_t reach)
{
  struct mapping mapping;
  struct block block;
  if (!space_nearest (gpu->space, address, &mapping) || !block_find (mapping.address, &block))
    return false;
  const uint64_t end = block.address + block.size;
  const uint64_t distance = address < block.address ? block.address - address : address - end;
  if (distance > reach)
    return false;
  print_block (out, distance, address < block.address ? "before" : "past", &block);
  return true;
}

static void
print_address (FILE *out, struct gpu *gpu, uint64_t address)
{
  struct block block;
  const bool in_block = block_find (address, &block);
  fputs ("  The address is ", out);
  if (in_block && block.mapped & gpu_bit (gpu))
    {
      print_block (out, address - block.address, "into", &block);
      fputs (", and the access runs past its end", out);
    }
  else if (in_block && block.owner)
    fprintf (out, "in the memory of device %u, which device %u has no access to", block.owner->index, gpu->index);
  else if (in_block)
    {
      print_block (out, address - block.address, "into", &block);
      fputs (", which this device was not given access to", out);
    }
  else if (address < NULL_REACH)
    fprintf (out, "a null pointer plus %" PRIu64, address);
  else if (gpu_is_unified (gpu) && !windows_hold (address) && is_host_page (address))
    fputs ("host memory whose protection forbids that", out);
  else if (block_find_pinned (as_pointer (address), &block))
    fputs ("the host's address of pinned memory; a GPU needs the one that pinning returned", out);
  else if (block_find_freed (address, &block) && (block.address != (uintptr_t)block.host || !is_host_page (address)))
    {
      print_block (out, address - block.address, "into", &block);
      fputs (", which has been freed", out);
    }
  else if (!windows_hold (address) && is_host_page (address))
    {
      if (!print_overrun (out, gpu, address, 64))
        fputs ("host memory that is not mapped.\n  Name the data in a map or copy clause.  A pointer inside a "
               "structure needs its own: map(s.p[0:n])",
               out);
    }
  else if (!print_overrun (out, gpu, address, OVERRUN_REACH))
    fputs ("not in or near any memory of the host or the device", out);
  fputs (".\n", out);
}

struct backtrace
{
  FILE *out;
  unsigned depth;
  bool lacks_lines;
};

static void
print_frame (const struct source_place *place, void *data)
{
  struct backtrace *trace = data;
  fprintf (trace->out, "    #%u %#" PRIx64 " in %s", trace->depth++, place->offset,
           place->function ? place->function : "??");
  if (place->file)
    fprintf (trace->out, " at %s:%d", place->file, place->line);
  fputs (place->inlined ? " (inlined)\n" : "\n", trace->out);
  trace->lacks_lines |= !place->file;
}

/* Begin a line that names the waves from WHERE's to LAST.  */
static void
print_waves (FILE *out, const hsa_kernel_dispatch_packet_t *kernel, const struct fault *where, uint32_t last)
{
  /* GCC's teams lie along X, and each of its threads is a wave.  */
  if (kernel->workgroup_size_x == 1 && where->group[1] == 0 && where->group[2] == 0)
    fprintf (out, "  In team %u, thread", where->group[0]);
  else
    fprintf (out, "  In workgroup (%u, %u, %u), wave", where->group[0], where->group[1], where->group[2]);
  if (last == where->wave)
    fprintf (out, " %u", last);
  else
    fprintf (out, "s %u to %u", where->wave, last);
}

static void
print_backtrace (struct backtrace *trace, const struct fault *where)
{
  trace->depth = 0;
  for (uint32_t i = 0; i < where->frame_count; i++)
    {
      const uint32_t first = i;
      while (i + 1 < where->frame_count && where->frames[i + 1] == where->frames[i])
        i++;
      source_visit (where->frames[i], print_frame, trace);
      if (i > first)
        fprintf (trace->out, "    ... and %u more of the same call\n", i - first);
    }
  if (where->frame_count == FAULT_MAX_FRAMES)
    fputs ("    ...\n", trace->out);
}

static void
print_hint (const struct backtrace *trace)
{
  if (trace->lacks_lines)
    fputs ("  Compile and link with -g for source lines.\n", trace->out);
}

static void
print_advice (FILE *out, struct gpu *gpu, const hsa_kernel_dispatch_packet_t *kernel, const struct fault *fault)
{
  if (fault->kind == FAULT_MEMORY)
    print_address (out, gpu, fault->address);
  else if (fault->kind == FAULT_STACK && kernel)
    fprintf (
        out,
        "  Each thread has %" PRIu64 " bytes of stack.  Use smaller local arrays or less recursion, or ask for "
        "more:\n  link with -foffload-options=-mstack-size=BYTES or, with gomp-gcn's plugin, set GCN_STACK_SIZE.\n",
        (uint64_t)fault->stack_size);
  else if (fault->kind == FAULT_LDS && kernel)
    fprintf (out, "  Each team has %u bytes of LDS.\n", kernel->group_segment_size);
}

/* The kernel's name or, lacking one, its address.  */
void
report_fault (struct gpu *gpu, const hsa_kernel_dispatch_packet_t *kernel, const struct fault *fault)
{
  /* One write keeps the report whole among other output.  */
  char *text = NULL, name[SOURCE_NAME_SIZE];
  size_t size = 0;
  FILE *memory = open_memstream (&text, &size), *out = memory ? memory : stderr;
  fprintf (out, "softgcn: %s", fault_titles[fault->kind]);
  if (fault->kind == FAULT_MEMORY && !fault->frame_count)
    fputs (" in a copy", out);
  else if (kernel)
    fprintf (out, " in kernel %s", source_kernel_name (kernel->kernel_object, name));
  fprintf (out, " on device %u (%s): %s\n", gpu->index, gpu->arch->name, fault->what);
  print_advice (out, gpu, kernel, fault);
  if (kernel && fault->frame_count)
    {
      struct backtrace trace = { .out = out };
      print_waves (out, kernel, fault, fault->wave);
      fprintf (out, ", lane %u:\n", fault->lane);
      print_backtrace (&trace, fault);
      print_hint (&trace);
    }
  if (memory && fclose (memory) == 0)
    fputs (text, stderr);
  free (text);
}

static int
compare_sightings (const void *left, const void *right)
{
  const struct sighting *a = left, *b = right;
  const uint64_t keys[][2] = { { (uintptr_t)a->packet, (uintptr_t)b->packet },
                               { a->where.group[2], b->where.group[2] },
                               { a->where.group[1], b->where.group[1] },
                               { a->where.group[0], b->where.group[0] },
                               { a->where.wave, b->where.wave } };
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

void
report_waves (const struct gpu *gpu, struct sighting *sightings, size_t count)
{
  struct backtrace trace = { .out = stderr };
  char name[SOURCE_NAME_SIZE];
  qsort (sightings, count, sizeof *sightings, compare_sightings);
  for (const struct sighting *next = sightings; next < sightings + count; next++)
    {
      if (next == sightings || next->packet != next[-1].packet)
        fprintf (stderr, "softgcn: interrupted in kernel %s on device %u (%s)\n",
                 source_kernel_name (next->kernel.kernel_object, name), gpu->index, gpu->arch->name);
      print_waves (stderr, &next->kernel, &next->where, next->last_wave);
      fputs (next->at_barrier ? ", at a barrier:\n" : ", running:\n", stderr);
      print_backtrace (&trace, &next->where);
    }
  print_hint (&trace);
}
