/* watch.c - Find the shadow of each address, which checks its bounds, and pass probes on.  */
#include "device/check/watch.h"

#include "device/check/check.h"
#include "device/machine/block.h"
#include "device/machine/window.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* Memory that has no shadow is seen through windows of this size on ZEROS.  */
#define ZEROS_SIZE (UINT64_C (1) << 24)

struct gcn_check_hooks *shim;
static uint8_t zeros[ZEROS_SIZE + sizeof (uint64_t)], ones[sizeof zeros];

/* Only then do kernels and their teams run one at a time.  */
static bool
looking_for_races (void)
{
  return shim->checks & GCN_CHECK_RACES && !shim->suspended;
}

static struct ir_block *
lift_checked (struct ir_builder *b, const struct gcn_arch *arch, enum lift_variant variant, const uint8_t *code,
              uint64_t size)
{
  enum
  {
    STEP = IR_MAX_NODES / 32
  };
  struct ir_block *checked = NULL;
  for (b->reserved = 0; !checked && b->reserved < IR_MAX_NODES / 4; b->reserved += STEP)
    {
      struct ir_block *plain = lift_block (b, arch, variant, code, size);
      checked = plain ? instrument_block (b, plain, shim->checks) : NULL;
      free (plain);
    }
  return checked;
}

struct gcn_actor
watch_actor (const struct event *event, uint64_t address, uint32_t lane)
{
  const struct executor *executor = event->wave->executor;
  return (struct gcn_actor){ .code = place_in_user_code (event->wave, event->code),
                             .address = address,
                             .bytes = event->bytes,
                             .team = executor->group[0],
                             .thread = event->wave - executor->waves,
                             .lane = lane,
                             .write = event->write };
}

/* A kernel's own stacks share their block with other things.  Leave of MAPPING the stack that holds ADDRESS, or the
   part before or after all stacks.  */
static void
narrow_around_stacks (const struct kernel *kernel, uint64_t address, struct mapping *mapping)
{
  if (!kernel->own_stacks || kernel->own_stacks - mapping->address >= mapping->size)
    return;
  const uint64_t stacks_end
      = kernel->own_stacks + kernel->group_count * kernel->dispatch->group_size[2] * kernel->stack_size;
  uint64_t start = mapping->address, end = start + mapping->size;
  if (address < kernel->own_stacks)
    end = kernel->own_stacks;
  else if (address >= stacks_end)
    start = stacks_end;
  else
    {
      start = address - (address - kernel->own_stacks) % kernel->stack_size;
      end = start + kernel->stack_size;
    }
  mapping->host += start - mapping->address;
  mapping->address = start;
  mapping->size = end - start;
}

bool
watch_find (struct wave *wave, uint64_t address, struct view *view, enum gcn_finding_kind *why)
{
  const struct executor *executor = wave->executor;
  struct mapping mapping;
  view->span.size = 0;
  *why = GCN_FOUND_UNMAPPED;
  if (!access_find (wave, address, &mapping))
    return false;
  narrow_around_stacks (&executor->run->kernel, address, &mapping);
  const uint64_t stack = watch_stack_at (executor, address);
  if (stack < executor->wave_count || mapping.host == executor->lds.host)
    {
      const struct local_memory *local
          = stack < executor->wave_count ? &executor->watch->stacks[stack] : &executor->watch->lds;
      *view = (struct view){ { mapping.address, mapping.size, local->shadow, local->history }, mapping.host, true };
      return true;
    }

  struct gcn_span span;
  *why = GCN_FOUND_OUTSIDE;
  if (!shim->find (address, &span))
    return false;
  if (!span.shadow)
    {
      const uint64_t page = address & -ZEROS_SIZE, start = MAX (MAX (span.address, mapping.address), page);
      const uint64_t end = MIN (MIN (span.address + span.size, mapping.address + mapping.size), page + ZEROS_SIZE);
      span = (struct gcn_span){ .address = start, .size = end - start };
    }
  *view = (struct view){ span, mapping.host + (span.address - mapping.address), false };
  return true;
}

/* The machine's own reports explain these well.  */
static bool
overruns_local_memory (const struct wave *wave, uint64_t address)
{
  return address - wave->stack.address < STACK_STRIDE || (address - wave->executor->lds.address) >> 32 == 0;
}

/* String functions read whole aligned words, byte atomics update one, and one store may fill two mapped members.  */
static bool
may_run_past (const struct event *event, uint64_t address)
{
  struct gcn_span next;
  return (address % event->bytes == 0 && (!event->write || event->bytes == 4))
         || (shim->find (address + event->bytes - 1, &next) && next.shadow);
}

static bool
find_race_shadow (struct wave *wave, uint64_t address, struct mapping *mapping)
{
  static uint64_t ones_size;
  struct view view;
  enum gcn_finding_kind why;
  *mapping = (struct mapping){ .address = address + CHECK_RACE_SHADOW, .host = zeros };
  if (!watch_find (wave, address, &view, &why))
    return false;
  const uint64_t start = address - (address - view.span.address) % ZEROS_SIZE;
  mapping->address = start + CHECK_RACE_SHADOW;
  mapping->size = MIN (view.span.address + view.span.size - start, ZEROS_SIZE);
  if (!looking_for_races () || !races_watch (wave, &view))
    return true;
  mapping->host = ones;
  if (ones_size < mapping->size)
    memset (ones, 1, ones_size = mapping->size);
  return true;
}

static bool
find_shadow (struct wave *wave, uint64_t site, uint64_t shadow_address, uint32_t lane, struct mapping *mapping)
{
  if (shadow_address >= CHECK_RACE_SHADOW)
    return find_race_shadow (wave, shadow_address - CHECK_RACE_SHADOW, mapping);
  const uint64_t bias = shadow_address >= CHECK_WRITE_SHADOW ? CHECK_WRITE_SHADOW : CHECK_READ_SHADOW;
  const uint64_t address = shadow_address - bias;
  const struct event event = { wave, wave->port.code_address + ir_site_offset (site),
                               ir_window_bytes (ir_site_window (site)), bias == CHECK_WRITE_SHADOW };
  struct view view;
  enum gcn_finding_kind why;
  bool valid = watch_find (wave, address, &view, &why);
  if (valid && view.span.shadow && address + event.bytes > view.span.address + view.span.size)
    valid = may_run_past (&event, address);

  if (!valid)
    {
      if (lane != CHECK_NO_LANE && !overruns_local_memory (wave, address))
        shim->report (&(struct gcn_finding){ .kind = why, .actor = watch_actor (&event, address, lane) });
      *mapping = (struct mapping){ .address = shadow_address, .host = zeros };
      return false;
    }
  if (view.span.shadow && !view.team_local && shim->checks & GCN_CHECK_STALE)
    {
      const struct gcn_actor actor = watch_actor (&event, address, lane == CHECK_NO_LANE ? 0 : lane);
      shim->touch (&actor);
    }
  if (event.write && view.span.history && looking_for_races ())
    races_will_write (wave, &view);
  *mapping = (struct mapping){ view.span.address + bias, view.span.size, view.span.shadow ?: zeros, false };
  return true;
}

static struct event
event_of (struct ir_port *port, uint64_t site, enum probe kind)
{
  return (struct event){ (struct wave *)((uint8_t *)port - offsetof (struct wave, port)),
                         port->code_address + ir_site_offset (site), 1U << ir_site_window (site) % 4,
                         kind == PROBE_STORE || kind == PROBE_COPY || kind == PROBE_WRITE };
}

static void
synchronise (const struct event *event, enum probe kind, uint64_t address, uint32_t lane)
{
  waits_poll (event, kind, address, lane);
  if (looking_for_races ())
    races_synchronise (event, kind, address);
}

static uint64_t
check_scalar (struct ir_port *port, uint64_t site, uint64_t address, uint64_t data, uint64_t shadow)
{
  const enum probe kind = ir_site_window (site) / 4;
  const struct event event = event_of (port, site, kind);
  switch (kind)
    {
    case PROBE_READ:
    case PROBE_WRITE:
      if (looking_for_races ())
        races_access (&event, address, data);
      return 0;
    case PROBE_LOAD:
      return undefined_load (&event, &(uint64_t){ address }, 0);
    case PROBE_STORE:
    case PROBE_COPY:
      undefined_store (&event, &(uint64_t){ address }, 0, shadow, kind == PROBE_COPY);
      return 0;
    case PROBE_BRANCH:
    case PROBE_ADDRESS:
      undefined_use (&event, kind == PROBE_BRANCH ? GCN_FOUND_UNSET_BRANCH : GCN_FOUND_UNSET_ADDRESS, shadow);
      return 0;
    default:
      synchronise (&event, kind, address, 0);
      return 0;
    }
}

static uint64_t
check_lanes (struct ir_port *port, uint64_t site, const uint64_t *addresses, uint64_t lanes, const void *data,
             uint64_t shadow)
{
  const enum probe kind = ir_site_window (site) / 4;
  const struct event event = event_of (port, site, kind);
  if (kind == PROBE_LOAD)
    return undefined_load (&event, addresses, lanes);
  if (kind == PROBE_STORE || kind == PROBE_COPY)
    undefined_store (&event, addresses, lanes, shadow, kind == PROBE_COPY);
  else if (kind != PROBE_READ && kind != PROBE_WRITE)
    for (; lanes; lanes &= lanes - 1)
      synchronise (&event, kind, addresses[__builtin_ctzll (lanes)], __builtin_ctzll (lanes));
  else if (looking_for_races ())
    races_access_lanes (&event, addresses, lanes, data);
  return 0;
}

/* GCC's kernels find their arguments through the first word of the kernarg segment.  */
static void
start_run (const struct run *run)
{
  struct space *space = run->processor->space;
  const uint64_t kernargs = run->kernel.dispatch->kernarg_address;
  uint64_t table = 0;
  struct mapping mapping;
  if (space_find (space, kernargs, &mapping))
    memcpy (&table, mapping.host + (kernargs - mapping.address), sizeof table);
  if (space_find (space, table, &mapping))
    shim->kernel_starts (table, (const uint64_t *)(mapping.host + (table - mapping.address)),
                         (mapping.address + mapping.size - table) / sizeof table);
  else
    shim->kernel_starts (0, NULL, 0);
  if (looking_for_races ())
    races_start_run ();
}

static _Noreturn void
out_of_memory (struct executor *executor)
{
  wave_fault (executor->waves, ir_location_address (executor->waves->location), (struct fault){ .kind = FAULT_HOST },
              "the host has no memory for the checker");
}

static uint64_t
local_bytes (uint64_t capacity)
{
  return gcn_history_size (capacity) + capacity + sizeof (uint64_t);
}

static void
release_local (struct local_memory *local)
{
  if (local->history)
    munmap (local->history, local_bytes (local->capacity));
  *local = (struct local_memory){ 0 };
}

static void
prepare_local (struct executor *executor, struct local_memory *local, uint64_t size)
{
  if (size > local->capacity)
    {
      release_local (local);
      uint8_t *memory
          = mmap (NULL, local_bytes (size), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (memory == MAP_FAILED)
        out_of_memory (executor);
      *local = (struct local_memory){ size, memory + gcn_history_size (size), (union gcn_access *)memory, false };
    }
  if (local->marked)
    memset (local->shadow, 0, local->capacity);
  local->marked = false;
}

/* Items come and go between kernels, and the shim wants to hear of each kernel's first accesses.  */
static void
start_work (struct executor *executor)
{
  access_forget_from (executor, CHECK_READ_SHADOW);
  if (!executor->watch)
    return;
  for (size_t i = 0; i < VIEWS; i++)
    executor->watch->views[i].span.size = 0;
  memset (executor->watch->origins, 0, sizeof executor->watch->origins);
  memset (executor->watch->polls, 0, sizeof executor->watch->polls);
}

static void
start_group (struct executor *executor)
{
  struct watch *watch = executor->watch = executor->watch ?: calloc (1, sizeof *watch);
  if (!watch)
    out_of_memory (executor);
  prepare_local (executor, &watch->lds, MAX_LDS_SIZE);
  for (uint32_t i = 0; i < executor->wave_count; i++)
    {
      prepare_local (executor, &watch->stacks[i], executor->run->kernel.stack_size);
      executor->waves[i].port.check = check_scalar;
      executor->waves[i].port.check_lanes = check_lanes;
    }
  for (uint32_t i = 0; watch->registers_marked && i < MAX_WAVES; i++)
    memset (executor->waves[i].state.vector[IR_FIRST_SHADOW_REGISTER], 0,
            sizeof (uint32_t[IR_VECTOR_REGISTERS - IR_FIRST_SHADOW_REGISTER][IR_LANES]));
  watch->registers_marked = false;
  if (looking_for_races ())
    races_start_group ();
}

static void
pass_barrier (struct executor *executor)
{
  (void)executor;
  if (looking_for_races ())
    races_pass_barrier ();
}

static void
destroy (struct executor *executor)
{
  if (!executor->watch)
    return;
  for (size_t i = 0; i < MAX_WAVES; i++)
    release_local (&executor->watch->stacks[i]);
  release_local (&executor->watch->lds);
  free (executor->watch);
}

static bool
is_host_memory (uint64_t address)
{
  unsigned char resident;
  return !windows_hold (address) && mincore (as_pointer (address & -(uint64_t)BLOCK_PAGE), 1, &resident) == 0;
}

void
check_start (void)
{
  static struct checker operations = { .lift = lift_checked,
                                       .start_run = start_run,
                                       .start_work = start_work,
                                       .start_group = start_group,
                                       .pass_barrier = pass_barrier,
                                       .destroy = destroy,
                                       .find_shadow = find_shadow };
  shim = dlsym (RTLD_DEFAULT, GCN_CHECK_HOOKS);
  if (!shim || !shim->checks)
    return;
  shim->is_host_memory = is_host_memory;
  shim->describe = place_describe;
  operations.one_thread = shim->checks & GCN_CHECK_RACES;
  operations.end_run = shim->kernel_ends;
  checker = &operations;
}
