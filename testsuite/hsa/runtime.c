/* runtime.c - Agents, signals, code objects and the life of the runtime.  */
#include "common/images.h"
#include "testsuite/hsa/client.h"

#include <elf.h>
#include <sys/wait.h>

static hsa_status_t
print_isa (hsa_isa_t isa, void *unused)
{
  (void)unused;
  char name[128] = "";
  OK (hsa_isa_get_info_alt (isa, HSA_ISA_INFO_NAME, name));
  printf (" %s", strstr (name, "gfx"));
  return HSA_STATUS_INFO_BREAK;
}

CASE (list)
{
  printf ("%u GPUs\n", gpu_count);
  for (unsigned i = 0; i < gpu_count; i++)
    {
      char uuid[64], product[64];
      OK (hsa_agent_get_info (gpus[i], (hsa_agent_info_t)HSA_AMD_AGENT_INFO_UUID, uuid));
      OK (hsa_agent_get_info (gpus[i], (hsa_agent_info_t)HSA_AMD_AGENT_INFO_PRODUCT_NAME, product));
      CHECK (strcmp (product, "Software GCN device") == 0);
      printf ("%s", uuid);
      hsa_agent_iterate_isas (gpus[i], print_isa, NULL);
      puts ("");
    }
}

CASE (signal_operations)
{
  const hsa_signal_t signal = new_signal (12);
  hsa_signal_add_relaxed (signal, 3);
  hsa_signal_and_scacquire (signal, 6);
  hsa_signal_or_screlease (signal, 9);
  hsa_signal_xor_scacq_screl (signal, 5);
  CHECK (hsa_signal_cas_relaxed (signal, 1, 2) == 10 && hsa_signal_cas_relaxed (signal, 10, -4) == 10);
  CHECK (hsa_signal_exchange_relaxed (signal, 8) == -4);
  CHECK (hsa_signal_wait_relaxed (signal, HSA_SIGNAL_CONDITION_GTE, 8, UINT64_MAX, HSA_WAIT_STATE_ACTIVE) == 8);
  CHECK (hsa_signal_wait_relaxed (signal, HSA_SIGNAL_CONDITION_LT, 8, 2000000, HSA_WAIT_STATE_BLOCKED) == 8);
  OK (hsa_signal_destroy (signal));
}

/* Counts another signal down, for as long as its own is raised.  */
static bool
count_down (hsa_signal_value_t value, void *data)
{
  const hsa_signal_t *counter = data;
  CHECK (value == 5);
  hsa_signal_subtract_screlease (*counter, 1);
  return hsa_signal_load_scacquire (*counter) > 0;
}

CASE (handlers_and_wait_any)
{
  static hsa_signal_t signals[2];
  hsa_signal_condition_t conditions[] = { HSA_SIGNAL_CONDITION_LT, HSA_SIGNAL_CONDITION_EQ };
  hsa_signal_value_t operands[] = { 0, 0 }, value = -1;
  signals[0] = new_signal (1);
  signals[1] = new_signal (3);
  OK (hsa_amd_signal_async_handler (signals[0], HSA_SIGNAL_CONDITION_GTE, 2, count_down, &signals[1]));
  CHECK (hsa_amd_signal_wait_any (2, signals, conditions, operands, 2000000, HSA_WAIT_STATE_BLOCKED, &value) >= 2);
  hsa_signal_store_screlease (signals[0], 5);
  CHECK (hsa_amd_signal_wait_any (2, signals, conditions, operands, UINT64_MAX, HSA_WAIT_STATE_BLOCKED, &value) == 1);
  usleep (20000);
  CHECK (value == 0 && hsa_signal_load_scacquire (signals[1]) == 0);
}

/* More signals than the driver has events.  */
CASE (many_signals)
{
  void *host = allocate_shared (8), *device = allocate (gpus[0], 8);
  for (int i = 0; i < 5000; i++)
    CHECK (hsa_signal_load_relaxed (new_signal (i)) == i);
  copy_and_wait (device, gpus[0], host, cpu, 8);
}

CASE (waits_return_early)
{
  CHECK (hsa_signal_wait_scacquire (new_signal (1), HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED)
         == 1);
}

CASE (gpu_only_signal)
{
  hsa_signal_t signal;
  OK (hsa_amd_signal_create (0, 0, NULL, HSA_AMD_SIGNAL_AMD_GPU_ONLY, &signal));
  FAILS (hsa_amd_signal_async_handler (signal, HSA_SIGNAL_CONDITION_NE, 0, count_down, NULL));
  await_zero (signal);
}

CASE (fork)
{
  const hsa_amd_memory_pool_t pool = pool_of (gpus[0], COARSE);
  const hsa_signal_t signal = new_signal (1);
  void *block;
  int status;
  if (fork () == 0)
    _exit (hsa_amd_memory_pool_allocate (pool, 8 << 20, 0, &block) == HSA_STATUS_SUCCESS);
  CHECK (wait (&status) > 0 && status == 0);
  if (fork () == 0)
    _exit (hsa_signal_load_relaxed (signal) != 1);
  CHECK (wait (&status) > 0 && status != 0);
  CHECK (hsa_signal_load_relaxed (signal) == 1);
}

CASE (init_is_counted)
{
  for (int round = 0; round < 3; round++)
    {
      hsa_signal_t signal;
      OK (hsa_init ());
      OK (hsa_shut_down ());
      new_queue (NULL);
      copy_and_wait (allocate (gpus[0], 1 << 20), gpus[0], allocate_shared (1 << 20), cpu, 1 << 20);
      OK (hsa_shut_down ());
      CHECK (hsa_signal_create (0, 0, NULL, &signal) == HSA_STATUS_ERROR_NOT_INITIALIZED);
      CHECK (hsa_shut_down () == HSA_STATUS_ERROR_NOT_INITIALIZED);
      start_runtime ();
    }
}

static _Alignas (8) unsigned char image[1 << 20];
static size_t image_size;

static bool
keep_image (const struct gcn_code_object *object, void *unused)
{
  (void)unused;
  CHECK (object->size <= sizeof image);
  memcpy (image, object->elf, image_size = object->size);
  return false;
}

/* The argument names a program built from image.c.  */
static void
read_image (void)
{
  struct gcn_error err;
  CHECK (gcn_images_in_file (case_argument, keep_image, NULL, &err) && image_size);
}

static hsa_status_t
load (const void *elf, size_t size, hsa_executable_t *executable)
{
  hsa_code_object_reader_t reader;
  OK (hsa_code_object_reader_create_from_memory (elf, size, &reader));
  OK (hsa_executable_create_alt (HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, executable));
  const hsa_status_t status = hsa_executable_load_agent_code_object (*executable, gpus[0], reader, NULL, NULL);
  return status == HSA_STATUS_SUCCESS ? hsa_executable_freeze (*executable, NULL) : status;
}

static uint64_t
symbol_info (hsa_executable_t executable, const char *name, hsa_executable_symbol_info_t attribute)
{
  hsa_executable_symbol_t symbol;
  uint64_t value = 0;
  OK (hsa_executable_get_symbol_by_name (executable, name, &gpus[0], &symbol));
  OK (hsa_executable_symbol_get_info (symbol, attribute, &value));
  return value;
}

CASE (load)
{
  hsa_executable_t executable;
  hsa_executable_symbol_t symbol;
  read_image ();
  OK (load (image, image_size, &executable));
  CHECK (symbol_info (executable, "_init_array.kd", HSA_EXECUTABLE_SYMBOL_INFO_TYPE) == HSA_SYMBOL_KIND_KERNEL);
  CHECK (symbol_info (executable, "_init_array.kd", HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_GROUP_SEGMENT_SIZE) == 65536);
  CHECK (symbol_info (executable, "primes", HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE) == 12);
  FAILS (hsa_executable_get_symbol_by_name (executable, "absent", &gpus[0], &symbol));

  /* The table's first entry is a relocated pointer to the variable.  */
  const uint64_t table = symbol_info (executable, ".offload_var_table", HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
  int *address, primes[3];
  OK (hsa_memory_copy (&address, (void *)table, sizeof address));
  CHECK ((uintptr_t)address == symbol_info (executable, "primes", HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS));
  OK (hsa_memory_copy (primes, address, sizeof primes));
  CHECK (primes[0] == 2 && primes[2] == 5);
  OK (hsa_executable_destroy (executable));
}

CASE (misfit)
{
  hsa_executable_t executable;
  read_image ();
  CHECK (load (image, image_size, &executable) == HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);
}

/* Whether the image loads with another header: FLAGS=e_flags and VERSION, from the environment.  */
CASE (retagged)
{
  hsa_executable_t executable;
  read_image ();
  Elf64_Ehdr *header = (Elf64_Ehdr *)image;
  header->e_flags = (uint32_t)strtoul (getenv ("FLAGS") ?: "0", NULL, 16);
  header->e_ident[EI_ABIVERSION] = (unsigned char)(atoi (getenv ("VERSION") ?: "4") - 2);
  puts (load (image, image_size, &executable) == HSA_STATUS_SUCCESS ? "loaded" : "refused");
}

/* Whatever is damaged, the loader answers with a status.  */
CASE (damaged_images)
{
  read_image ();
  int refused = 0;
  for (int round = 0; round < 3000; round++)
    {
      const size_t size = round % 10 ? image_size : 1 + random_below ((uint32_t)image_size);
      unsigned char *damaged = memcpy (malloc (size), image, size);
      for (int i = 0; i < 8; i++)
        damaged[random_below ((uint32_t)size)] = (unsigned char)random_below (256);
      hsa_executable_t executable;
      refused += load (damaged, size, &executable) != HSA_STATUS_SUCCESS;
      OK (hsa_executable_destroy (executable));
      free (damaged);
    }
  CHECK (refused > 300 && refused < 3000);
}
