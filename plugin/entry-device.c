#include "common/settings.h"
#include "plugin/ending.h"
#include "plugin/entry.h"
#include "plugin/libgomp.h"
#include "plugin/observe.h"
#include "plugin/report.h"

#include <stdlib.h>
#include <string.h>

#define CAPABLE_OF_OPENMP 4U
#define CAPABLE_OF_OPENACC 8U

/* OpenACC's acc_device_property_t.  */
enum
{
  PROPERTY_MEMORY = 1,
  PROPERTY_FREE_MEMORY,
  PROPERTY_NAME = 0x10001,
  PROPERTY_VENDOR,
  PROPERTY_DRIVER
};

/* The clauses of OpenMP's "requires" directive.  */
#define UNIFIED_ADDRESS 0x10U
#define UNIFIED_SHARED_MEMORY 0x20U
#define REVERSE_OFFLOAD 0x80U
#define SELF_MAPS 0x400U
#define SHARING (UNIFIED_SHARED_MEMORY | SELF_MAPS)

static int device_count;

/* No libgomp has interface 0, so each declines a plugin that answers that.  */
unsigned
GOMP_OFFLOAD_version (void)
{
  struct gcn_error err;
  return gcn_libgomp_bind (__builtin_return_address (0), &err) ? gcn_libgomp.generation->interface : gcn_report (&err);
}

const char *
GOMP_OFFLOAD_get_name (void)
{
  return "gcn";
}

int
GOMP_OFFLOAD_get_type (void)
{
  return GOMP_DEVICE_GCN;
}

unsigned
GOMP_OFFLOAD_get_caps (void)
{
  return CAPABLE_OF_OPENMP | CAPABLE_OF_OPENACC;
}

/* libgomp 12 ignores "mandatory" when there is no device at all.  Otherwise libgomp stops the program itself when that
   needs a device, but without a cause.  */
static void
explain_absence (const char *cause)
{
  const bool mandatory = gcn_setting_is ("OMP_TARGET_OFFLOAD", "mandatory") && gcn_libgomp.first_device == 0;
  const bool insisted = gcn_options.suppress_host_fallback || gcn_options.device_kind != GCN_DEVICE_GPU;
  const char *demand = NULL;
  if (insisted && device_count == 0)
    demand = gcn_options.suppress_host_fallback ? "GCN_SUPPRESS_HOST_FALLBACK is set"
                                                : "GCN_DEVICE asks for the software device";
  else if (mandatory)
    demand = "OMP_TARGET_OFFLOAD is mandatory";
  else if (gcn_setting_is ("ACC_DEVICE_TYPE", "radeon"))
    demand = "ACC_DEVICE_TYPE is radeon";

  gcn_observe_no_device (cause);
  if (demand)
    gcn_say ("%s, but there is no device: %s", demand, cause);
  else if (insisted)
    gcn_say ("no device is offered: %s", cause);
  else
    GCN_DEBUG ("no device: %s", cause);
  if ((insisted && device_count == 0) || (mandatory && !gcn_libgomp_has (GCN_PASSES_REQUIREMENTS)))
    {
      gcn_end_with (EXIT_FAILURE);
      gcn_end_now ();
    }
}

static bool
can_meet (unsigned requirements, struct gcn_error *err)
{
  if (requirements & ~(UNIFIED_ADDRESS | REVERSE_OFFLOAD | SHARING))
    return gcn_fail (err, "the program's \"requires\" directive has a clause (%#x) that this plugin does not know",
                     requirements);
  if (requirements & SHARING && !gcn_libgomp_has (GCN_CAN_SHARE_MEMORY))
    return gcn_fail (err, "the program requires unified shared memory, which takes the libgomp of GCC 15 or later");
  return !(requirements & SHARING) || gcn_runtime_shares_memory ()
         || gcn_fail (err, "the program requires unified shared memory, which takes an APU, or a card and a driver "
                           "with XNACK on (HSA_XNACK=1)");
}

/* Constructors of images may set the environment, so this cannot be done when the plugin is loaded.  */
static void
find_devices (unsigned requirements)
{
  struct gcn_error err;
  if (!gcn_options_read (&err))
    gcn_fatal (&err);
  GCN_DEBUG ("serving the libgomp of GCC %u", gcn_libgomp.generation->gcc);
  gcn_observers_find ();
  gcn_libgomp.first_device = gcn_libgomp_other_devices (requirements);
  struct gcn_demand demand = gcn_demand_of_process ();
  if (requirements & SHARING && gcn_libgomp_has (GCN_CAN_SHARE_MEMORY) && demand.xnack != GCN_FEATURE_OFF)
    demand.xnack = GCN_FEATURE_ON;
  device_count = gcn_devices_find_for (&demand, &err);
  if (device_count == 0 || !can_meet (requirements, &err))
    explain_absence (err.message);
}

/* libgomp makes the first call, with the program's requirements, before any other thread can make one.  */
int
GOMP_OFFLOAD_get_num_devices (unsigned requirements)
{
  static _Atomic bool searched;
  struct gcn_error unmet;
  if (!gcn_libgomp_has (GCN_PASSES_REQUIREMENTS))
    requirements = 0;
  if (!searched)
    {
      find_devices (requirements);
      searched = true;
    }
  return device_count == 0 || can_meet (requirements, &unmet) ? device_count : -1;
}

static struct gcn_device *
usable_device (int number, struct gcn_error *err)
{
  struct gcn_device *device = gcn_device_by_number (number);
  if (!device)
    gcn_fail (err, "there is no device %d", number);
  return device && gcn_devices_usable (err) ? device : NULL;
}

struct gcn_device *
gcn_entry_device (int number)
{
  struct gcn_error err;
  struct gcn_device *device = usable_device (number, &err);
  if (device && (device->open || gcn_fail (&err, "device %d has been shut down", number)))
    return device;
  gcn_report (&err);
  return NULL;
}

struct gcn_device *
gcn_entry_device_or_end (int number)
{
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    gcn_end_with (EXIT_FAILURE);
  if (!device || gcn_must_end ())
    gcn_end_now ();
  gcn_ending_guard_thread ();
  return device;
}

/* "GPU-XX" is what ROCr says of a card that has none.  */
const char *
GOMP_OFFLOAD_get_uid (int number)
{
  const struct gcn_device *device = gcn_device_by_number (number);
  return device && device->uid[0] && strcmp (device->uid, "GPU-XX") != 0 ? device->uid : NULL;
}

union gcn_property_value
GOMP_OFFLOAD_openacc_get_property (int number, int property)
{
  struct gcn_device *device = gcn_device_by_number (number);
  switch (device ? property : 0)
    {
    case PROPERTY_MEMORY:
      return (union gcn_property_value){ .number = device->memory.size };
    case PROPERTY_FREE_MEMORY:
      return (union gcn_property_value){ .number = gcn_forked () ? 0 : gcn_memory_available (device) };
    case PROPERTY_NAME:
      return (union gcn_property_value){ .text = device->name };
    case PROPERTY_VENDOR:
      return (union gcn_property_value){ .text = device->vendor };
    case PROPERTY_DRIVER:
      return (union gcn_property_value){ .text = gcn_runtime_version () };
    default:
      return (union gcn_property_value){ .number = 0 };
    }
}

bool
GOMP_OFFLOAD_init_device (int number)
{
  struct gcn_error err;
  struct gcn_device *device = usable_device (number, &err);
  return (device && gcn_device_open (device, &err)) || gcn_report (&err);
}

bool
gcn_plugin_is_open (int number)
{
  const struct gcn_device *device = gcn_device_by_number (number);
  return device && device->open;
}

/* acc_shutdown unloads the images first.  If they are still there the process is exiting, and other threads may be in
   the plugin, so nothing is taken from under them.  */
bool
GOMP_OFFLOAD_fini_device (int number)
{
  if (gcn_forked ())
    return true;
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return false;
  struct gcn_error err;
  gcn_streams_drain (&device->streams);
  gcn_streams_stop (&device->streams);
  if (!gcn_ending () && !gcn_images_finish (device, &err))
    return gcn_report (&err);
  if (!gcn_ending () && LIST_EMPTY (&device->images))
    gcn_device_close (device);
  return gcn_end_on_return ();
}

int
GOMP_OFFLOAD_load_image (int number, unsigned version, const void *descriptor, struct gcn_address_range **ranges,
                         uint64_t **reverse_table, const uint64_t *indirect_functions)
{
  struct gcn_error err;
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return -1;
  const struct gcn_image_request request
      = { version, descriptor, ranges, gcn_libgomp_has (GCN_HAS_REVERSE_OFFLOAD) ? reverse_table : NULL,
          gcn_libgomp_has (GCN_HAS_INDIRECT_CALLS) ? indirect_functions : NULL };
  const int count = gcn_image_load (device, &request, &err);
  if (count < 0)
    gcn_report (&err);
  /* Every entry point reads this.  libgomp's lock publishes the image too, but ThreadSanitizer cannot see that.  */
  device->open = true;
  return gcn_end_on_return () ? count : -1;
}

bool
GOMP_OFFLOAD_unload_image (int number, unsigned version, const void *descriptor)
{
  (void)version;
  if (gcn_forked ())
    return true;
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return false;
  struct gcn_error err;
  gcn_streams_drain (&device->streams);
  return (gcn_ending () || gcn_image_unload (device, descriptor, &err) || gcn_report (&err)) && gcn_end_on_return ();
}
