/* fortran-attach.c - Fortran's acc_attach and acc_detach.  Where OpenACC asks for no action, libgomp's C routines stop
   the program, so those cases are taken out first.  */
#include "libgomp-shim/acc.h"
#include "libgomp-shim/routine.h"

/* gfortran's own array descriptor.  */
struct descriptor
{
  void *data;
  size_t offset, element_size;
  int version;
  signed char rank, type;
  short attribute;
  ptrdiff_t span;
  struct
  {
    ptrdiff_t stride, lower, upper;
  } dimensions[];
};

static bool
has_present_target (void *const *pointer)
{
  return *pointer && libgomp ()->acc_is_present (*pointer, 1);
}

static void
attach (void **pointer, int async)
{
  if (has_present_target (pointer))
    acc_attach_async (pointer, async);
  else if (!*pointer)
    acc_update_device_async (pointer, sizeof *pointer, async);
}

/* The array may have got its bounds after its parent was copied.  */
static void
attach_array (void **pointer, int async)
{
  struct descriptor *array = (struct descriptor *)pointer;
  attach (pointer, async);
  if (!has_present_target (pointer))
    return;
  const size_t rest = (char *)&array->dimensions[array->rank] - (char *)&array->offset;
  if (libgomp ()->acc_is_present (&array->offset, rest))
    acc_update_device_async (&array->offset, rest, async);
}

/* libgomp keeps its counters to itself, so look at the device's pointer.  A queue is held up for that only if the
   target gives reason to doubt.  */
static bool
may_be_attached (void **pointer, int async)
{
  if (async != acc_async_sync && has_present_target (pointer))
    return true;
  void *on_device;
  acc_wait (async);
  acc_memcpy_from_device (&on_device, libgomp ()->acc_deviceptr (pointer), sizeof on_device);
  return on_device && on_device != *pointer;
}

static void
detach (void **pointer, int async)
{
  if (may_be_attached (pointer, async))
    acc_detach_async (pointer, async);
}

static void
detach_finalize (void **pointer, int async)
{
  if (may_be_attached (pointer, async))
    acc_detach_finalize_async (pointer, async);
}

#define PERFORM(action, name, queue)                                                                                   \
  acc_start ();                                                                                                        \
  if (!libgomp ()->acc_is_present (pointer, sizeof *pointer))                                                          \
    return;                                                                                                            \
  NAMED_ROUTINE (name, CONSTRUCT_UPDATES, DEVICE_ACC_CURRENT, queue, pointer, sizeof *pointer,                         \
                 GOMP_MAP_FORCE_PRESENT);                                                                              \
  action (pointer, queue)

#define ENTRY_POINTS(action, name)                                                                                     \
  static void action##_now (void **pointer) { PERFORM (action, name, acc_async_sync); }                                \
  static void action##_queued (void **pointer, const int *async)                                                       \
  {                                                                                                                    \
    PERFORM (action, name "_async", acc_queue (*async));                                                               \
  }

ENTRY_POINTS (attach, "acc_attach")
ENTRY_POINTS (attach_array, "acc_attach")
ENTRY_POINTS (detach, "acc_detach")
ENTRY_POINTS (detach_finalize, "acc_detach_finalize")

#define SPECIFIC(name, tag, action)                                                                                    \
  EXPORT __attribute__ ((alias (#action "_now"))) void name##tag##_ (void **);                                         \
  EXPORT __attribute__ ((alias (#action "_queued"))) void name##_async##tag##_ (void **, const int *);
#define EACH(tag, attaching)                                                                                           \
  SPECIFIC (acc_attach, tag, attaching)                                                                                \
  SPECIFIC (acc_detach, tag, detach) SPECIFIC (acc_detach_finalize, tag, detach_finalize)
#define SCALAR(tag, type) EACH (tag##p, attach) EACH (tag##a, attach)
#define ARRAY(tag, shape) EACH (tag, attach_array)
#include "libgomp-shim/fortran-pointers.def"
