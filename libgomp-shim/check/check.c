#include "common/settings.h"
#include "libgomp-shim/acc.h"
#include "libgomp-shim/check/clauses.h"
#include "libgomp-shim/check/report.h"
#include "libgomp-shim/fallback.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WITH_ITEMS_LOCKED(...)                                                                                         \
  do                                                                                                                   \
    {                                                                                                                  \
      pthread_mutex_lock (&items_lock);                                                                                \
      __VA_ARGS__;                                                                                                     \
      pthread_mutex_unlock (&items_lock);                                                                              \
    }                                                                                                                  \
  while (0)

enum
{
  MAX_UNNAMED = 32
};

/* A variable of an image.  */
struct declared
{
  struct declared *next;
  const char *start;
  size_t size;
  uint64_t on_devices; /* A bit for each that has its item.  */
  char initial[];
};

const struct site *active_site;
uint64_t active_number;

/* Held from the start of a thread's outermost directive to its end.  It guards what follows.  */
static pthread_mutex_t directive_lock = PTHREAD_MUTEX_INITIALIZER;
static THREAD_LOCAL const struct directive *own;
static const struct directive *active;
static int active_device;
static bool has_new_block;
static uint64_t kernel_count, launch_count;

/* Under ITEMS_LOCK.  */
static struct declared *declared;
static uint64_t unnamed[MAX_UNNAMED]; /* The latest allocations.  */
static size_t unnamed_count;

void
check_undefer (unsigned *flags, void ***depend)
{
  if (*depend)
    libgomp ()->GOMP_taskwait_depend (*depend);
  *depend = NULL;
  *flags &= ~GOMP_TARGET_FLAG_NOWAIT;
}

void
check_declare (const char *start, size_t size)
{
  const size_t kept = HOOKS.checks & GCN_CHECK_STALE ? size : 0;
  struct declared *variable = shim_allocate (sizeof *variable + kept);
  memcpy (variable->initial, start, kept);
  WITH_ITEMS_LOCKED (*variable = (struct declared){ declared, start, size, 0 }; declared = variable);
}

static void
forget_type (struct item *item, void *unused)
{
  (void)unused;
  item->label.variable.type.addr = NULL;
}

static void
find_by_host (struct item *item, void *data)
{
  struct item *key = data;
  if (item->host == key->host && item->label.kind == ITEM_DECLARED)
    key->label = item->label;
}

void
check_undeclare (const char *start)
{
  pthread_mutex_lock (&items_lock);
  struct declared **link = &declared;
  while (*link && (*link)->start != start)
    link = &(*link)->next;
  struct declared *variable = *link;
  for (uint64_t devices = variable ? variable->on_devices : 0; devices; devices &= devices - 1)
    {
      struct item key = { .host = start };
      items_visit (find_by_host, &key);
      items_remove_block (key.label.address);
    }
  if (variable)
    *link = variable->next;
  free (variable);
  pthread_mutex_unlock (&items_lock);
}

void
check_unload (void)
{
  WITH_ITEMS_LOCKED (names_forget (); items_visit (forget_type, NULL));
}

void
check_shut_down (void)
{
  pthread_mutex_lock (&items_lock);
  items_forget_all ();
  for (struct declared *variable = declared; variable; variable = variable->next)
    variable->on_devices = 0;
  pthread_mutex_unlock (&items_lock);
}

static void
add_declared_item (struct declared *variable, uint64_t address)
{
  items_add_block (address, variable->size);
  struct item *item = items_add (&(struct label){ ITEM_DECLARED, address, variable->size, .made = NULL },
                                 variable->start, GCN_BYTE_GOOD);
  names_find (NULL, variable->start, &item->label.variable);
  if (HOOKS.checks & GCN_CHECK_STALE)
    item->snapshot = memcpy (shim_allocate (variable->size), variable->initial, variable->size);
}

/* libgomp holds its own lock when it reports events, so it is not called under ITEMS_LOCK.  */
static void
add_declared_items (int device)
{
  const uint64_t bit = UINT64_C (1) << device % 64;
  pthread_mutex_lock (&items_lock);
  for (struct declared *variable = declared; variable; variable = variable->next)
    if (!(variable->on_devices & bit))
      {
        variable->on_devices |= bit;
        pthread_mutex_unlock (&items_lock);
        const uint64_t address = (uintptr_t)omp_get_mapped_ptr (variable->start, device);
        pthread_mutex_lock (&items_lock);
        if (address)
          add_declared_item (variable, address);
      }
  pthread_mutex_unlock (&items_lock);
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

void
check_enter (struct directive *directive)
{
  if (!own)
    pthread_mutex_lock (&directive_lock);
  directive->site = site_get (directive->caller, directive->construct->name, directive->region);
  if (own)
    return;
  const bool plain = directive->construct->effect == CONSTRUCT_PLAIN;
  const int device = plain || (directive->region && fallback_reason (directive)) ? -1 : directive_device (directive);
  if (device < 0 && !plain)
    {
      pthread_mutex_unlock (&directive_lock);
      return;
    }
  own = active = directive;
  active_device = device;
  has_new_block = false;
  WITH_ITEMS_LOCKED (active_site = directive->site; active_number++; queues_begin (directive->async));
  if (plain)
    return;
  if (directive->device == DEVICE_ACC_CURRENT)
    acc_start ();
  add_declared_items (device);
  if (directive->region)
    WITH_ITEMS_LOCKED (name_allocations (directive->caller));
  if (directive->construct->effect == CONSTRUCT_UNMAPS)
    clauses_before_unmapping (directive, device);
  else if (maps (directive) && HOOKS.checks & GCN_CHECK_BOUNDS)
    directive->kinds = clauses_spread (directive, device);
}

static void
add_new_items (void)
{
  if (has_new_block)
    clauses_add_items (active, active_device);
  has_new_block = false;
}

void
check_leave (const struct directive *directive)
{
  if (own != directive)
    return;
  if (directive->async != acc_async_sync)
    libgomp ()->acc_wait (directive->async);
  add_new_items ();
  if (directive->construct->effect == CONSTRUCT_UNMAPS)
    clauses_after_unmapping (directive, active_device);
  WITH_ITEMS_LOCKED (queues_end (); active_site = NULL);
  own = active = NULL;
  pthread_mutex_unlock (&directive_lock);
}

/* libgomp holds no lock during a launch, and has mapped the construct's data by then.  */
void
check_event_begins (const struct gcn_event *event)
{
  if (event->kind != GCN_EVENT_LAUNCH)
    return;
  launch_count++;
  if (own)
    add_new_items ();
}

static void
add_block (uint64_t address, uint64_t size)
{
  const bool packed = own && maps (own) && maps (current_directive ?: own);
  has_new_block |= packed;
  items_add_block (address, size);
  if (packed)
    return;
  items_add (&(struct label){ ITEM_ALLOCATED, address, size, .made = active_site }, NULL, GCN_BYTE_UNSET);
  unnamed[unnamed_count++ % MAX_UNNAMED] = address;
}

void
check_event_ends (const struct gcn_event *event)
{
  pthread_mutex_lock (&items_lock);
  if (event->kind == GCN_EVENT_ALLOC && event->bytes)
    add_block ((uintptr_t)event->address, event->bytes);
  else if (event->kind == GCN_EVENT_FREE)
    items_remove_block ((uintptr_t)event->address);
  else if (event->kind != GCN_EVENT_LAUNCH && event->kind != GCN_EVENT_ALLOC)
    contents_transfer (event);
  pthread_mutex_unlock (&items_lock);
}

static void
kernel_starts (uint64_t address, const uint64_t *table, size_t count)
{
  kernel_count++;
  if (active && active->region && active->device != DEVICE_ACC_CURRENT && active->count <= count)
    clauses_add_arguments (active, address, table);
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
  WITH_ITEMS_LOCKED (found_by_kernel (finding));
}

EXPORT struct gcn_check_hooks gcn_check_hooks_1
    = { .unordered = queues_unordered, .kernel_starts = kernel_starts, .find = find, .touch = touch, .report = report };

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
  items_lock = directive_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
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
