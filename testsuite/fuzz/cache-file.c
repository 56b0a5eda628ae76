/* A file of the JIT's cache.  The input is saved as code, and is then also the damage done to that file: its first two
   bytes give a place, and the third what to flip there, or with 0 to cut the file there.  */
#include "device/jit/store.h"
#include "testsuite/fuzz/fuzz.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <unistd.h>

static struct jit_store store;
static const struct ir_region region = { .size = sizeof region };

static int
open_the_file (void)
{
  char *pattern;
  glob_t files;
  REQUIRE (asprintf (&pattern, "%s/*/*", store.directory) >= 0 && glob (pattern, 0, NULL, &files) == 0);
  const int file = open (files.gl_pathv[0], O_RDWR | O_CLOEXEC);
  REQUIRE (files.gl_pathc == 1 && file >= 0);
  globfree (&files);
  free (pattern);
  return file;
}

int
LLVMFuzzerTestOneInput (const uint8_t *data, size_t size)
{
  struct gcn_error error;
  if (!store.directory)
    {
      REQUIRE (getenv ("XDG_CACHE_HOME") && jit_store_init (&store, &error));
      jit_store_open (&store, "/proc/self/exe", 0);
      REQUIRE (store.directory);
    }
  if (size < 3)
    return 0;
  uint32_t loaded_size;
  jit_store_save (&store, &region, data, size);
  uint8_t *code = jit_store_load (&store, &region, &loaded_size);
  REQUIRE (code && loaded_size == size && memcmp (code, data, size) == 0);
  free (code);

  const int file = open_the_file ();
  const off_t place = (data[0] + 256 * data[1]) % lseek (file, 0, SEEK_END);
  uint8_t byte;
  REQUIRE (pread (file, &byte, 1, place) == 1);
  byte ^= data[2];
  REQUIRE (data[2] ? pwrite (file, &byte, 1, place) == 1 : ftruncate (file, place) == 0);
  REQUIRE (!jit_store_load (&store, &region, &loaded_size));

  /* And any bytes at all, or a size that must not be believed.  */
  REQUIRE (pwrite (file, data, size, 0) == (ssize_t)size && ftruncate (file, size % 16 ? (off_t)size : 1L << 32) == 0);
  free (jit_store_load (&store, &region, &loaded_size));
  close (file);
  return 0;
}
