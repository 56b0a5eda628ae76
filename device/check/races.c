/* races.c - Find conflicting accesses that nothing orders.  Teams run one after another, so no lock is needed here.

   Barriers divide a team's work into phases, each with its own stamp.  Two accesses are concurrent if they come from
   different threads in one phase, from different teams of one kernel, or from queues with no wait between them.

   Atomics are never in a race.  They may be locks, so a thread that uses an atomic location after another thread did is
   taken to follow all that its team has done, and a team that does so after another team to follow all earlier teams.
   That can hide a race, but never invents one.  */
#include "device/check/watch.h"
#include "device/ir/evaluate.h"
#include "device/ir/guest.h"

#include <stdlib.h>

enum
{
  SITES = 1 << 14,
  SITE_PROBES = 16,
  LOCATIONS = 1 << 16,
  SCALAR_SIZE = 16,
  /* Most reads are of large arrays that the kernel never writes.  They are noted only once it does.  */
  ALWAYS_WATCHED_SIZE = 64 << 10,
  MAX_WRITTEN = 64
};

/* The least accesses with the stamps in question.  */
static union gcn_access oldest_unordered, kernel_start, team_start, phase_start;

static uint32_t busy_waves, synchronised_waves; /* In this phase.  */
static bool team_synchronised;

static uint64_t sites[SITES];
static union gcn_access last_release[LOCATIONS]; /* By a hash of the address.  */

static uint64_t written_items[MAX_WRITTEN];
static size_t written_count;

static uint64_t *team_stamps;
static size_t team_count, team_capacity;

void
races_start_run (void)
{
  kernel_start = (union gcn_access){ .stamp = ++shim->clock };
  const uint64_t stamp = shim->oldest_unordered;
  oldest_unordered = stamp ? (union gcn_access){ .stamp = stamp } : kernel_start;
  team_count = written_count = 0;
}

bool
races_watch (const struct wave *wave, const struct view *view)
{
  /* What a thread shares from its own stack shows in the accesses of the others.  */
  if (!view->span.history || view->span.address == watch_stack_start (wave->executor, wave - wave->executor->waves))
    return false;
  bool watched = view->team_local || view->span.size <= ALWAYS_WATCHED_SIZE || shim->queued || shim->oldest_unordered
                 || written_count == MAX_WRITTEN;
  for (size_t i = 0; i < written_count; i++)
    watched |= written_items[i] == view->span.address;
  return watched;
}

void
races_will_write (struct wave *wave, const struct view *view)
{
  if (view->team_local || races_watch (wave, view))
    return;
  written_items[written_count++] = view->span.address;
  access_forget_from (wave->executor, CHECK_RACE_SHADOW);
}

void
races_pass_barrier (void)
{
  phase_start = (union gcn_access){ .stamp = ++shim->clock };
  busy_waves = synchronised_waves = 0;
}

void
races_start_group (void)
{
  races_pass_barrier ();
  team_start = phase_start;
  team_synchronised = false;
  uint64_t *grown = team_count < team_capacity ? NULL : reallocarray (team_stamps, 2 * team_count + 64, sizeof *grown);
  if (grown)
    {
      team_stamps = grown;
      team_capacity = 2 * team_count + 64;
    }
  if (team_count < team_capacity)
    team_stamps[team_count++] = team_start.stamp;
}

static uint32_t
team_at (uint64_t stamp)
{
  size_t low = 0;
  for (size_t high = team_count; high - low > 1;)
    *(team_stamps[(low + high) / 2] <= stamp ? &low : &high) = (low + high) / 2;
  return low;
}

/* If the table is crowded, an old entry gives way.  */
static inline uint32_t
site_number (uint64_t code)
{
  const uint32_t first = (code / 4 % (SITES - SITE_PROBES)) + 1;
  uint32_t site = first;
  while (sites[site] != code && sites[site] && site < first + SITE_PROBES - 1)
    site++;
  sites[site] = code;
  return site;
}

static inline union gcn_access
access_of (const struct event *event)
{
  union gcn_access access = phase_start;
  access.wave = event->wave - event->wave->executor->waves;
  access.site = site_number (event->code);
  busy_waves |= 1U << access.wave;
  return access;
}

void
races_synchronise (const struct event *event, enum probe kind, uint64_t address)
{
  const struct executor *executor = event->wave->executor;
  const uint32_t wave = event->wave - executor->waves;
  union gcn_access *last = &last_release[(address / 4 * UINT64_C (0x9e3779b97f4a7c15)) >> 48];
  const bool team_local = watch_stack_at (executor, address) < executor->wave_count
                          || address - executor->lds.address < executor->lds.size;
  if (kind != PROBE_RELEASE && last->bits >= kernel_start.bits)
    {
      const bool other_team = last->bits < team_start.bits && !team_local;
      team_synchronised |= other_team;
      if (last->bits >= phase_start.bits && last->wave != wave)
        synchronised_waves |= 1U << wave;
    }
  /* libgomp's barriers end with a store that tells of nothing in the new phase.  */
  if (kind == PROBE_UPDATE || (kind == PROBE_RELEASE && (busy_waves | synchronised_waves) >> wave & 1))
    *last = (union gcn_access){ .wave = wave, .stamp = phase_start.stamp };
}

static bool
races_with (union gcn_access now, union gcn_access earlier, bool team_local, enum gcn_finding_kind *kind)
{
  if (!(now.bytes & earlier.bytes))
    return false;
  *kind = earlier.bits >= team_start.bits     ? GCN_FOUND_THREAD_RACE
          : earlier.bits >= kernel_start.bits ? GCN_FOUND_TEAM_RACE
                                              : GCN_FOUND_QUEUE_RACE;
  if (*kind == GCN_FOUND_THREAD_RACE)
    return earlier.bits >= phase_start.bits && earlier.wave != now.wave && !(synchronised_waves >> now.wave & 1);
  return !team_local && (*kind == GCN_FOUND_TEAM_RACE ? !team_synchronised : shim->unordered (earlier.stamp));
}

static __attribute__ ((noinline)) void
examine (const struct event *event, const struct view *view, uint64_t address, union gcn_access now,
         union gcn_access earlier, bool earlier_writes)
{
  struct gcn_finding finding = { .other_stamp = earlier.stamp, .team_local = view->team_local };
  if (!races_with (now, earlier, view->team_local, &finding.kind))
    return;
  finding.actor = watch_actor (event, address, now.lane);
  finding.other = (struct gcn_actor){ .code = sites[earlier.site],
                                      .team = team_at (earlier.stamp),
                                      .thread = earlier.wave,
                                      .lane = earlier.lane,
                                      .write = earlier_writes };
  shim->report (&finding);
}

/* False for nearly all that cannot be in a race with NOW.  */
static inline bool
suspect (union gcn_access now, union gcn_access earlier)
{
  return earlier.bits >= oldest_unordered.bits
         && (earlier.bits < team_start.bits || (earlier.bits >= phase_start.bits && earlier.wave != now.wave));
}

static inline __attribute__ ((always_inline)) void
note (const struct event *event, const struct view *view, uint64_t address, union gcn_access now, uint64_t data,
      bool write, uint32_t bytes)
{
  const uint64_t offset = address - view->span.address;
  union gcn_access *written = gcn_history_at (view->span.history, view->span.size, offset);
  union gcn_access *read = written + gcn_history_plane (view->span.size);
  now.bytes = bytes >= 4 ? 0xf : ((1U << bytes) - 1) << offset % 4;
  if (!write)
    {
      if (suspect (now, *written))
        examine (event, view, address, now, *written, true);
      /* Of two concurrent reads the first is kept, as this thread may go on to write.  */
      if (read->bits < kernel_start.bits || (read->bits >= team_start.bits && read->bits < phase_start.bits)
          || view->team_local)
        *read = now;
      return;
    }

  /* A store that changes nothing does no harm.  All gangs make such stores outside a gang loop, and so does each team
     when GCC copies shared scalars back after a parallel region.  */
  const bool contested = suspect (now, *written) || suspect (now, *read);
  if ((contested || view->span.size <= SCALAR_SIZE)
      && guest_load (view->host + offset, __builtin_ctz (bytes)) == (data & UINT64_MAX >> (64 - 8 * bytes)))
    {
      written->bits = contested ? 0 : written->bits;
      return;
    }
  if (contested)
    {
      examine (event, view, address, now, *written, true);
      /* GCC's broadcasts from the first worker reuse their buffer without a barrier.  */
      if (!suspect (now, *written) && !(view->team_local && now.wave == 0))
        examine (event, view, address, now, *read, false);
    }
  *written = now;
}

void
races_access (const struct event *event, uint64_t address, uint64_t data)
{
  const struct view *view = watch_view (event, address);
  if (view && event->write)
    note (event, view, address, access_of (event), data, true, event->bytes);
  else if (view)
    note (event, view, address, access_of (event), 0, false, event->bytes);
}

static inline uint64_t
lane_data (const void *data, uint32_t lane, uint32_t bytes)
{
  return bytes == 8 ? ((const uint64_t *)data)[lane] : ((const uint32_t *)data)[lane] & UINT32_MAX >> (32 - 8 * bytes);
}

/* Lanes run in step, so they are in a race only if one store gives one address different values.  */
static void
compare_lanes (const struct event *event, const uint64_t *addresses, uint64_t lanes, const void *data)
{
  uint64_t highest = 0;
  for (uint64_t rest = lanes; rest; rest &= rest - 1)
    {
      const uint32_t lane = __builtin_ctzll (rest);
      for (uint32_t other = 0; addresses[lane] <= highest && other < lane; other++)
        if (addresses[other] == addresses[lane] && lanes >> other & 1
            && lane_data (data, other, event->bytes) != lane_data (data, lane, event->bytes))
          {
            shim->report (&(struct gcn_finding){ .kind = GCN_FOUND_LANE_RACE,
                                                 .actor = watch_actor (event, addresses[lane], lane),
                                                 .other = watch_actor (event, addresses[lane], other) });
            return;
          }
      highest = addresses[lane] > highest ? addresses[lane] : highest;
    }
}

static inline __attribute__ ((always_inline)) void
note_lanes (const struct event *event, const uint64_t *addresses, uint64_t lanes, const void *data, bool write,
            uint32_t bytes)
{
  union gcn_access now = access_of (event);
  struct view view = { 0 };
  for (; lanes; lanes &= lanes - 1)
    {
      const uint32_t lane = __builtin_ctzll (lanes);
      if (addresses[lane] - view.span.address >= view.span.size)
        {
          const struct view *found = watch_view (event, addresses[lane]);
          if (!found)
            continue;
          view = *found;
        }
      now.lane = lane;
      note (event, &view, addresses[lane], now, write ? lane_data (data, lane, bytes) : 0, write, bytes);
    }
}

/* Note a run of adjacent words, if none is suspect.  Its cells are adjacent too; those of 4 bytes, in two planes.  */
IR_VECTORISED static bool
note_run (const struct event *event, const struct view *view, const uint64_t *addresses)
{
  enum
  {
    CELLS = IR_LANES / 2
  };
  const uint64_t bytes = event->bytes, offset = addresses[0] - view->span.address;
  uint64_t unusual = bytes < 4 || offset + IR_LANES * bytes > view->span.size;
  for (uint64_t lane = 0; lane < IR_LANES; lane++)
    unusual |= addresses[lane] ^ (addresses[0] + lane * bytes);

  union gcn_access now = access_of (event);
  now.bytes = 0xf;
  const uint64_t actor = (union gcn_access){ .wave = -1, .stamp = -1 }.bits,
                 lane = (union gcn_access){ .lane = 1 }.bits;
  const uint64_t oldest = oldest_unordered.bits, kernel = kernel_start.bits, team = team_start.bits;
  const uint64_t phase = phase_start.bits, step = bytes == 8 ? lane : 2 * lane, mine = now.bits;
  for (uint64_t half = 0; half < 2 && !unusual; half++)
    {
      const uint64_t first = bytes == 8 ? half * CELLS : half;
      uint64_t *restrict written = &gcn_history_at (view->span.history, view->span.size, offset + first * bytes)->bits;
      uint64_t *restrict read = written + gcn_history_plane (view->span.size);
#define SUSPECT(cell) (((cell) >= oldest) & (((cell) < team) | (((cell) >= phase) & ((((cell) ^ mine) & actor) != 0))))
      for (uint64_t i = 0; i < CELLS; i++)
        unusual |= SUSPECT (written[i]);
      if (event->write)
        for (uint64_t i = 0; i < CELLS; i++)
          unusual |= SUSPECT (read[i]);
      if (unusual)
        break;
      if (event->write)
        for (uint64_t i = 0; i < CELLS; i++)
          written[i] = mine + first * lane + i * step;
      else
        for (uint64_t i = 0; i < CELLS; i++)
          read[i]
              = (read[i] < kernel) | ((read[i] >= team) & (read[i] < phase)) ? mine + first * lane + i * step : read[i];
    }
  return !unusual;
}

void
races_access_lanes (const struct event *event, const uint64_t *addresses, uint64_t lanes, const void *data)
{
  const struct view *view = watch_view (event, addresses[__builtin_ctzll (lanes)]);
  if (!view || (lanes == UINT64_MAX && note_run (event, view, addresses)))
    return;
  if (!event->write)
    {
      note_lanes (event, addresses, lanes, NULL, false, event->bytes);
      return;
    }
  compare_lanes (event, addresses, lanes, data);
  note_lanes (event, addresses, lanes, data, true, event->bytes);
}
