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

/* Like libgomp, this ignores case and surrounding space.  */
static bool
setting_is (const char *name, const char *value)
{
  static const char space[] = " \t\r\n";
  const char *text = getenv (name);
  if (!text)
    return false;
  text += strspn (text, space);
  const size_t length = strlen (value);
  return strncasecmp (text, value, length) == 0 && text[length + strspn (text + length, space)] == '\0';
}

/* libgomp 12 ignores "mandatory" when there is no device at all.  It does stop for ACC_DEVICE_TYPE, but only when the
   program uses OpenACC, and without a cause.  */
static void
explain_absence (const char *cause)
{
  const char *demand = NULL;
  if (gcn_options.suppress_host_fallback)
    demand = "GCN_SUPPRESS_HOST_FALLBACK is set";
  else if (gcn_options.device_kind != GCN_DEVICE_GPU)
    demand = "GCN_DEVICE asks for the software device";
  else if (setting_is ("OMP_TARGET_OFFLOAD", "mandatory") && !gcn_libgomp_has_other_devices ())
    demand = "OMP_TARGET_OFFLOAD is mandatory";

  gcn_observe_no_device (cause);
  if (demand)
    {
      struct gcn_error err;
      gcn_fail (&err, "%s, but there is no device: %s", demand, cause);
      gcn_fatal (&err);
    }
  if (setting_is ("ACC_DEVICE_TYPE", "radeon"))
    gcn_say ("ACC_DEVICE_TYPE is radeon, but there is no device: %s", cause);
  else
    GCN_DEBUG ("no device: %s", cause);
}

/* Constructors of images may set the environment, so this cannot be done when the plugin is loaded.  */
static void
find_devices (void)
{
  struct gcn_error err;
  if (!gcn_options_read (&err))
    gcn_fatal (&err);
  gcn_observers_find ();
  device_count = gcn_devices_find (&err);
  if (device_count == 0)
    explain_absence (err.message);
}

int
GOMP_OFFLOAD_get_num_devices (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once (&once, find_devices);
  return device_count;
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
GOMP_OFFLOAD_load_image (int number, unsigned version, const void *descriptor, struct gcn_address_range **table)
{
  struct gcn_error err;
  struct gcn_device *device = gcn_entry_device (number);
  if (!device)
    return -1;
  const int count = gcn_image_load (device, version, descriptor, table, &err);
  if (count < 0)
    gcn_report (&err);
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
