/* deferred.h - Find the directive behind work that libgomp does later, in a task and perhaps on another thread.  Such
   work is recognised by its kernel or by its host data.  */
#pragma once
#include "libgomp-shim/directive.h"
#include "libgomp-shim/site.h"

void deferred_note (const struct directive *directive);

/* WAITING is the directive that this thread is in, if any.  Never NULL.  */
struct site *deferred_site (const struct gcn_event *event, const struct directive *waiting);
