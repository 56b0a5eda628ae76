/* driver.c - Open and close the driver; its clock, modes and counters.  */
#include "common/settings.h"
#include "device/check/check.h"
#include "device/kmt/thunk.h"

#include <stdio.h>
#include <string.h>

_Atomic uint64_t driver_call_count, event_wait_count, kernel_count, blit_count, sdma_copy_count, scratch_request_count;
bool execute_blits;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_uint openers;

bool
thunk_is_open (void)
{
  return openers && !gpus_left_in_parent;
}

static bool
xnack_is_on (void)
{
  bool on = false;
  for (unsigned i = 0; i < gpu_count; i++)
    on |= gpus[i].xnack == GCN_FEATURE_ON;
  return on;
}

static bool
start (void)
{
  static const char *const blit_modes[] = { "direct", "execute", NULL };
  unsigned mode = 0;
  struct gcn_error err;
  if (!gcn_setting_choice ("SOFTGCN_BLITS", blit_modes, &mode, &err))
    {
      fprintf (stderr, "softgcn: %s\n", err.message);
      return false;
    }
  execute_blits = mode == 1;
  check_start ();
  scheduler_start (true);
  if (!gpus_start ())
    return false;
  for (unsigned i = 0; i < gpu_count; i++)
    if (gpus[i].xnack == GCN_FEATURE_OFF && xnack_is_on ())
      {
        fputs ("softgcn: the driver has one XNACK mode for all GPUs, but SOFTGCN_ARCH asks for both\n", stderr);
        gpus_stop ();
        return false;
      }
  return true;
}

HSAKMT_STATUS
hsaKmtOpenKFD (void)
{
  if (gpus_left_in_parent)
    return HSAKMT_STATUS_KERNEL_IO_CHANNEL_NOT_OPENED;
  pthread_mutex_lock (&lock);
  const HSAKMT_STATUS status = openers    ? HSAKMT_STATUS_KERNEL_ALREADY_OPENED
                               : start () ? HSAKMT_STATUS_SUCCESS
                                          : HSAKMT_STATUS_KERNEL_IO_CHANNEL_NOT_OPENED;
  openers += status != HSAKMT_STATUS_KERNEL_IO_CHANNEL_NOT_OPENED;
  pthread_mutex_unlock (&lock);
  return status;
}

HSAKMT_STATUS
hsaKmtCloseKFD (void)
{
  REQUIRE (true);
  pthread_mutex_lock (&lock);
  if (--openers == 0)
    {
      scheduler_stop ();
      queues_stop ();
      events_stop ();
      gpus_stop ();
    }
  pthread_mutex_unlock (&lock);
  return HSAKMT_STATUS_SUCCESS;
}

/* That of Linux 6.1, in Debian 12.  */
HSAKMT_STATUS
hsaKmtGetVersion (HsaVersionInfo *version)
{
  REQUIRE (version);
  *version = (HsaVersionInfo){ 1, 11 };
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetClockCounters (HSAuint32 node, HsaClockCounters *counters)
{
  REQUIRE (counters && node <= gpu_count);
  /* ROCr 6 takes the system's timestamps from this clock itself.  */
  const uint64_t now = gcn_now ();
  *counters = (HsaClockCounters){ now, now, gcn_read_clock (CLOCK_BOOTTIME), GCN_SECOND };
  return HSAKMT_STATUS_SUCCESS;
}

/* Declining makes ROCr take queue errors from the queue's inactive signal.  */
HSAKMT_STATUS
hsaKmtRuntimeEnable (void *debugger_interface, bool set_up_trap_registers)
{
  (void)set_up_trap_registers;
  code_start (debugger_interface);
  return HSAKMT_STATUS_NOT_SUPPORTED;
}

HSAKMT_STATUS
hsaKmtGetRuntimeCapabilities (HSAuint32 *mask)
{
  *mask = 0;
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtGetXNACKMode (HSAint32 *enabled)
{
  REQUIRE (enabled);
  *enabled = xnack_is_on ();
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS
hsaKmtSetXNACKMode (HSAint32 enable)
{
  REQUIRE (true);
  return xnack_is_on () == enable ? HSAKMT_STATUS_SUCCESS : HSAKMT_STATUS_NOT_SUPPORTED;
}

HSAKMT_STATUS
hsaKmtGetAMDGPUDeviceHandle (HSAuint32 node, void **handle)
{
  REQUIRE (handle && gpu_of_node (node));
  *handle = gpu_of_node (node);
  return HSAKMT_STATUS_SUCCESS;
}

int
amdgpu_query_gpu_info (void *handle, void *info)
{
  /* ROCr reads just gpu_counter_freq, the rate of s_memrealtime in kHz.  */
  const size_t offset = 72;
  const uint32_t frequency = ((const struct gpu *)handle)->arch->generation == GCN_GFX11 ? 100000 : 27000;
  memcpy ((char *)info + offset, &frequency, sizeof frequency);
  return 0;
}

uint64_t
softgcn_count (const char *name)
{
  static const struct
  {
    const char *name;
    const _Atomic uint64_t *count;
  } counters[] = {
    { "driver calls", &driver_call_count },
    { "event waits", &event_wait_count },
    { "kernels", &kernel_count },
    { "blits", &blit_count },
    { "sdma copies", &sdma_copy_count },
    { "barriers", &aql_barrier_count },
    { "scratch requests", &scratch_request_count },
  };
  for (size_t i = 0; i < sizeof counters / sizeof *counters; i++)
    if (strcmp (name, counters[i].name) == 0)
      return *counters[i].count;
  return UINT64_MAX;
}
