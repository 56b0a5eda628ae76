#include "plugin/fault.h"

#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/report.h"

#include <inttypes.h>

#define NEAR_NULL ((uintptr_t)1 << 20)
#define NEAR_BLOCK ((uintptr_t)1 << 30)

static void
describe_address (struct gcn_device *device, uintptr_t address)
{
  struct gcn_block_info block;
  if (address < NEAR_NULL)
    gcn_say ("  that is a null pointer or near one; if malloc or ALLOCATE on the device gave it, the heap of %" PRIu64
             " bytes is exhausted, and GCN_HEAP_SIZE raises that",
             gcn_options.heap_size);
  else if (!gcn_memory_nearest (&device->memory, address, &block) || gcn_block_distance (&block, address) > NEAR_BLOCK)
    gcn_say ("  no mapping is near it, so it is probably a host address; check the map or data clauses");
  else
    {
      const bool before = address < block.start, inside = !before && address - block.start < block.size;
      const char *outside = before ? "before" : "past";
      gcn_say ("  nearest mapping: it lies %" PRIuPTR " bytes %s the %zu bytes of %s at %#" PRIxPTR,
               inside ? address - block.start : gcn_block_distance (&block, address), inside ? "into" : outside,
               block.size, block.purpose ? block.purpose : "freed memory", block.start);
    }
}

/* Faults of a device that we have not opened are another library's.  */
static hsa_status_t
on_system_event (const hsa_amd_event_t *event, void *unused)
{
  (void)unused;
  struct gcn_device *device
      = event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT ? gcn_device_by_agent (event->memory_fault.agent) : NULL;
  if (!device || !device->open)
    return HSA_STATUS_ERROR;
  const bool read_only = event->memory_fault.fault_reason_mask & HSA_AMD_MEMORY_FAULT_READ_ONLY;
  gcn_say ("memory fault on device %d at address %#" PRIx64 ", which is %s", device->number,
           event->memory_fault.virtual_address, read_only ? "read-only" : "not mapped on the device");
  describe_address (device, event->memory_fault.virtual_address);
  gcn_launches_report (device);
  gcn_abort ();
}

void
gcn_fault_in_queue (hsa_status_t status, hsa_queue_t *queue, void *data)
{
  (void)queue;
  struct gcn_device *device = data;
  struct gcn_error err = { "" };
  gcn_hsa_ok (status, "go on", &err);
  gcn_say ("device %d %s", device->number, err.message);
  gcn_launches_report (device);
  if (status != HSA_STATUS_ERROR_OUT_OF_RESOURCES)
    gcn_abort ();
  gcn_say ("  the waves' stacks may not fit; lower GCN_STACK_SIZE or GCN_CACHE_SIZE, or map less data");
  gcn_quit ();
}

void
gcn_faults_watch (void)
{
  gcn_hsa.amd_register_system_event_handler (on_system_event, NULL);
}
