/* waits.c - Notice a kernel that waits for something which the checker holds back: the host, another kernel, or a team
   that has not started.  It then reads one value at one address, atomically, again and again.  */
#include "common/clock.h"
#include "device/check/watch.h"
#include "device/ir/guest.h"

#define PATIENCE GCN_SECOND

enum
{
  POLLS_PER_LOOK = 1024 /* At the clock.  */
};

static void
report_wait (const struct event *event, uint64_t address, uint32_t lane, const struct view *view)
{
  struct executor *executor = event->wave->executor;
  struct run *run = executor->run;
  const struct gcn_actor actor = watch_actor (event, address, lane);
  /* libgomp keeps looking at its own flags while it works.  */
  if (!view->span.shadow && actor.code != event->code)
    return;
  const bool holds_teams = checker->one_thread && !run->shared && run->next_group < run->kernel.group_count;
  if (shim->kernel_waits (&actor, holds_teams) && holds_teams)
    run_share (run);
}

void
waits_poll (const struct event *event, enum probe kind, uint64_t address, uint32_t lane)
{
  const struct view *view = watch_memory (event, address);
  if (!view || view->team_local || address + event->bytes > view->span.address + view->span.size)
    return;
  struct poll *poll = &event->wave->executor->watch->polls[address / 4 % POLLS];
  const uint64_t value = guest_load (view->host + (address - view->span.address), __builtin_ctz (event->bytes));
  if (poll->address != address || poll->value != value || kind == PROBE_RELEASE)
    *poll = (struct poll){ .address = address, .value = value };
  if (++poll->count % POLLS_PER_LOOK != 0)
    return;
  const uint64_t now = gcn_now ();
  poll->since = poll->since ?: now;
  if (now - poll->since < PATIENCE)
    return;
  poll->since = now;
  report_wait (event, address, lane, view);
}
