#include "libgomp-shim/observe.h"
#include "common/clock.h"

#include "common/settings.h"
#include "libgomp-shim/check/check.h"
#include "libgomp-shim/deferred.h"
#include "libgomp-shim/directive.h"
#include "libgomp-shim/explain.h"
#include "libgomp-shim/fallback.h"
#include "libgomp-shim/present.h"
#include "libgomp-shim/profile.h"
#include "libgomp-shim/timeline.h"
#include "libgomp-shim/trace.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

/* What BEGIN knows and END needs, beside the site.  */
union origin
{
  struct
  {
    int32_t async;
    uint32_t thread : 31;
    uint32_t compared : 1; /* The data has been checked for a repeat.  */
  };
  void *word;
};

atomic_bool observing_off;
static bool tracing, profiling, recording;

static uint32_t
thread_id (void)
{
  static THREAD_LOCAL uint32_t id;
  if (!id)
    id = gettid ();
  return id;
}

static bool
maps_data (const struct directive *directive)
{
  return directive->construct->effect == CONSTRUCT_COMPUTE || directive->construct->effect == CONSTRUCT_MAPS;
}

static bool
launch_follows (void)
{
  const struct directive *directive = current_directive;
  return directive && directive->region && directive->device == DEVICE_ACC_CURRENT;
}

static void
begin_event (struct gcn_event *event)
{
  const struct directive *directive = current_directive;
  struct site *site = directive ? directive->site : NULL;
  if (!site || directive->may_run_tasks)
    site = deferred_site (event, directive);
  const union origin origin = {
    .async = directive ? directive->async : acc_async_sync,
    .thread = thread_id (),
    .compared = event->kind == GCN_EVENT_TO_DEVICE && (!directive || maps_data (directive))
                && (event->bytes <= COALESCED_ITEM_LIMIT || !directive || !directive_covers (directive, event->host)),
  };
  if (checking ())
    check_event_begins (event);
  event->context[0] = site;
  event->context[1] = origin.word;
  /* Before the work, which may be the last thing that the program does.  */
  if (tracing && event->kind != GCN_EVENT_ALLOC)
    trace_event (site, event, origin.async);
}

static void
end_event (const struct gcn_event *event)
{
  struct site *site = event->context[0];
  const union origin origin = { .word = event->context[1] };
  if (checking ())
    check_event_ends (event);
  if (tracing && event->kind == GCN_EVENT_ALLOC)
    trace_event (site, event, origin.async);
  if (profiling)
    {
      profile_add (&site->events[event->kind], event->bytes, event->end_ns - event->start_ns);
      if (!origin.compared && (event->kind == GCN_EVENT_TO_DEVICE || event->kind == GCN_EVENT_FROM_DEVICE))
        profile_compare (site, event->kind, event->device, event->host, event->bytes);
    }
  if (recording)
    timeline_event (site, event, origin.thread, origin.async);
}

EXPORT struct gcn_shim_hooks gcn_shim_hooks_1 = { .launch_follows = launch_follows };

static bool
read_switch (const char *name)
{
  static const char *const words[] = { "0", "1", "off", "on", "no", "yes", "false", "true", NULL };
  unsigned choice = 0;
  struct gcn_error error;
  if (!gcn_setting_choice (name, words, &choice, &error))
    shim_fatal ("%s", error.message);
  return choice % 2;
}

static void
read_settings (void)
{
  const char *file = secure_getenv ("GCN_PROFILE_FILE");
  recording = file && *file;
  tracing = read_switch ("GCN_TRACE");
  profiling = read_switch ("GCN_PROFILE") || recording;
  if (recording)
    timeline_set_file (file);
  check_start ();
  if (!tracing && !profiling && !checking ())
    return;
  gcn_shim_hooks_1.begin = begin_event;
  gcn_shim_hooks_1.end = end_event;
  gcn_shim_hooks_1.no_device = fallback_note_cause;
}

/* Another library's constructor may offload before this one has run.  */
__attribute__ ((constructor)) void
observe_start (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once (&once, read_settings);
}

/* The plugin sees small items only as parts of libgomp's buffer, so they are compared here, one by one.  */
static void
compare_small_uploads (const struct directive *directive)
{
  int device = -1;
  struct clause clause;
  struct mapping mapping;
  for (size_t i = 0; i < directive->count; i++)
    if (directive_clause (directive, i, &clause) && clause.to_device && clause.size <= COALESCED_ITEM_LIMIT
        && clause.size >= PROFILE_SMALLEST_REPEAT && (device >= 0 || (device = directive_device (directive)) >= 0)
        && (clause.always || !present_find (device, clause.start, clause.size, &mapping)))
      profile_compare (directive->site, GCN_EVENT_TO_DEVICE, device - libgomp_first_gcn_device (), clause.start,
                       clause.size);
}

void
observe_enter (struct directive *directive)
{
  observe_start ();
  explain_arm ();
  if (!tracing && !profiling && !checking ())
    {
      observing_off = true;
      return;
    }
  libgomp_first_gcn_device (); /* For the hooks.  */
  if (checking ())
    check_enter (directive);
  struct site *site = directive->site = site_get (directive->caller, directive->construct->name, directive->region);
  const char *fallback = directive->region ? fallback_reason (directive) : NULL;
  directive->on_host = fallback != NULL;
  if (fallback && tracing)
    trace_fallback (site, fallback);
  if (directive->nowait)
    deferred_note (directive);
  if (profiling && !directive->resuming)
    profile_count_call (site, fallback);
  if (profiling && !fallback && maps_data (directive))
    compare_small_uploads (directive);
  if (recording)
    timeline_open ();
  if (recording || fallback)
    directive->start_ns = gcn_now ();
}

void
observe_leave (const struct directive *directive)
{
  if (checking ())
    check_leave (directive);
  if (!recording && !directive->on_host)
    return;
  const uint64_t end_ns = gcn_now ();
  if (directive->on_host)
    profile_add (&directive->site->host, 0, end_ns - directive->start_ns);
  if (recording)
    timeline_directive (directive->site, directive->on_host, thread_id (), directive->start_ns, end_ns);
}

/* Destructors run after libgomp has finished the devices' queues.  */
__attribute__ ((destructor)) static void
finish (void)
{
  if (profiling)
    profile_print ();
  if (recording)
    timeline_close ();
}
