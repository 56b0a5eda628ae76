/* Data passes from each of four devices to the next, which libgomp alone refuses; and the routines that it lacks.  */
#include "check.h"

#include <omp-shim.h>
#include <string.h>

enum
{
  DEVICES = 4,
  COUNT = (5 << 20) / sizeof (int) + 3 /* More than one staging buffer.  */
};

static int values[COUNT];
static int host;

static void
add_on_device (int device, int *data, int amount)
{
  int ran_on = -1;
#pragma omp target device(device) is_device_ptr(data) map(from : ran_on)
  {
    ran_on = omp_is_initial_device () ? -1 : omp_get_device_num ();
    data[0] += amount;
    data[COUNT - 1] += amount;
  }
  CHECK (ran_on == device);
}

static void
pass_along (int *blocks[DEVICES])
{
  for (int i = 0; i < COUNT; i++)
    values[i] = i;
  for (int device = 0; device < DEVICES; device++)
    {
      CHECK (omp_target_memcpy (blocks[device], device ? blocks[device - 1] : values, sizeof values, 0, 0, device,
                                device ? device - 1 : host)
             == 0);
      add_on_device (device, blocks[device], 1 << device);
    }
  CHECK (omp_target_memcpy (values, blocks[DEVICES - 1], sizeof values, 0, 0, host, DEVICES - 1) == 0);
  for (int i = 0; i < COUNT; i++)
    CHECK (values[i] == i + (i == 0 || i == COUNT - 1 ? 15 : 0));
}

static void
copy_in_tasks (int *blocks[DEVICES])
{
  int result[3][4] = { { 0 } }, first = 0, second = 0;
  omp_depend_t chain;
#pragma omp depobj(chain) depend(inout : first)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    size_t volume[] = { 2, 3 }, corner[] = { 1, 1 }, zero[] = { 0, 0 }, wide[] = { 10, 10 }, narrow[] = { 3, 4 };
#pragma omp task depend(out : first) shared(values)
    for (int i = 0; i < COUNT; i++)
      values[COUNT - 1 - i] = 7 * (COUNT - 1 - i);
    CHECK (omp_target_memcpy_async (blocks[0], values, 400, 0, 0, 0, host, 1, &chain) == 0);
    CHECK (omp_target_memset_async (blocks[1], 0, 400, 1, 1, &chain) == blocks[1]);
    CHECK (omp_target_memcpy_rect_async (blocks[1], blocks[0], sizeof (int), 2, volume, zero, corner, narrow, wide, 1,
                                         0, 1, &chain)
           == 0);
    volume[0] = corner[0] = 0; /* The task has its own copy.  */
    CHECK (omp_target_memcpy_async (result, blocks[1], sizeof result, 0, 0, host, 1, 1, &chain) == 0);
#pragma omp task depend(in : first) shared(second, result)
    second = result[1][2];
  }
#pragma omp depobj(chain) destroy
  CHECK (second == 7 * 23);
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 4; column++)
      CHECK (result[row][column] == (row < 2 && column < 3 ? 7 * (10 * row + column + 11) : 0));
  CHECK (omp_target_memcpy_async (result, values, 4, 0, 0, host, 99, 0, NULL) != 0);
  CHECK (omp_target_memcpy_rect_async (NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, host, 0, NULL) >= 3);
}

/* A rectangle too large to pass between devices in one piece.  */
static void
copy_rectangle (int *blocks[DEVICES])
{
  const size_t shape[] = { COUNT / 1000, 1000 }, volume[] = { shape[0] - 3, 998 }, to[] = { 1, 2 }, from[] = { 2, 0 };
  for (int i = 0; i < COUNT; i++)
    values[i] = i;
  CHECK (omp_target_memcpy (blocks[0], values, sizeof values, 0, 0, 0, host) == 0);
  omp_target_memset (blocks[3], 0, sizeof values, 3);
  CHECK (omp_target_memcpy_rect (blocks[3], blocks[0], sizeof (int), 2, volume, to, from, shape, shape, 3, 0) == 0);
  CHECK (omp_target_memcpy (values, blocks[3], sizeof values, 0, 0, host, 3) == 0);
  for (size_t i = 0; i < COUNT; i++)
    CHECK (values[i] == (i / 1000 - 1 < volume[0] && i % 1000 >= 2 ? (int)i + 998 : 0));
}

static void
fill (int *block)
{
  static const size_t sizes[] = { 0, 1, 65536, 65537, 131072, 300001, sizeof values - 2 };
  const unsigned char *bytes = (unsigned char *)values;
  for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++)
    {
      omp_target_memset (block, 0, sizeof values, 2);
      CHECK (omp_target_memset ((char *)block + 1, 0x5a, sizes[i], 2) == (char *)block + 1);
      CHECK (omp_target_memcpy (values, block, sizeof values, 0, 0, host, 2) == 0);
      for (size_t at = 0; at < sizeof values; at++)
        CHECK (bytes[at] == (at >= 1 && at <= sizes[i] ? 0x5a : 0));
    }
}

static void
look_up (const int *block)
{
  int small[8] = { 1, 2, 3, 4, 5, 6, 7, 8 }, fifth = 0;
  CHECK (!omp_get_mapped_ptr (small, 1) && omp_get_mapped_ptr (small, host) == small);
#pragma omp target data map(to : small) device(1)
  {
    CHECK (omp_target_memcpy (&fifth, omp_get_mapped_ptr (&small[4], 1), sizeof fifth, 0, 0, host, 1) == 0);
    CHECK (fifth == 5 && !omp_get_mapped_ptr (small, 0));
#if __GNUC__ < 13 /* Later libgomps stop the program, as offloading is mandatory.  */
    CHECK (!omp_get_mapped_ptr (small, 99));
#endif
  }
  CHECK (!omp_target_is_present (small, 1));
  CHECK (omp_target_is_accessible (small, sizeof small, host) && !omp_target_is_accessible (small, sizeof small, 0));
  CHECK (omp_target_is_accessible (block, sizeof values, 0) && !omp_target_is_accessible (block, sizeof values, 1));
  CHECK (!omp_target_is_accessible (NULL, 1, host));
  for (int device = 0; device <= host; device++)
    CHECK (omp_get_device_from_uid (omp_get_uid_from_device (device)) == device);
  CHECK (strncmp (omp_get_uid_from_device (0), "GPU-", 4) == 0);
  CHECK (!omp_get_uid_from_device (host + 1) && omp_get_device_from_uid ("GPU-none") == omp_invalid_device);
}

int
main (void)
{
  host = omp_get_initial_device ();
  CHECK (host == DEVICES);
  int *blocks[DEVICES];
  for (int device = 0; device < DEVICES; device++)
    CHECK ((blocks[device] = omp_target_alloc (sizeof values, device)));
  pass_along (blocks);
  copy_in_tasks (blocks);
  copy_rectangle (blocks);
  fill (blocks[2]);
  look_up (blocks[0]);
}
