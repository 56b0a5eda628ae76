#include "device/machine/launch-log.h"

#include "device/machine/source.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static int launch_log = -1;

static void
open_launch_log (void)
{
  const char *path = secure_getenv ("SOFTGCN_LAUNCH_LOG");
  if (!path || !*path)
    return;
  launch_log = open (path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (launch_log < 0)
    fprintf (stderr, "softgcn: cannot write to SOFTGCN_LAUNCH_LOG, %s: %m\n", path);
}

void
launch_log_add (const hsa_kernel_dispatch_packet_t *kernel)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once (&once, open_launch_log);
  char name[SOURCE_NAME_SIZE];
  if (launch_log >= 0)
    dprintf (launch_log, "%s grid=%ux%ux%u group=%ux%ux%u\n", source_kernel_name (kernel->kernel_object, name),
             kernel->grid_size_x, kernel->grid_size_y, kernel->grid_size_z, kernel->workgroup_size_x,
             kernel->workgroup_size_y, kernel->workgroup_size_z);
}
