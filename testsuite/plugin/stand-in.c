/* stand-in.c - A library that loads and calls the plugin as the libgomp of GCC 15 and 16 do, which cannot be had with
   offloading here.  Its symbol versions decide which generation the plugin takes it for.  */
#include "check.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/param.h>

#define HOST (-1)

#define CALLBACK(name)                                                                                                 \
  void GOMP_PLUGIN_##name (void);                                                                                      \
  void GOMP_PLUGIN_##name (void) { abort (); }

CALLBACK (target_task_completion)
CALLBACK (acc_default_dim)
CALLBACK (goacc_profiling_dispatch)
CALLBACK (target_rev)

void *GOMP_PLUGIN_goacc_thread (void);
int main (int argc, char **argv);

void *
GOMP_PLUGIN_goacc_thread (void)
{
  return NULL;
}

static void *plugin;

static void *
entry (const char *name)
{
  void *function = dlsym (plugin, name);
  CHECK (function);
  return function;
}

/* Every argument is an integer or a pointer, and sizes must be passed as size_t.  */
#define CALL(type, name, ...) ((type (*) ())entry ("GOMP_OFFLOAD_" #name)) (__VA_ARGS__)

static void
check_memset (void)
{
  unsigned char expected[40], found[sizeof expected];
  unsigned char *block = CALL (void *, alloc, 0, sizeof expected);
  for (size_t start = 0; start < 5; start++)
    for (size_t size = 0; size < 14; size++)
      {
        memset (expected, 1, sizeof expected);
        CHECK (CALL (bool, memset, 0, block, 1, sizeof expected) && CALL (bool, memset, 0, block + start, 0x1a7, size));
        memset (expected + start, 0xa7, size);
        CHECK (CALL (bool, dev2host, 0, found, block, sizeof found) && memcmp (found, expected, sizeof found) == 0);
      }
  CHECK (!CALL (bool, memset, 0, block + 1, 0, sizeof expected));
}

static void
check_queued_copy_on_device (void)
{
  char back[6] = "", *first = CALL (void *, alloc, 0, sizeof back), *second = CALL (void *, alloc, 0, sizeof back);
  void *queue = CALL (void *, openacc_async_construct, 0);
  CHECK (CALL (bool, openacc_async_host2dev, 0, first, "hello", sizeof back, queue));
  CHECK (CALL (bool, openacc_async_dev2dev, 0, second, first, sizeof back, queue));
  CHECK (CALL (bool, openacc_async_dev2host, 0, back, second, sizeof back, queue));
  CHECK (CALL (bool, openacc_async_synchronize, queue) && strcmp (back, "hello") == 0);
}

struct side
{
  int device;
  unsigned char *bytes, *model;
  size_t pitch, rows, x, y, z;
};

static struct side
random_side (unsigned *seed, const size_t volume[3], bool on_device, size_t *size)
{
  struct side side = { on_device ? 0 : HOST, .x = rand_r (seed) % 6, .y = rand_r (seed) % 3, .z = rand_r (seed) % 2 };
  const size_t width = side.x + volume[0] + rand_r (seed) % 9, alignment = rand_r (seed) % 8 ? 4 : 1;
  side.pitch = roundup (width, alignment);
  side.rows = side.y + volume[1] + rand_r (seed) % 3;
  *size = side.pitch * side.rows * (side.z + volume[2]);
  side.model = malloc (*size);
  side.bytes = on_device ? CALL (void *, alloc, 0, *size) : malloc (*size);
  CHECK (side.model && side.bytes);
  const unsigned salt = rand_r (seed);
  for (size_t i = 0; i < *size; i++)
    side.model[i] = (unsigned char)((i + salt) % 251);
  CHECK (on_device ? CALL (bool, host2dev, 0, side.bytes, side.model, *size)
                   : !!memcpy (side.bytes, side.model, *size));
  return side;
}

static unsigned char *
model_row (const struct side *side, size_t plane, size_t row)
{
  return side->model + ((side->z + plane) * side->rows + side->y + row) * side->pitch + side->x;
}

static void
discard (const struct side *side)
{
  free (side->model);
  if (side->device == HOST)
    free (side->bytes);
  else
    CHECK (CALL (bool, free, 0, side->bytes));
}

/* The plugin may leave a copy to libgomp, but must then have changed nothing.  */
static bool
check_rectangle (unsigned *seed, const size_t volume[3], int way)
{
  size_t size;
  const struct side from = random_side (seed, volume, way != 0, &size),
                    to = random_side (seed, volume, way != 1, &size);
  const int result
      = volume[2] == 1 && to.z + from.z == 0
            ? CALL (int, memcpy2d, to.device, from.device, volume[0], volume[1], to.bytes, to.x, to.y, to.pitch,
                    from.bytes, from.x, from.y, from.pitch)
            : CALL (int, memcpy3d, to.device, from.device, volume[0], volume[1], volume[2], to.bytes, to.x, to.y, to.z,
                    to.pitch, to.rows, from.bytes, from.x, from.y, from.z, from.pitch, from.rows);
  CHECK (result != 0);
  for (size_t plane = 0; result == 1 && plane < volume[2]; plane++)
    for (size_t row = 0; row < volume[1]; row++)
      memcpy (model_row (&to, plane, row), model_row (&from, plane, row), volume[0]);
  unsigned char *found = malloc (size);
  CHECK (to.device == HOST ? !!memcpy (found, to.bytes, size) : CALL (bool, dev2host, 0, found, to.bytes, size));
  CHECK (memcmp (found, to.model, size) == 0);
  free (found);
  discard (&from);
  discard (&to);
  return result == 1;
}

static void
check_rectangles (void)
{
  static const size_t large[][3] = { { 1001, 1500, 2 }, { 301, 500, 9 } };
  unsigned seed = 1, done = 0;
  for (int round = 0; round < 240; round++)
    {
      const size_t small[3] = { 1 + rand_r (&seed) % 20, 1 + rand_r (&seed) % 5, 1 + rand_r (&seed) % 3 };
      done += check_rectangle (&seed, round < 12 ? large[round % 2] : small, round % 3);
    }
  printf ("%u of 240 rectangles\n", done);
}

static void
check_shared_memory (void)
{
  char *managed = CALL (void *, managed_alloc, 0, (size_t)8), *pinned = NULL,
       *block = CALL (void *, alloc, 0, (size_t)8);
  CHECK (managed && CALL (bool, page_locked_host_alloc, &pinned, (size_t)8));
  memcpy (managed, "managed", 8);
  /* A copy within the device faults unless the device itself can reach both sides.  */
  CHECK (CALL (bool, dev2dev, 0, block, managed, (size_t)8) && CALL (bool, dev2dev, 0, pinned, block, (size_t)8));
  CHECK (strcmp (pinned, "managed") == 0);
  CHECK (CALL (int, is_accessible_ptr, 0, managed + 1, (size_t)7) > 0);
  CHECK (CALL (int, is_accessible_ptr, 0, block, (size_t)8) > 0 && !CALL (int, is_accessible_ptr, 0, block, (size_t)9));
  CHECK (!CALL (int, is_accessible_ptr, 0, pinned, (size_t)9) && !CALL (int, is_accessible_ptr, 0, &block, (size_t)1));
  CHECK (CALL (bool, managed_free, 0, managed) && CALL (bool, page_locked_host_free, pinned));
  CHECK (!CALL (int, is_accessible_ptr, 0, managed, (size_t)1) && !CALL (bool, managed_free, 0, managed));
}

static void
check_interop (bool targetsync)
{
  enum
  {
    FR_ID = -1,
    FR_NAME = -2,
    VENDOR = -3,
    VENDOR_NAME = -4,
    NUMBER = -5,
    PLATFORM = -6,
    DEVICE = -7,
    QUEUE = -9
  };
  enum
  {
    NO_VALUE = 1,
    SUCCESS = 0,
    IS_INTEGER = -3,
    IS_POINTER = -4,
    IS_STRING = -5
  };
  struct
  {
    void *stream, *device_data;
    int runtime, number;
  } object = { .number = 3 };
  int outcome = 9;
  CALL (void, interop, &object, 0, 0, targetsync, NULL);
  CHECK (object.runtime == 7 && CALL (intptr_t, get_interop_int, &object, FR_ID, &outcome) == 7 && outcome == SUCCESS);
  CHECK (CALL (intptr_t, get_interop_int, &object, NUMBER, NULL) == 3);
  CHECK (CALL (intptr_t, get_interop_int, &object, VENDOR, NULL) == 1);
  CHECK (strcmp (CALL (const char *, get_interop_str, &object, FR_NAME, NULL), "hsa") == 0);
  CHECK (strcmp (CALL (const char *, get_interop_str, &object, VENDOR_NAME, NULL), "amd") == 0);
  CHECK (*(uint64_t *)CALL (void *, get_interop_ptr, &object, DEVICE, NULL) != 0);
  CHECK (strcmp (CALL (const char *, get_interop_type_desc, &object, DEVICE), "hsa_agent_t *") == 0);
  CHECK (!CALL (void *, get_interop_ptr, &object, FR_ID, &outcome) && outcome == IS_INTEGER);
  CHECK (!CALL (intptr_t, get_interop_int, &object, DEVICE, &outcome) && outcome == IS_POINTER);
  CHECK (!CALL (void *, get_interop_ptr, &object, FR_NAME, &outcome) && outcome == IS_STRING);
  CHECK (!CALL (void *, get_interop_ptr, &object, PLATFORM, &outcome) && outcome == NO_VALUE);
  CHECK ((CALL (void *, get_interop_ptr, &object, QUEUE, &outcome) != NULL) == targetsync);
  CHECK (outcome == (targetsync ? SUCCESS : NO_VALUE));
  for (int action = 1; action <= 2; action++)
    CALL (void, interop, &object, 0, action, targetsync, NULL);
}

/* The argument is "version", "entries", or a mask of requirements.  */
int
main (int argc, char **argv)
{
  plugin = dlopen ("libgomp-plugin-gcn.so.1", RTLD_LAZY);
  CHECK (plugin && argc == 2);
  printf ("version %u\n", CALL (unsigned, version));
  if (strcmp (argv[1], "version") == 0)
    return 0;
  printf ("devices %d\n", CALL (int, get_num_devices, (unsigned)strtoul (argv[1], NULL, 0)));
  if (strcmp (argv[1], "entries") != 0)
    return 0;
  CHECK (CALL (bool, init_device, 0));
  const char *uid = CALL (const char *, get_uid, 0);
  printf ("uid %s\n", uid ? uid : "none");
  check_memset ();
  check_queued_copy_on_device ();
  check_rectangles ();
  check_shared_memory ();
  check_interop (false);
  check_interop (true);
  return !CALL (bool, fini_device, 0);
}
