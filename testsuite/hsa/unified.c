/* unified.c - GPUs with XNACK on, and APUs.  */
#include "testsuite/hsa/client.h"

#include <sys/mman.h>

/* A kernel copies a word.  */
static void
relay (const uint32_t *from, uint32_t *to)
{
  static hsa_queue_t *queue;
  static hsa_kernel_dispatch_packet_t packet;
  if (!queue)
    {
      queue = new_queue (NULL);
      packet = relay_packet (NULL, NULL, new_signal (0));
    }
  memcpy (packet.kernarg_address, (const void *[]){ from, to }, 2 * sizeof from);
  hsa_signal_store_relaxed (packet.completion_signal, 1);
  submit (queue, &packet);
  await_zero (packet.completion_signal);
}

static uint32_t *
map_words (size_t size)
{
  return mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

CASE (memory_model)
{
  bool unified, direct;
  OK (hsa_system_get_info (HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, &unified));
  OK (hsa_agent_get_info (gpus[0], (hsa_agent_info_t)HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS, &direct));
  printf ("unified=%d direct=%d\n", unified, direct);
}

/* Constants, variables, the stack, and memory that comes and goes.  */
CASE (unified_kernels)
{
  static const uint32_t constant = 11;
  static uint32_t variable;
  uint32_t local = 0;
  relay (&constant, &variable);
  relay (&variable, &local);
  CHECK (local == 11);
  for (uint32_t round = 1; round <= 60; round++)
    {
      const uint32_t count = 1 + random_below (UINT32_C (1) << random_below (27));
      uint32_t *words = malloc (count * sizeof *words), *device = allocate (gpus[0], count * sizeof *words);
      words[count - 1] = round;
      relay (&words[count - 1], device);
      relay (device, words);
      CHECK (words[0] == round);
      free (words);
      OK (hsa_amd_memory_pool_free (device));
    }
}

CASE (unified_copies)
{
  char text[] = "not pinned", back[sizeof text], *device = allocate (gpus[0], sizeof text);
  copy_and_wait (device, gpus[0], text, cpu, sizeof text);
  copy_and_wait (back, cpu, device, gpus[0], sizeof text);
  CHECK (strcmp (back, text) == 0);
}

CASE (unified_after_munmap)
{
  uint32_t *words = map_words (3 * 4096), one = 1;
  relay (&one, words + 1024);
  CHECK (words[1024] == 1 && munmap (words + 1024, 4096) == 0);
  expect_fault (words + 1024);
  relay (&one, words + 1024);
}

CASE (unified_read_only)
{
  uint32_t *words = map_words (4096), one = 1;
  relay (&one, words);
  CHECK (mprotect (words, 4096, PROT_READ) == 0);
  relay (words, &one);
  expect_fault (words);
  relay (&one, words);
}

CASE (apu_shares_its_memory)
{
  for (size_t size = 8; size <= 8 << 20; size *= 1024)
    {
      uint32_t *device = allocate (gpus[0], size);
      CHECK ((uintptr_t)device % 4096 == 0);
      device[0] = 5;
      relay (&device[0], &device[size / 4 - 1]);
      CHECK (device[size / 4 - 1] == 5);
    }
}
