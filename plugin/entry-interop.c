/* OpenMP's interop objects, for libgomp 15 and later.  The only foreign runtime on offer is HSA, whatever the program
   prefers.  */
#include "plugin/ending.h"
#include "plugin/entry.h"

#include <sched.h>

#define FOREIGN_RUNTIME_HSA 7
#define VENDOR_AMD 1

struct gcn_interop
{
  hsa_queue_t *queue;
  struct gcn_device *device;
  int32_t foreign_runtime, device_number;
};

enum action
{
  INITIALISE,
  USE,
  DESTROY
};

/* omp_interop_rc_t.  The last three also name the type that a property has.  */
enum outcome
{
  NO_VALUE = 1,
  SUCCESS = 0,
  OUT_OF_RANGE = -2,
  INTEGER = -3,
  POINTER = -4,
  STRING = -5
};

struct property
{
  enum outcome type;
  intptr_t value;
  const char *c_type;
};

/* The numbers are omp_interop_property_t's, from -1 down.  */
static struct property
describe (const struct gcn_interop *object, int number)
{
  const struct property all[] = {
    { INTEGER, FOREIGN_RUNTIME_HSA, "omp_interop_fr_t" },
    { STRING, (intptr_t)"hsa", "const char *" },
    { INTEGER, VENDOR_AMD, "int" },
    { STRING, (intptr_t)"amd", "const char *" },
    { INTEGER, object->device_number, "int" },
    { NO_VALUE, 0, "N/A" }, /* The platform.  */
    { POINTER, (intptr_t)&object->device->agent, "hsa_agent_t *" },
    { NO_VALUE, 0, "N/A" }, /* The device's context.  */
    { object->queue ? POINTER : NO_VALUE, (intptr_t)object->queue, "hsa_queue_t *" },
  };
  const size_t index = (size_t)(-1 - (long)number);
  return index < sizeof all / sizeof *all ? all[index] : (struct property){ OUT_OF_RANGE, 0, NULL };
}

static intptr_t
read_property (const struct gcn_interop *object, int number, enum outcome wanted, int *outcome)
{
  const struct property property = describe (object, number);
  if (outcome)
    *outcome = property.type == wanted ? SUCCESS : property.type;
  return property.type == wanted ? property.value : 0;
}

/* The program writes to this queue too, so a slot is reserved in the way that HSA lays down for several producers.  */
static bool
finish_queue (const struct gcn_interop *object, struct gcn_error *err)
{
  hsa_queue_t *queue = object->queue;
  struct gcn_fence *fence = gcn_fence_take (&object->device->fences, err);
  if (!fence)
    return false;
  const uint64_t index = gcn_hsa.queue_add_write_index_screlease (queue, 1);
  while (index - gcn_hsa.queue_load_read_index_scacquire (queue) >= queue->size)
    sched_yield ();
  const hsa_barrier_and_packet_t barrier = { .completion_signal = fence->signal };
  gcn_packet_publish (queue, index, &barrier,
                      HSA_PACKET_TYPE_BARRIER_AND << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER
                          | GCN_SYSTEM_FENCES);
  gcn_hsa.signal_store_screlease (queue->doorbell_signal, (hsa_signal_value_t)index);
  const bool done = gcn_fence_await (fence) == GCN_DONE;
  gcn_fence_release (fence);
  return done || gcn_fail (err, "the work in an interop object's queue failed on device %d", object->device->number);
}

void
GOMP_OFFLOAD_interop (struct gcn_interop *object, int number, int action, bool targetsync, const char *preferences)
{
  (void)preferences;
  struct gcn_error err;
  struct gcn_device *device = gcn_entry_device_or_end (number);
  if (action == INITIALISE)
    {
      object->device = device;
      object->foreign_runtime = FOREIGN_RUNTIME_HSA;
      object->queue = targetsync ? gcn_queue_create_hsa (device, &err) : NULL;
      if (targetsync && !object->queue)
        gcn_fatal (&err);
    }
  else if (object->queue && !finish_queue (object, &err))
    gcn_fatal (&err);
  if (action == DESTROY && object->queue)
    gcn_hsa.queue_destroy (object->queue);
}

intptr_t
GOMP_OFFLOAD_get_interop_int (const struct gcn_interop *object, int property, int *outcome)
{
  return read_property (object, property, INTEGER, outcome);
}

void *
GOMP_OFFLOAD_get_interop_ptr (const struct gcn_interop *object, int property, int *outcome)
{
  return (void *)read_property (object, property, POINTER, outcome);
}

const char *
GOMP_OFFLOAD_get_interop_str (const struct gcn_interop *object, int property, int *outcome)
{
  return (const char *)read_property (object, property, STRING, outcome);
}

const char *
GOMP_OFFLOAD_get_interop_type_desc (const struct gcn_interop *object, int property)
{
  return describe (object, property).c_type;
}
