#include "libgomp-shim/observe.h"

#include "common/settings.h"
#include "common/stamp.h"
#include "libgomp-shim/check/check.h"
#include "libgomp-shim/deferred.h"
#include "libgomp-shim/directive.h"
#include "libgomp-shim/explain.h"
#include "libgomp-shim/fallback.h"
#include "libgomp-shim/present.h"
#include "libgomp-shim/profile.h"
#include "libgomp-shim/text.h"
#include "libgomp-shim/timeline.h"
#include "libgomp-shim/trace.h"

#include <pthread.h>
#include <sys/param.h>
#include <unistd.h>

/* What BEGIN knows and END needs, beside the site.  */
union origin
{
  struct
  {
    int32_t async;
    bool compared; /* The data has been checked for a repeat.  */
    bool unmapped; /* The program gave the address on the device.  */
  };
  void *word;
};

atomic_bool observing_off;
static bool tracing, profiling, recording;

static THREAD_LOCAL struct
{
  int32_t id;
  unsigned blocked;   /* How many blocking events it is inside.  */
  uint64_t latest_ns; /* Its last time on the timeline.  */
} this_thread;

static int32_t
thread_id (void)
{
  if (!this_thread.id)
    this_thread.id = gettid ();
  return this_thread.id;
}

/* The device's clock and the host's agree only roughly, but viewers drop slices that do not nest.  So work of this
   thread that seems to start a little too early is moved, by the result.  */
static uint64_t
keep_in_order (uint64_t start_ns, uint64_t end_ns)
{
  if (this_thread.blocked)
    return 0;
  const uint64_t overlap = this_thread.latest_ns - start_ns, delay = overlap < GCN_MILLISECOND ? overlap : 0;
  this_thread.latest_ns = end_ns + delay;
  return delay;
}

static uint64_t
now_in_order (void)
{
  const uint64_t now = gcn_stamp ();
  return now + keep_in_order (now, now);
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
    .unmapped = directive && directive->construct->effect == CONSTRUCT_PLAIN,
    .compared = event->kind == GCN_EVENT_TO_DEVICE && (!directive || maps_data (directive))
                && (event->bytes <= COALESCED_ITEM_LIMIT || !directive || !directive_covers (directive, event->host)),
  };
  if (checking ())
    check_event_begins (event);
  this_thread.blocked += !event->queue;
  event->context[0] = site;
  event->context[1] = origin.word;
  /* Before the work, which may be the last thing that the program does.  */
  if (tracing && event->kind != GCN_EVENT_ALLOC)
    trace_event (site, event, origin.async);
}

static void
record_event (struct site *site, const struct gcn_event *event, int async)
{
  /* The two times of a short kernel may be out of order by their error.  */
  const uint64_t end_ns = (int64_t)(event->end_ns - event->start_ns) > 0 ? event->end_ns : event->start_ns;
  const uint64_t delay = event->queue ? 0 : keep_in_order (event->start_ns, end_ns);
  struct record queued, *record = event->queue ? &queued : journal_next ();
  *record = (struct record){ site,
                             event->start_ns + delay,
                             end_ns + delay,
                             .bytes = event->bytes,
                             .track = event->queue ? async : thread_id (),
                             .device = event->device,
                             .kind = event->kind,
                             .queued = event->queue != NULL };
  if (event->kind == GCN_EVENT_LAUNCH)
    {
      record->teams = event->teams;
      record->threads = event->threads;
    }
  if (event->queue)
    journal_add_queued (record);
  else
    journal_commit ();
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
  this_thread.blocked -= !event->queue;
  if (!profiling || event->arguments)
    return;
  record_event (site, event, origin.async);
  if (!origin.compared && (event->kind == GCN_EVENT_TO_DEVICE || event->kind == GCN_EVENT_FROM_DEVICE))
    profile_compare (site, event->kind, event->device, event->host, origin.unmapped ? event->address : NULL,
                     event->bytes);
}

EXPORT struct gcn_shim_hooks gcn_shim_hooks_2 = { .launch_follows = launch_follows };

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
  const char *file = gcn_setting ("GCN_PROFILE_FILE");
  recording = file != NULL;
  tracing = read_switch ("GCN_TRACE");
  profiling = read_switch ("GCN_PROFILE") || recording;
  if (recording)
    timeline_set_file (file);
  text_rank ();
  check_start ();
  if (!tracing && !profiling && !checking ())
    return;
  gcn_shim_hooks_2.begin = begin_event;
  gcn_shim_hooks_2.end = end_event;
  gcn_shim_hooks_2.no_device = fallback_note_cause;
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
      profile_compare (directive->site, GCN_EVENT_TO_DEVICE, device - libgomp_first_gcn_device (), clause.start, NULL,
                       clause.size);
}

static void
prepare (void)
{
  observe_start ();
  explain_arm ();
  observing_off = !tracing && !profiling && !checking ();
  if (recording)
    timeline_open ();
  if (profiling)
    journal_open (recording);
}

void
observe_enter (struct directive *directive)
{
  static atomic_bool prepared;
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  if (!prepared)
    {
      pthread_once (&once, prepare);
      if (observing_off)
        return;
      libgomp_first_gcn_device (); /* For the hooks.  */
      prepared = true;
    }
  if (checking ())
    check_enter (directive);
  struct site *site = directive->site = site_get (directive->caller, directive->construct->name, directive->region);
  const char *fallback = directive->region ? fallback_reason (directive) : NULL;
  directive->on_host = fallback != NULL;
  if (fallback)
    site->fallback = fallback;
  if (fallback && tracing)
    trace_fallback (site, fallback);
  if (directive->nowait)
    deferred_note (directive);
  if (profiling && directive->count && !fallback && maps_data (directive))
    compare_small_uploads (directive);
  directive->start_ns = recording || fallback ? now_in_order () : 0;
}

static void
record_call (const struct directive *directive)
{
  const uint64_t end_ns = directive->start_ns ? now_in_order () : 0;
  const uint8_t kind = directive->on_host ? RECORD_HOST_CALL : directive->resuming ? RECORD_END_OF_REGION : RECORD_CALL;
  *journal_next () = (struct record){ directive->site, directive->start_ns, MAX (end_ns, directive->start_ns),
                                      .track = thread_id (), .kind = kind };
  journal_commit ();
}

void
observe_leave (const struct directive *directive)
{
  if (checking ())
    check_leave (directive);
  if (profiling)
    record_call (directive);
}

/* Destructors run after libgomp has finished the devices' queues.  */
__attribute__ ((destructor)) static void
finish (void)
{
  /* The program may be ending inside a directive.  */
  for (const struct directive *directive = current_directive; profiling && directive; directive = directive->outer)
    record_call (directive);
  if (!journal_close ())
    return;
  profile_print ();
  if (recording)
    timeline_close ();
}
