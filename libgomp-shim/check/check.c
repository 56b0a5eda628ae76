#include "common/settings.h"
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/clauses.h"
#include "libgomp-shim/check/report.h"
#include "libgomp-shim/check/turns.h"
#include "libgomp-shim/fallback.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum
{
  MAX_UNNAMED = 32
};

/* The active directive's.  */
static int active_device;
static bool has_new_block;

/* Under ITEMS_LOCK.  */
static uint64_t kernel_count, launch_count;
static uint64_t unnamed[MAX_UNNAMED]; /* The latest allocations.  */
static size_t unnamed_count;

static void
forget_type (struct item *item, void *unused)
{
  (void)unused;
  item->label.variable.type.addr = NULL;
}

void
check_unload (void)
{
  WITH_ITEMS_LOCKED (names_forget (); items_visit (forget_type, NULL));
}

/* An allocation is in no variable until its routine has returned, so it is named at the next compute construct.  */
static void
name_allocations (const void *caller)
{
  for (size_t i = 0; i < unnamed_count && i < MAX_UNNAMED; i++)
    {
      struct item *item = items_at (unnamed[i]);
      if (item && item->label.kind == ITEM_ALLOCATED)
        names_find (caller, (const void *)unnamed[i], &item->label.variable); /* NOLINT(performance-no-int-to-ptr) */
    }
  unnamed_count = 0;
}

static bool
maps (const struct directive *directive)
{
  return directive->construct->effect == CONSTRUCT_COMPUTE || directive->construct->effect == CONSTRUCT_MAPS;
}

static void
prepare_items (struct directive *directive, int device)
{
  if (directive->device == DEVICE_ACC_CURRENT)
    acc_start ();
  declared_add_items (device);
  if (directive->region)
    WITH_ITEMS_LOCKED (name_allocations (directive->caller));
  if (directive->construct->effect == CONSTRUCT_UNMAPS)
    clauses_before_unmapping (directive, device);
  else if (maps (directive) && HOOKS.checks & GCN_CHECK_BOUNDS)
    directive->kinds = clauses_spread (directive, device);
}

void
check_enter (struct directive *directive)
{
  const bool outermost = !own_directive;
  if (outermost)
    WITH_ITEMS_LOCKED (turns_take (directive));
  directive->site = site_get (directive->caller, directive->construct->name, directive->region);
  if (!outermost || HOOKS.suspended)
    return;
  const bool plain = directive->construct->effect == CONSTRUCT_PLAIN;
  const int device = plain || (directive->region && fallback_reason (directive)) ? -1 : directive_device (directive);
  if (device < 0 && !plain)
    {
      WITH_ITEMS_LOCKED (turns_give_back ());
      return;
    }
  active_device = device;
  has_new_block = false;
  WITH_ITEMS_LOCKED (active_site = directive->site; queues_begin (directive->nowait ? nowait_queue : directive->async));
  if (!plain)
    prepare_items (directive, device);
}

static void
add_new_items (void)
{
  if (has_new_block)
    clauses_add_items (own_directive, active_device);
  has_new_block = false;
}

static void
finish_directive (const struct directive *directive)
{
  if (directive->async != acc_async_sync)
    libgomp ()->acc_wait (directive->async);
  add_new_items ();
  if (directive->construct->effect == CONSTRUCT_UNMAPS)
    clauses_after_unmapping (directive, active_device);
  WITH_ITEMS_LOCKED (queues_end ());
}

void
check_leave (const struct directive *directive)
{
  if (own_directive != directive)
    return;
  WITH_ITEMS_LOCKED (turns_await_kernel ());
  if (!HOOKS.suspended)
    finish_directive (directive);
  WITH_ITEMS_LOCKED (turns_give_back ());
}

/* libgomp holds no lock during a launch, and has mapped the construct's data by then.  */
void
check_event_begins (const struct gcn_event *event)
{
  const bool launches = event->kind == GCN_EVENT_LAUNCH;
  WITH_ITEMS_LOCKED (turns_work_begins (); launch_count += launches);
  if (!launches || !own_directive || HOOKS.suspended)
    return;
  add_new_items ();
  WITH_ITEMS_LOCKED (turns_kernel_due ());
}

static void
add_block (uint64_t address, uint64_t size)
{
  const bool packed = own_directive && maps (own_directive) && maps (current_directive ?: own_directive);
  has_new_block |= packed;
  items_add_block (address, size);
  if (packed)
    return;
  items_add (&(struct label){ ITEM_ALLOCATED, address, size, .made = active_site }, NULL, GCN_BYTE_UNSET);
  unnamed[unnamed_count++ % MAX_UNNAMED] = address;
}

static void
follow_event (const struct gcn_event *event)
{
  const uint64_t address = (uintptr_t)event->address;
  /* The region that mapped an item is the best guess at the nowait region that is ending.  */
  const struct site *site_in_hand = active_site;
  const struct item *item = turns_cover_this_thread () ? NULL : items_at (address);
  active_site = item ? item->label.made : active_site;
  if (event->kind == GCN_EVENT_ALLOC && event->bytes)
    add_block (address, event->bytes);
  else if (event->kind == GCN_EVENT_FREE)
    items_remove_block (address);
  else if (event->kind != GCN_EVENT_ALLOC)
    contents_transfer (event);
  active_site = site_in_hand;
}

void
check_event_ends (const struct gcn_event *event)
{
  pthread_mutex_lock (&items_lock);
  if (event->kind != GCN_EVENT_LAUNCH && !HOOKS.suspended)
    follow_event (event);
  turns_work_ends ();
  pthread_mutex_unlock (&items_lock);
}

static void
kernel_starts (uint64_t address, const uint64_t *table, size_t count)
{
  pthread_mutex_lock (&items_lock);
  kernel_count++;
  turns_kernel_starts ();
  const struct directive *directive = active_directive;
  if (directive && clauses_have_table (directive) && directive->count <= count)
    clauses_add_arguments (directive, address, table);
  pthread_mutex_unlock (&items_lock);
}

static void
kernel_ends (void)
{
  WITH_ITEMS_LOCKED (turns_kernel_ends (); items_reclaim ());
}

static bool
kernel_waits (const struct gcn_actor *actor, bool holds_teams)
{
  pthread_mutex_lock (&items_lock);
  if (!HOOKS.suspended && (holds_teams || turns_are_held_up ()))
    {
      found_waiting (actor);
      turns_suspend_checks ();
    }
  const bool suspended = HOOKS.suspended;
  pthread_mutex_unlock (&items_lock);
  return suspended;
}

static bool
find (uint64_t address, struct gcn_span *span)
{
  bool valid;
  WITH_ITEMS_LOCKED (valid = items_find_span (address, span));
  return valid;
}

static void
touch (const struct gcn_actor *actor)
{
  WITH_ITEMS_LOCKED (contents_touch (actor));
}

static void
report (const struct gcn_finding *finding)
{
  pthread_mutex_lock (&items_lock);
  if (!HOOKS.suspended)
    found_by_kernel (finding);
  pthread_mutex_unlock (&items_lock);
}

EXPORT struct gcn_check_hooks gcn_check_hooks_1 = { .unordered = queues_unordered,
                                                    .kernel_starts = kernel_starts,
                                                    .kernel_ends = kernel_ends,
                                                    .kernel_waits = kernel_waits,
                                                    .find = find,
                                                    .touch = touch,
                                                    .report = report };

/* Runs after all destructors, having been registered before the loader's own handler.  Processes that never offload,
   such as shells and MPI launchers, say nothing.  */
static void
finish (int status, void *unused)
{
  (void)unused;
  if (!models_used || !checking ())
    return;
  pthread_mutex_lock (&items_lock);
  if (HOOKS.checks & GCN_CHECK_LEAKS && !active_site)
    items_visit (found_held, NULL);
  if (!kernel_count)
    fprintf (stderr, "gcn: check: no kernel ran on the software device%s\n",
             launch_count ? "; GCN_CHECK does not work on a GPU" : "");
  const bool failed = report_finish () > 0;
  pthread_mutex_unlock (&items_lock);
  if (!failed || status != 0)
    return;
  fflush (NULL);
  _exit (EXIT_FAILURE);
}

/* A child cannot use its parent's devices.  */
static void
start_child (void)
{
  items_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
  turns_start_child ();
  if (active_number)
    HOOKS.checks = 0;
}

void
check_start (void)
{
  const char *list = gcn_setting ("GCN_CHECK"), *file = gcn_setting ("GCN_CHECK_FILE");
  struct gcn_error error;
  if (!list)
    return;
  if (!gcn_parse_checks ("GCN_CHECK", list, &HOOKS.checks, &error))
    shim_fatal ("%s", error.message);
  if (file)
    report_set_file (file);
  on_exit (finish, NULL);
  pthread_atfork (NULL, NULL, start_child);
}
