/* acc-data.c - OpenACC's data routines: libgomp's own, forwarded.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/routine.h"

#define ACC_ROUTINE(effect, async, address, size, kind) ROUTINE (effect, DEVICE_ACC_CURRENT, async, address, size, kind)

#define FORWARD_MAPPING(name, real, kind)                                                                              \
  void *name (void *data, size_t bytes)                                                                                \
  {                                                                                                                    \
    ACC_ROUTINE (CONSTRUCT_MAPS, acc_async_sync, data, bytes, kind);                                                   \
    return libgomp ()->real (data, bytes);                                                                             \
  }

FORWARD_MAPPING (acc_copyin, acc_copyin, GOMP_MAP_TO)
FORWARD_MAPPING (acc_pcopyin, acc_copyin, GOMP_MAP_TO)
FORWARD_MAPPING (acc_present_or_copyin, acc_copyin, GOMP_MAP_TO)
FORWARD_MAPPING (acc_create, acc_create, GOMP_MAP_ALLOC)
FORWARD_MAPPING (acc_pcreate, acc_create, GOMP_MAP_ALLOC)
FORWARD_MAPPING (acc_present_or_create, acc_create, GOMP_MAP_ALLOC)

#define UNPACK(...) __VA_ARGS__

#define FORWARD_ASYNC(name, parameters, arguments, ...)                                                                \
  void name##_async (UNPACK parameters, int async)                                                                     \
  {                                                                                                                    \
    async = acc_queue (async);                                                                                         \
    ACC_ROUTINE (__VA_ARGS__);                                                                                         \
    libgomp ()->name##_async (UNPACK arguments, async);                                                                \
  }

#define FORWARD_BOTH(name, parameters, arguments, ...)                                                                 \
  FORWARD_ASYNC (name, parameters, arguments, __VA_ARGS__)                                                             \
  void name (UNPACK parameters)                                                                                        \
  {                                                                                                                    \
    const int async = acc_async_sync;                                                                                  \
    ACC_ROUTINE (__VA_ARGS__);                                                                                         \
    libgomp ()->name##_async (UNPACK arguments, async);                                                                \
  }

#define RANGE(forward, name, effect, kind)                                                                             \
  forward (name, (void *data, size_t bytes), (data, bytes), effect, async, data, bytes, kind)
#define POINTER(name)                                                                                                  \
  FORWARD_BOTH (name, (void **pointer), (pointer), CONSTRUCT_UPDATES, async, pointer, sizeof *pointer,                 \
                GOMP_MAP_FORCE_PRESENT)
#define COPY(name)                                                                                                     \
  FORWARD_BOTH (name, (void *to, void *from, size_t bytes), (to, from, bytes), CONSTRUCT_PLAIN, async, NULL, 0,        \
                GOMP_MAP_ALLOC)

RANGE (FORWARD_ASYNC, acc_copyin, CONSTRUCT_MAPS, GOMP_MAP_TO)
RANGE (FORWARD_ASYNC, acc_create, CONSTRUCT_MAPS, GOMP_MAP_ALLOC)
RANGE (FORWARD_BOTH, acc_copyout, CONSTRUCT_UNMAPS, GOMP_MAP_FROM)
RANGE (FORWARD_BOTH, acc_copyout_finalize, CONSTRUCT_UNMAPS, GOMP_MAP_FROM)
RANGE (FORWARD_BOTH, acc_delete, CONSTRUCT_UNMAPS, GOMP_MAP_RELEASE)
RANGE (FORWARD_BOTH, acc_delete_finalize, CONSTRUCT_UNMAPS, GOMP_MAP_DELETE)
RANGE (FORWARD_BOTH, acc_update_device, CONSTRUCT_UPDATES, GOMP_MAP_FORCE_TO)
RANGE (FORWARD_BOTH, acc_update_self, CONSTRUCT_UPDATES, GOMP_MAP_FORCE_FROM)
POINTER (acc_attach)
POINTER (acc_detach)
POINTER (acc_detach_finalize)
COPY (acc_memcpy_to_device)
COPY (acc_memcpy_from_device)

void
acc_map_data (void *data, void *device_data, size_t bytes)
{
  ACC_ROUTINE (CONSTRUCT_MAPS, acc_async_sync, data, bytes, GOMP_MAP_FORCE_ALLOC);
  routine.directive.lends_memory = true;
  libgomp ()->acc_map_data (data, device_data, bytes);
}

void
acc_unmap_data (void *data)
{
  ACC_ROUTINE (CONSTRUCT_UNMAPS, acc_async_sync, data, 1, GOMP_MAP_FORCE_PRESENT);
  libgomp ()->acc_unmap_data (data);
}
