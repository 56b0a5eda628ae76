/* omp-async.c - OpenMP's asynchronous memory routines, each a task around its blocking twin.  They replace a newer
   libgomp's as well, which cannot copy between two devices.  */
#include "libgomp-shim/routine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum
{
  DEPEND_HEADER = 5, /* Zero, the total, and the counts of three kinds that are not depend objects.  */
  RECT_ARRAYS = 5
};

/* One block, which the task's start copies.  */
struct work
{
  const struct construct *construct;
  const void *caller;
  int (*run) (const struct work *);
  void *to;
  const void *from;
  size_t size, to_offset, from_offset;
  int to_device, from_device, value, rank;
  size_t arrays[]; /* A rectangle's volume, offsets and shapes, RANK numbers each.  */
};

static void
run_task (void *data)
{
  const struct work *work = data;
  struct directive directive
      = { .construct = work->construct, .caller = work->caller, .device = work->to_device, .async = acc_async_sync };
  directive_enter (&directive);
  /* The routine returned long ago, and a copy must not be lost in silence.  */
  if (work->run (work) != 0)
    shim_fatal ("%s failed to write to %p on device %d", work->construct->name, work->to, work->to_device);
  directive_leave (&directive);
}

static bool
is_device (int device)
{
  return device >= OMP_INITIAL_DEVICE && device <= libgomp ()->omp_get_num_devices ();
}

static int
submit (struct work *work, int dependence_count, omp_depend_t *dependences)
{
  if (!is_device (work->to_device) || !is_device (work->from_device) || dependence_count < 0
      || (dependence_count && !dependences))
    return EINVAL;
  void **depend = (void **)shim_allocate ((DEPEND_HEADER + dependence_count) * sizeof *depend);
  depend[1] = (void *)(uintptr_t)dependence_count;
  for (int i = 0; i < dependence_count; i++)
    depend[DEPEND_HEADER + i] = &dependences[i];
  libgomp ()->GOMP_task (run_task, work, NULL, (long)(sizeof *work + sizeof (size_t) * RECT_ARRAYS * work->rank),
                         _Alignof (struct work), true, dependence_count ? TASK_FLAG_DEPEND : 0, depend, 0, NULL);
  free ((void *)depend);
  return 0;
}

static int
run_copy (const struct work *work)
{
  return omp_target_memcpy (work->to, work->from, work->size, work->to_offset, work->from_offset, work->to_device,
                            work->from_device);
}

EXPORT int
omp_target_memcpy_async (void *to, const void *from, size_t length, size_t to_offset, size_t from_offset, int to_device,
                         int from_device, int dependence_count, omp_depend_t *dependences)
{
  static const struct construct construct = { __func__, CONSTRUCT_PLAIN };
  struct work work
      = { &construct, CALLER, run_copy, to, from, length, to_offset, from_offset, to_device, from_device, 0, 0 };
  return submit (&work, dependence_count, dependences);
}

static int
run_rectangle (const struct work *work)
{
  const size_t *arrays = work->arrays, rank = work->rank;
  return omp_target_memcpy_rect (work->to, work->from, work->size, work->rank, arrays, arrays + rank, arrays + 2 * rank,
                                 arrays + 3 * rank, arrays + 4 * rank, work->to_device, work->from_device);
}

EXPORT int
omp_target_memcpy_rect_async (void *to, const void *from, size_t element_size, int rank, const size_t *volume,
                              const size_t *to_offsets, const size_t *from_offsets, const size_t *to_shape,
                              const size_t *from_shape, int to_device, int from_device, int dependence_count,
                              omp_depend_t *dependences)
{
  static const struct construct construct = { __func__, CONSTRUCT_PLAIN };
  if (!to && !from) /* Asks for the highest rank.  */
    return libgomp ()->omp_target_memcpy_rect (NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, to_device, from_device);
  if (!to || !from || rank < 1)
    return EINVAL;
  const size_t *const arrays[RECT_ARRAYS] = { volume, to_offsets, from_offsets, to_shape, from_shape };
  struct work *work = shim_allocate (sizeof *work + sizeof (size_t) * RECT_ARRAYS * rank);
  *work = (struct work){ &construct, CALLER, run_rectangle, to,          from, element_size,
                         0,          0,      to_device,     from_device, 0,    rank };
  for (int i = 0; i < RECT_ARRAYS; i++)
    memcpy (work->arrays + (size_t)i * rank, arrays[i], rank * sizeof (size_t));
  const int status = submit (work, dependence_count, dependences);
  free (work);
  return status;
}

static int
run_fill (const struct work *work)
{
  omp_target_memset (work->to, work->value, work->size, work->to_device);
  return 0;
}

EXPORT void *
omp_target_memset_async (void *data, int value, size_t count, int device, int dependence_count,
                         omp_depend_t *dependences)
{
  static const struct construct construct = { __func__, CONSTRUCT_PLAIN };
  struct work work = { &construct, CALLER, run_fill, data, NULL, count, 0, 0, device, device, value, 0 };
  if (submit (&work, dependence_count, dependences) != 0)
    shim_fatal ("omp_target_memset_async was given the invalid device %d, or invalid dependences", device);
  return data;
}
