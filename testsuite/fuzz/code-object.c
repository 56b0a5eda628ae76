/* A program or code object: search it, list its kernels, and load what is found onto the software device.  */
#include "common/hsa-api.h"
#include "common/images.h"
#include "common/libgomp-file.h"
#include "testsuite/fuzz/fuzz.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static hsa_agent_t gpu;

static hsa_status_t
note_agent (hsa_agent_t agent, void *data)
{
  (void)data;
  gpu = agent; /* The CPU comes first.  */
  return HSA_STATUS_SUCCESS;
}

static bool
look_up (const char *name, size_t length, void *data)
{
  REQUIRE (strcmp (name + length, ".kd") == 0);
  hsa_executable_symbol_t symbol;
  uint32_t size;
  if (hsa_executable_get_symbol_by_name (*(hsa_executable_t *)data, name, &gpu, &symbol) == HSA_STATUS_SUCCESS)
    hsa_executable_symbol_get_info (symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_PRIVATE_SEGMENT_SIZE, &size);
  return true;
}

/* A copy on the heap lets the sanitizer see a read past either end, which it cannot in a mapped file.  */
static bool
load (const struct gcn_code_object *found, void *data)
{
  (void)data;
  void *copy = memcpy (malloc (found->size), found->elf, found->size);
  struct gcn_code_object object;
  REQUIRE (gcn_code_object_parse (copy, found->size, &object) && object.size == found->size);
  hsa_code_object_reader_t reader;
  hsa_executable_t executable;
  REQUIRE (hsa_code_object_reader_create_from_memory (copy, object.size, &reader) == HSA_STATUS_SUCCESS);
  REQUIRE (hsa_executable_create_alt (HSA_PROFILE_FULL, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable)
           == HSA_STATUS_SUCCESS);
  hsa_executable_load_agent_code_object (executable, gpu, reader, NULL, NULL);
  hsa_executable_freeze (executable, NULL);
  gcn_code_object_kernels (&object, look_up, &executable);
  hsa_executable_destroy (executable);
  hsa_code_object_reader_destroy (reader);
  free (copy);
  return true;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  static int file;
  static char path[32];
  if (!gpu.handle)
    {
      setenv ("SOFTGCN_MEMORY", "64M", 1);
      REQUIRE (hsa_init () == HSA_STATUS_SUCCESS && hsa_iterate_agents (note_agent, NULL) == HSA_STATUS_SUCCESS);
      file = memfd_create ("input", MFD_CLOEXEC);
      snprintf (path, sizeof path, "/proc/self/fd/%d", file);
    }
  REQUIRE (pwrite (file, data, size, 0) == (ssize_t)size && ftruncate (file, (off_t)size) == 0);
  struct gcn_error error;
  REQUIRE (gcn_images_in_file (path, load, NULL, &error));
  if (size < 1024)
    gcn_libgomp_check (path, &error);
  return 0;
}
