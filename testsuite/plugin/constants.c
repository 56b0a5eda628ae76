/* Compare gomp-constants.h with what the compiler passes to libgomp, by standing in for libgomp's entry points.  */
#include "check.h"
#include "include/gomp-constants.h"

#include <omp.h>
#include <openacc.h>
#include <stdarg.h>
#include <stdint.h>

_Static_assert (GOMP_DEVICE_NONE == acc_device_none && GOMP_DEVICE_DEFAULT == acc_device_default
                    && GOMP_DEVICE_HOST == acc_device_host && GOMP_DEVICE_NOT_HOST == acc_device_not_host
                    && GOMP_DEVICE_NVIDIA_PTX == acc_device_nvidia && GOMP_DEVICE_GCN == acc_device_radeon
                    && GOMP_ASYNC_NOVAL == acc_async_noval && GOMP_ASYNC_SYNC == acc_async_sync,
                "device and queue numbers");

static volatile struct
{
  unsigned version, flags, tag;
  int type, device;
  uintptr_t kind, words[3];
} seen;

static int data[8];

void register_image (unsigned version, const void *table, int type) __asm__ ("GOMP_offload_register_ver");
void unregister_image (void) __asm__ ("GOMP_offload_unregister_ver");
void target (int device, void *function, size_t count, void **addresses, size_t *sizes, const uint16_t *kinds,
             unsigned flags, void **depend, const uintptr_t *words) __asm__ ("GOMP_target_ext");
void target_data (int device, size_t count, void **addresses, size_t *sizes, const uint16_t *kinds,
                  unsigned flags) __asm__ ("GOMP_target_enter_exit_data");
void parallel (int flags, void *function, size_t count, void **addresses, size_t *sizes, const uint16_t *kinds,
               ...) __asm__ ("GOACC_parallel_keyed");

void
register_image (unsigned version, const void *table, int type)
{
  seen.version = version;
  seen.type = type;
}

void
unregister_image (void)
{
}

void
target_data (int device, size_t count, void **addresses, size_t *sizes, const uint16_t *kinds, unsigned flags)
{
  seen.device = device;
  seen.kind = count > 0 ? kinds[0] & 0xff : 0;
  seen.flags = flags;
}

void
target (int device, void *function, size_t count, void **addresses, size_t *sizes, const uint16_t *kinds,
        unsigned flags, void **depend, const uintptr_t *words)
{
  target_data (device, count, addresses, sizes, kinds, flags);
  for (int i = 0; i < 3; i++)
    seen.words[i] = words[i];
}

void
parallel (int flags, void *function, size_t count, void **addresses, size_t *sizes, const uint16_t *kinds, ...)
{
  target_data (0, count, addresses, sizes, kinds, ~(unsigned)flags);
  va_list tags;
  va_start (tags, kinds);
  seen.tag = va_arg (tags, unsigned);
  va_end (tags);
}

#define PRAGMA(text) _Pragma (#text)
#define CHECK_KIND(directive, expected)                                                                                \
  PRAGMA (directive) data[0]++;                                                                                        \
  CHECK (seen.kind == (expected))

#define CHECK_DEPENDENCE(type, expected)                                                                               \
  PRAGMA (omp depobj (object) depend (type : data))                                                                    \
  CHECK (((const uintptr_t *)&object)[1] == (expected))

#ifdef _OPENMP
static void
check_constructs (int *pointer, int number)
{
  CHECK_KIND (omp target map (alloc : data), GOMP_MAP_ALLOC);
  CHECK_KIND (omp target map (to : data), GOMP_MAP_TO);
  CHECK_KIND (omp target map (from : data), GOMP_MAP_FROM);
  CHECK_KIND (omp target map (tofrom : data), GOMP_MAP_TOFROM);
  CHECK_KIND (omp target map (always, to : data), GOMP_MAP_ALWAYS_TO);
  CHECK_KIND (omp target map (always, from : data), GOMP_MAP_ALWAYS_FROM);
  CHECK_KIND (omp target map (always, tofrom : data), GOMP_MAP_ALWAYS_TOFROM);
  CHECK_KIND (omp target firstprivate (data), GOMP_MAP_FIRSTPRIVATE);
  CHECK_KIND (omp target, GOMP_MAP_TOFROM | GOMP_MAP_IMPLICIT);
  CHECK_KIND (omp target exit data map (delete : data), GOMP_MAP_DELETE);
  CHECK_KIND (omp target exit data map (release : data), GOMP_MAP_RELEASE);
  CHECK (seen.flags == GOMP_TARGET_FLAG_EXIT_DATA);
#pragma omp target
  *pointer = 1;
  CHECK (seen.kind == GOMP_MAP_ZERO_LEN_ARRAY_SECTION);
#pragma omp target firstprivate(number)
  printf ("%d", number);
  CHECK (seen.kind == GOMP_MAP_FIRSTPRIVATE_INT);

#pragma omp target teams num_teams(5) thread_limit(number) nowait
  data[0]++;
  CHECK (seen.device == GOMP_DEVICE_ICV && seen.flags == GOMP_TARGET_FLAG_NOWAIT);
  CHECK (seen.words[0] == (5 << GOMP_TARGET_ARG_VALUE_SHIFT | GOMP_TARGET_ARG_NUM_TEAMS | GOMP_TARGET_ARG_DEVICE_ALL));
  CHECK (seen.words[1] == (GOMP_TARGET_ARG_THREAD_LIMIT | GOMP_TARGET_ARG_SUBSEQUENT_PARAM));
#pragma omp target if (number < 0)
  data[0]++;
  CHECK (seen.device == GOMP_DEVICE_HOST_FALLBACK);

  omp_depend_t object;
  CHECK_DEPENDENCE (in, GOMP_DEPEND_IN);
  CHECK_DEPENDENCE (out, GOMP_DEPEND_OUT);
  CHECK_DEPENDENCE (inout, GOMP_DEPEND_INOUT);
  CHECK_DEPENDENCE (mutexinoutset, GOMP_DEPEND_MUTEXINOUTSET);
}
#else
static void
check_constructs (int *pointer, int number)
{
  CHECK_KIND (acc serial present (data), GOMP_MAP_FORCE_PRESENT);
  CHECK_KIND (acc serial no_create (data), GOMP_MAP_IF_PRESENT);
#pragma acc serial deviceptr(pointer)
  *pointer = 1;
  CHECK (seen.kind == GOMP_MAP_FORCE_DEVICEPTR);

#pragma acc parallel num_workers(number) if (number < 0)
  data[0]++;
  CHECK (seen.flags == GOACC_FLAG_HOST_FALLBACK && GOMP_LAUNCH_CODE (seen.tag) == GOMP_LAUNCH_DIM);
  CHECK (GOMP_LAUNCH_OP (seen.tag) == GOMP_DIM_MASK (GOMP_DIM_WORKER) && GOMP_LAUNCH_DEVICE (seen.tag) == 0);
#pragma acc serial async(number)
  data[0]++;
  CHECK (GOMP_LAUNCH_CODE (seen.tag) == GOMP_LAUNCH_ASYNC && GOMP_LAUNCH_OP (seen.tag) == GOMP_LAUNCH_OP_MAX);
#pragma acc serial wait(1, 2)
  data[0]++;
  CHECK (GOMP_LAUNCH_CODE (seen.tag) == GOMP_LAUNCH_WAIT && GOMP_LAUNCH_OP (seen.tag) == 2);
}
#endif

int
main (int argc, char **argv)
{
  CHECK (seen.type == GOMP_DEVICE_GCN);
  CHECK (seen.version == GOMP_VERSION_PACK (GOMP_VERSION_LIB (seen.version), GOMP_VERSION_DEV (seen.version)));
  CHECK (__GNUC__ > 12 || seen.version == GOMP_VERSION_PACK (GOMP_VERSION, GOMP_VERSION_GCN));
  check_constructs (data, argc);
}
