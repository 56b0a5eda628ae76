/* observe.h - Tell those who are listening what the plugin does: tools that use OpenACC's profiling interface, and
   libgomp-shim.  */
#pragma once
#include "common/shim-hooks.h"
#include "plugin/copy.h"
#include "plugin/launch.h"

/* Look for the shim.  Call it once, before anything else here.  */
void gcn_observers_find (void);

/* Whether the shim wants events.  */
bool gcn_observed (void);

/* Whether the shim says that this thread is in an OpenACC compute construct, with no user code to run before its end.
 */
bool gcn_in_openacc_construct (void);

void gcn_observe_no_device (const char *cause);

/* QUEUE identifies the stream, or is NULL.  */
struct gcn_event gcn_event_for_copy (const struct gcn_copy *copy, const void *queue);
struct gcn_event gcn_event_for_launch (const struct gcn_launch *launch, const void *queue);

/* For the shim.  BEGIN goes on the thread that asks for the work; START marks when a copy really started, if later. END
   takes a kernel's times from LAUNCH, which may be NULL.  */
void gcn_event_begin (struct gcn_event *event);
void gcn_event_start (struct gcn_event *event);
void gcn_event_end (struct gcn_event *event, const struct gcn_launch *launch);

/* For OpenACC tools, on the thread that asks: before and after the work is done or queued.  */
void gcn_profile_before (const struct gcn_event *event);
void gcn_profile_after (const struct gcn_event *event);
void gcn_profile_wait (bool over);

/* Call a stream's callback.  What it frees has nothing to do with the construct that this thread happens to be in, so
   tools hear nothing.  */
void gcn_call_unprofiled (void (*function) (void *), void *data);
