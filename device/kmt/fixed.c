/* fixed.c - The calls that have one answer, whatever their arguments.  ROCr binds every import when it is loaded.  */

enum
{
  STATUS_SUCCESS = 0,
  STATUS_NOT_SUPPORTED = 11
};

static int
accept_call (void)
{
  return STATUS_SUCCESS;
}

static int
refuse_call (void)
{
  return STATUS_NOT_SUPPORTED;
}

#define ACCEPT(name) int hsaKmt##name (void) __attribute__ ((alias ("accept_call"), visibility ("default")))
#define REFUSE(name) int hsaKmt##name (void) __attribute__ ((alias ("refuse_call"), visibility ("default")))

/* These steer caches, placement and trap code, none of which the software device has.  */
ACCEPT (ReleaseSystemProperties);
ACCEPT (RuntimeDisable);
ACCEPT (SetMemoryPolicy);
ACCEPT (SetQueueCUMask);
ACCEPT (SetTrapHandler);

/* Cooperative launches, sharing with graphics and other processes, unified memory, debuggers and monitors.  */
REFUSE (AllocQueueGWS);
REFUSE (DbgDisable);
REFUSE (DbgEnable);
REFUSE (DbgGetDeviceData);
REFUSE (DbgGetQueueData);
REFUSE (ExportDMABufHandle);
REFUSE (GetTileConfig);
REFUSE (OpenSMI);
REFUSE (RegisterGraphicsHandleToNodes);
REFUSE (RegisterSharedHandle);
REFUSE (RegisterSharedHandleToNodes);
REFUSE (ReplaceAsanHeaderPage);
REFUSE (ReturnAsanHeaderPage);
REFUSE (SPMAcquire);
REFUSE (SPMRelease);
REFUSE (SPMSetDestBuffer);
REFUSE (SVMGetAttr);
REFUSE (SVMSetAttr);
REFUSE (ShareMemory);
