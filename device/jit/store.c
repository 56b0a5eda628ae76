#include "device/jit/store.h"
#include "common/settings.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#define XXH_INLINE_ALL
#include <xxhash.h>

enum
{
  DEFAULT_LIMIT = 256 << 20,
  /* Files are spread over subdirectories, each with its share of the limit, so that trimming reads few.  */
  SHARDS = 64,
  MAX_CODE_SIZE = 16 << 20
};

bool
jit_store_init (struct jit_store *store, struct gcn_error *err)
{
  *store = (struct jit_store){ .limit = DEFAULT_LIMIT };
  if (!gcn_setting_number ("SOFTGCN_CACHE_SIZE", 0, UINT64_C (1) << 40, &store->limit, err))
    return false;
  const char *cache = secure_getenv ("XDG_CACHE_HOME"), *home = secure_getenv ("HOME");
  const bool explicit = cache && cache[0] == '/';
  if (store->limit > 0 && (explicit || (home && home[0] == '/'))
      && asprintf (&store->directory, explicit ? "%s/gomp-gcn" : "%s/.cache/gomp-gcn", explicit ? cache : home) < 0)
    store->directory = NULL;
  return true;
}

void
jit_store_free (struct jit_store *store)
{
  free (store->directory);
  store->directory = NULL;
}

/* What LLVM looks at to choose instructions.  */
static uint64_t
hash_processor (uint64_t seed)
{
#ifdef __x86_64__
  static const uint32_t leaves[][2] = { { 0, 0 }, { 1, 0 }, { 7, 0 }, { 7, 1 }, { 0xd, 0 }, { 0x80000001, 0 } };
  for (size_t i = 0; i < sizeof leaves / sizeof *leaves; i++)
    {
      uint32_t words[4] = { 0 };
      __get_cpuid_count (leaves[i][0], leaves[i][1], &words[0], &words[1], &words[2], &words[3]);
      if (leaves[i][0] == 1)
        words[1] = 0; /* The number of this core.  */
      seed = XXH3_64bits_withSeed (words, sizeof words, seed);
    }
#endif
  return seed;
}

/* The code is going to be executed, so nobody else may be able to write it.  */
static bool
make_private_directory (char *path)
{
  char *last = strrchr (path, '/');
  *last = '\0';
  mkdir (path, 0700);
  *last = '/';
  mkdir (path, 0700);
  struct stat status;
  return lstat (path, &status) == 0 && S_ISDIR (status.st_mode) && status.st_uid == geteuid ()
         && (status.st_mode & 077) == 0;
}

void
jit_store_open (struct jit_store *store, const char *compiler, uint32_t options)
{
  struct stat build;
  if (!store->directory || stat (compiler, &build) != 0 || !make_private_directory (store->directory))
    {
      jit_store_free (store);
      return;
    }
  const int64_t identity[] = { build.st_size, build.st_mtim.tv_sec, build.st_mtim.tv_nsec, options };
  store->seed = hash_processor (XXH3_64bits (identity, sizeof identity));
}

/* Returns the seed for the hash of the file's contents, which ties those to the name.  */
static uint64_t
name_file (const struct jit_store *store, const struct ir_region *region, char path[PATH_MAX])
{
  const XXH128_hash_t key = XXH3_128bits_withSeed (region, region->size, store->seed);
  snprintf (path, PATH_MAX, "%s/%02" PRIx64 "/%016" PRIx64 "%016" PRIx64, store->directory, key.low64 % SHARDS,
            key.high64, key.low64);
  return key.high64;
}

uint8_t *
jit_store_load (const struct jit_store *store, const struct ir_region *region, uint32_t *size)
{
  if (!store->directory)
    return NULL;
  char path[PATH_MAX];
  const uint64_t seed = name_file (store, region, path);
  const int file = open (path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  if (file < 0)
    return NULL;

  struct stat status;
  uint64_t hash;
  const bool plausible = fstat (file, &status) == 0 && status.st_uid == geteuid ()
                         && status.st_size > (off_t)sizeof hash && status.st_size < MAX_CODE_SIZE;
  *size = plausible ? status.st_size - sizeof hash : 0;
  uint8_t *code = plausible ? malloc (*size) : NULL;
  if (code
      && (readv (file, (struct iovec[]){ { &hash, sizeof hash }, { code, *size } }, 2) != status.st_size
          || hash != XXH3_64bits_withSeed (code, *size, seed)))
    {
      free (code);
      code = NULL;
    }
  close (file);
  return code;
}

struct use
{
  time_t time;
  uint64_t bytes;
  const char *name;
};

static int
latest_first (const void *a, const void *b)
{
  const time_t x = ((const struct use *)a)->time, y = ((const struct use *)b)->time;
  return (x < y) - (x > y);
}

/* Delete the files that were used longest ago until DIRECTORY takes at most LIMIT bytes.  */
static void
trim (const char *directory, uint64_t limit)
{
  struct dirent **entries = NULL;
  const int files = open (directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (files < 0)
    return;
  const int32_t count = scandirat (files, ".", &entries, NULL, NULL);
  struct use *uses = count > 0 ? calloc (count, sizeof *uses) : NULL;
  size_t used = 0;
  struct stat status;
  for (int32_t i = 0; uses && i < count; i++)
    if (fstatat (files, entries[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISREG (status.st_mode))
      uses[used++] = (struct use){ status.st_atime, (uint64_t)status.st_blocks * 512, entries[i]->d_name };
  if (uses)
    qsort (uses, used, sizeof *uses, latest_first);
  for (uint64_t i = 0, total = 0; i < used; i++)
    if ((total += uses[i].bytes) > limit)
      unlinkat (files, uses[i].name, 0);
  for (int32_t i = 0; i < count; i++)
    free (entries[i]);
  free (entries);
  free (uses);
  close (files);
}

void
jit_store_save (const struct jit_store *store, const struct ir_region *region, const uint8_t *code, uint32_t size)
{
  if (!store->directory)
    return;
  char path[PATH_MAX], shard[PATH_MAX], draft[PATH_MAX + sizeof ".XXXXXX"];
  uint64_t hash = XXH3_64bits_withSeed (code, size, name_file (store, region, path));
  snprintf (draft, sizeof draft, "%s.XXXXXX", path);
  *strrchr (memcpy (shard, path, sizeof path), '/') = '\0';
  mkdir (shard, 0700);
  const int file = mkostemp (draft, O_CLOEXEC);
  if (file < 0)
    return;
  const bool written = writev (file, (struct iovec[]){ { &hash, sizeof hash }, { (void *)code, size } }, 2)
                       == (ssize_t)(sizeof hash + size);
  if (close (file) != 0 || !written || rename (draft, path) != 0)
    unlink (draft);
  trim (shard, store->limit / SHARDS);
}
