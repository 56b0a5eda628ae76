/* isa-run ARCH CODE: run snippets of machine code inside harness.s, one for each line of standard input.

   A line is "SNIPPET SEED CHANGES" or "SNIPPET SEED CHANGES => CHANGES".  The first changes are made to a random state.
   The snippet must make exactly the second ones; without them, a hash of the final state is printed.  A change is
   FIRST,STRIDE,MASK,VALUE: for each bit N of MASK, word FIRST + N * STRIDE becomes VALUE.  */
#include "device/execute/processor.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum
{
  STATE_WORDS = 1856,
  SCC_WORD = 20,
  SNIPPET_WORD = 22,
  SNIPPET_TABLE = 16 /* In words, after the kernel descriptor.  */
};

/* The state straddles a 4 GiB boundary, so that address arithmetic carries.  */
static const uint64_t code_address = 0x10000000, state_address = 0x200000000 - 4096;
static uint32_t code[1 << 20], state[STATE_WORDS], expected[STATE_WORDS];

static const char *
apply_changes (const char *text, uint32_t *words)
{
  uint32_t first, stride, value;
  uint64_t mask;
  for (int used; sscanf (text, "%u,%u,%" SCNx64 ",%x%n", &first, &stride, &mask, &value, &used) == 4; text += used)
    for (uint32_t bit = 0; bit < 64; bit++)
      if (mask >> bit & 1)
        words[first + bit * stride] = value;
  return text;
}

static void
report (const char *rest)
{
  const char *arrow = strstr (rest, "=>");
  uint64_t hash = 0;
  if (arrow)
    apply_changes (arrow + 2, expected);
  for (uint32_t i = 0; i < STATE_WORDS; i++)
    {
      hash = (hash + (i == SNIPPET_WORD ? 0 : state[i])) * 0x9e3779b97f4a7c15;
      if (arrow && state[i] != expected[i])
        {
          printf ("word %u is %08x, not %08x\n", i, state[i], expected[i]);
          return;
        }
    }
  printf (arrow ? "ok\n" : "hash %" PRIx64 "\n", hash);
}

static void
run_line (struct processor *processor, char *line)
{
  const uint32_t snippet = strtoul (line, &line, 10);
  srand48 (strtol (line, &line, 10));
  for (uint32_t i = 0; i < STATE_WORDS; i++)
    state[i] = mrand48 ();
  state[SCC_WORD] &= 1;
  state[SNIPPET_WORD] = code_address + code[SNIPPET_TABLE + snippet];
  state[SNIPPET_WORD + 1] = 0;
  const char *rest = apply_changes (line, state);
  memcpy (expected, state, sizeof state);

  const struct dispatch dispatch = { .grid_size = { 64, 1, 1 },
                                     .group_size = { 64, 1, 1 },
                                     .group_segment_size = 1024,
                                     .kernel_object = code_address,
                                     .kernarg_address = state_address,
                                     .lds_aperture = UINT64_C (1) << 48 };
  struct fault fault;
  if (processor_run (processor, &dispatch, &fault))
    report (rest);
  else
    printf ("fault in lane %u: %s\n", fault.lane, fault.what);
}

int
main (int argc, char **argv)
{
  FILE *file = argc == 3 ? fopen (argv[2], "rb") : NULL;
  if (!file)
    return 2;
  const size_t size = fread (code, 1, sizeof code, file);
  fclose (file);

  struct gcn_error err;
  struct space *space = space_create ();
  space_map (space, &(struct mapping){ code_address, size, (uint8_t *)code, false });
  space_map (space, &(struct mapping){ state_address, sizeof state, (uint8_t *)state, true });
  struct processor *processor = processor_create (gcn_arch_by_name (argv[1]), space, &err);
  if (!processor)
    {
      puts (err.message);
      return 77;
    }
  char *line = NULL;
  for (size_t capacity = 0; getline (&line, &capacity, stdin) > 0;)
    run_line (processor, line);
  free (line);
  processor_destroy (processor);
  space_destroy (space);
  return 0;
}
