/* runtime.c - Start and stop the runtime; system queries; the table of handles.  */
#include "device/check/check.h"
#include "device/hsa/door.h"

/* The header declares these two with no prototype.  */
hsa_status_t hsa_init (void);      /* NOLINT(readability-redundant-declaration) */
hsa_status_t hsa_shut_down (void); /* NOLINT(readability-redundant-declaration) */

static pthread_mutex_t life_lock = PTHREAD_MUTEX_INITIALIZER, objects_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int users;
static LIST_HEAD (, object) objects;

bool
runtime_is_up (void)
{
  return users > 0 && !gpus_left_in_parent;
}

void
object_add (struct object *object, uint64_t handle, void (*destroy) (struct object *))
{
  *object = (struct object){ .destroy = destroy, .handle = handle };
  pthread_mutex_lock (&objects_lock);
  LIST_INSERT_HEAD (&objects, object, link);
  pthread_mutex_unlock (&objects_lock);
}

static struct object *
search_objects (uint64_t handle, void (*destroy) (struct object *), bool remove)
{
  pthread_mutex_lock (&objects_lock);
  struct object *object = LIST_FIRST (&objects);
  while (object && (object->handle != handle || object->destroy != destroy))
    object = LIST_NEXT (object, link);
  if (object && remove)
    LIST_REMOVE (object, link);
  pthread_mutex_unlock (&objects_lock);
  return object;
}

void *
object_find (uint64_t handle, void (*destroy) (struct object *))
{
  return search_objects (handle, destroy, false);
}

bool
object_destroy (uint64_t handle, void (*destroy) (struct object *))
{
  struct object *object = search_objects (handle, destroy, true);
  if (object)
    destroy (object);
  return object != NULL;
}

hsa_status_t
hsa_init (void)
{
  if (gpus_left_in_parent)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  pthread_mutex_lock (&life_lock);
  if (users == 0)
    check_start ();
  const bool started = users > 0 || gpus_start ();
  if (started && users == 0)
    {
      scheduler_start (false);
      agents_start ();
      copies_start ();
    }
  users += started;
  pthread_mutex_unlock (&life_lock);
  return started ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}

static void
stop (void)
{
  scheduler_stop ();
  events_stop ();
  while (!LIST_EMPTY (&objects))
    object_destroy (LIST_FIRST (&objects)->handle, LIST_FIRST (&objects)->destroy);
  copies_stop ();
  signals_stop ();
  gpus_stop ();
}

hsa_status_t
hsa_shut_down (void)
{
  REQUIRE (true);
  event_forbid_wait_in_fault ();
  hsa_status_t status = HSA_STATUS_SUCCESS;
  pthread_mutex_lock (&life_lock);
  if (users == 0)
    status = HSA_STATUS_ERROR_NOT_INITIALIZED;
  else if (users == 1 && on_event_thread ())
    status = HSA_STATUS_ERROR_INVALID_RUNTIME_STATE;
  else if (--users == 0)
    stop ();
  pthread_mutex_unlock (&life_lock);
  return status;
}

hsa_status_t
hsa_system_get_info (hsa_system_info_t attribute, void *value)
{
  typedef uint8_t extension_mask[128];
  REQUIRE (value);
  switch (attribute)
    {
      ANSWER (HSA_SYSTEM_INFO_VERSION_MAJOR, uint16_t, 1);
      ANSWER (HSA_SYSTEM_INFO_VERSION_MINOR, uint16_t, 1);
      ANSWER (HSA_SYSTEM_INFO_TIMESTAMP, uint64_t, gcn_now ());
      ANSWER (HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, uint64_t, GCN_SECOND);
      ANSWER (HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT, uint64_t, UINT64_MAX);
      ANSWER (HSA_SYSTEM_INFO_ENDIANNESS, hsa_endianness_t, HSA_ENDIANNESS_LITTLE);
      ANSWER (HSA_SYSTEM_INFO_MACHINE_MODEL, hsa_machine_model_t, HSA_MACHINE_MODEL_LARGE);
      ANSWER (HSA_SYSTEM_INFO_EXTENSIONS, extension_mask, 0);
      ANSWER (HSA_AMD_SYSTEM_INFO_BUILD_VERSION, const char *, PACKAGE_STRING);
      ANSWER (HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED, bool, false);
      ANSWER (HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT, bool, agents_are_unified ());
    default:
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
}

hsa_status_t
hsa_status_string (hsa_status_t status, const char **status_string)
{
#define STATUS(name, text) { HSA_STATUS_##name, "HSA_STATUS_" #name ": " text }
  static const struct
  {
    int status;
    const char *text;
  } texts[] = {
    STATUS (SUCCESS, "no error"),
    STATUS (INFO_BREAK, "the callback ended the iteration"),
    STATUS (ERROR, "the call failed"),
    STATUS (ERROR_INVALID_ARGUMENT, "an argument is out of range"),
    STATUS (ERROR_INVALID_QUEUE_CREATION, "the agent has no such queues"),
    STATUS (ERROR_INVALID_ALLOCATION, "the pool cannot give a block of that size, or the block is unknown"),
    STATUS (ERROR_INVALID_AGENT, "no such agent"),
    STATUS (ERROR_INVALID_REGION, "no such region"),
    STATUS (ERROR_INVALID_MEMORY_POOL, "no such memory pool"),
    STATUS (ERROR_INVALID_SIGNAL, "no such signal"),
    STATUS (ERROR_INVALID_QUEUE, "no such queue"),
    STATUS (ERROR_OUT_OF_RESOURCES, "memory or another resource is not available"),
    STATUS (ERROR_INVALID_PACKET_FORMAT, "a packet is malformed"),
    STATUS (ERROR_NOT_INITIALIZED, "the runtime is not running in this process"),
    STATUS (ERROR_INCOMPATIBLE_ARGUMENTS, "the code object does not fit the agent"),
    STATUS (ERROR_INVALID_ISA, "no such instruction set"),
    STATUS (ERROR_INVALID_CODE_OBJECT, "the code object is damaged or of an unsupported kind"),
    STATUS (ERROR_INVALID_CODE_OBJECT_READER, "no such code object reader"),
    STATUS (ERROR_INVALID_EXECUTABLE, "no such executable"),
    STATUS (ERROR_INVALID_EXECUTABLE_SYMBOL, "no such symbol"),
    STATUS (ERROR_FROZEN_EXECUTABLE, "the executable is frozen"),
    STATUS (ERROR_INVALID_SYMBOL_NAME, "no symbol has that name"),
    STATUS (ERROR_VARIABLE_ALREADY_DEFINED, "the variable is defined already"),
    STATUS (ERROR_VARIABLE_UNDEFINED, "the code object uses an undefined symbol"),
    STATUS (ERROR_EXCEPTION, "a kernel trapped"),
    STATUS (ERROR_MEMORY_APERTURE_VIOLATION, "a kernel went beyond its stack or LDS"),
    STATUS (ERROR_ILLEGAL_INSTRUCTION, "a kernel met an illegal instruction"),
    STATUS (ERROR_MEMORY_FAULT, "the GPU touched memory that is not mapped for it"),
    STATUS (ERROR_INVALID_RUNTIME_STATE, "the call is not allowed in a handler"),
  };
  for (size_t i = 0; status_string && i < sizeof texts / sizeof *texts; i++)
    if (texts[i].status == (int)status)
      {
        *status_string = texts[i].text;
        return HSA_STATUS_SUCCESS;
      }
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}
