#include "libgomp-shim/trace.h"

#include "libgomp-shim/libgomp.h"
#include "libgomp-shim/text.h"

#include <stdarg.h>
#include <stdio.h>

__attribute__ ((format (printf, 2, 3))) static void
say (const struct site *site, const char *format, ...)
{
  char message[2048];
  va_list args;
  va_start (args, format);
  vsnprintf (message, sizeof message, format, args);
  va_end (args);
  /* One call, so that lines from several threads or ranks stay whole.  */
  fprintf (stderr, "%s: %s: %s: %s\n", text_prefix ().chars, site->location, site->construct, message);
}

static struct text
text_of_device (const struct gcn_event *event, int async)
{
  const int device = libgomp_first_gcn_device () + event->device;
  struct text text;
  if (event->queue && async >= 0)
    snprintf (text.chars, sizeof text.chars, "device %d, queue %d", device, async);
  else
    snprintf (text.chars, sizeof text.chars, "device %d%s", device, event->queue ? ", async" : "");
  return text;
}

void
trace_event (const struct site *site, const struct gcn_event *event, int async)
{
  const struct text device = text_of_device (event, async);
  switch (event->kind)
    {
    case GCN_EVENT_LAUNCH:
      say (site, "launch %s on %s: %u %s x %u %s x 64 lanes", event->kernel, device.chars, event->teams,
           site->openacc ? "gangs" : "teams", event->threads, site->openacc ? "workers" : "threads");
      break;
    case GCN_EVENT_TO_DEVICE:
      say (site, "copy %zu bytes to %s (%p -> %p)", event->bytes, device.chars, event->host, event->address);
      break;
    case GCN_EVENT_FROM_DEVICE:
      say (site, "copy %zu bytes from %s (%p -> %p)", event->bytes, device.chars, event->address, event->host);
      break;
    case GCN_EVENT_ON_DEVICE:
      say (site, "copy %zu bytes within %s (to %p)", event->bytes, device.chars, event->address);
      break;
    case GCN_EVENT_ALLOC:
      say (site, "allocate %zu bytes on %s (%p)", event->bytes, device.chars, event->address);
      break;
    case GCN_EVENT_FREE:
      say (site, "free on %s (%p)", device.chars, event->address);
      break;
    }
}

void
trace_fallback (const struct site *site, const char *reason)
{
  say (site, "runs on the host: %s", reason);
}
