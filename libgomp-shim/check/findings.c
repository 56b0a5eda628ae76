/* findings.c - Put what was found into words: the cause, and the clause that would fix it.  */
#include "libgomp-shim/check/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum
{
  NULL_REACH = 1 << 20,
  POINTER_REACH = 1 << 28
};

static const struct report_kind out_of_bounds = { "out-of-bounds", GCN_CHECK_BOUNDS, SEVERITY_ERROR },
                                after_unmap = { "use-after-unmap", GCN_CHECK_BOUNDS, SEVERITY_ERROR },
                                host_pointer = { "host-pointer", GCN_CHECK_BOUNDS, SEVERITY_ERROR },
                                bad_pointer = { "bad-pointer", GCN_CHECK_BOUNDS, SEVERITY_ERROR },
                                unset_branch = { "uninit-branch", GCN_CHECK_UNINIT, SEVERITY_ERROR },
                                unset_address = { "uninit-address", GCN_CHECK_UNINIT, SEVERITY_ERROR },
                                unset_result = { "uninit-result", GCN_CHECK_UNINIT, SEVERITY_ERROR },
                                stale = { "stale-read", GCN_CHECK_STALE, SEVERITY_WARNING },
                                dropped = { "dropped-result", GCN_CHECK_STALE, SEVERITY_WARNING },
                                lane_race = { "lane-race", GCN_CHECK_RACES, SEVERITY_ERROR },
                                thread_race = { "thread-race", GCN_CHECK_RACES, SEVERITY_ERROR },
                                team_race = { "team-race", GCN_CHECK_RACES, SEVERITY_ERROR },
                                queue_race = { "queue-race", GCN_CHECK_RACES, SEVERITY_ERROR },
                                waiting = { "kernel-waits", GCN_CHECK_RACES, SEVERITY_WARNING },
                                held = { "held-at-exit", GCN_CHECK_LEAKS, SEVERITY_NOTE };

static bool
is_openacc (const struct site *site)
{
  return site && strncmp (site->construct, "acc", 3) == 0;
}

/* For prose.  */
static struct words
name_of (const struct label *label)
{
  if (!label)
    return words ("a variable that the team shares");
  if (label->variable.name[0])
    return words ("'%s'", label->variable.name);
  return words ("%s of %" PRIu64 " bytes", label->kind == ITEM_ALLOCATED ? "an allocation" : "an item", label->size);
}

/* For a clause.  */
static const char *
operand (const struct label *label)
{
  return label && label->variable.name[0] ? label->variable.name : "...";
}

static struct words
origin_of (const struct label *label)
{
  if (label->kind == ITEM_DECLARED)
    return words ("%s was declared on the device", name_of (label).chars);
  return words ("%s was %s by %s", label->variable.name[0] ? name_of (label).chars : "that",
                label->kind == ITEM_ALLOCATED ? "allocated" : "mapped", words_of_site (label->made).chars);
}

static struct words
access_of (const struct gcn_actor *actor)
{
  return words ("%s of %" PRIu32 " byte%s", actor->write ? "write" : "read", actor->bytes,
                actor->bytes == 1 ? "" : "s");
}

struct search
{
  uint64_t address, distance, offset;
  const struct item *item;
};

static void
consider_neighbour (struct item *item, void *data)
{
  struct search *search = data;
  const uint64_t start = item->label.address, end = start + item->label.size;
  /* Overruns are commoner than underruns.  */
  uint64_t distance = search->address < start ? 2 * (start - search->address)
                      : search->address < end ? 0
                                              : search->address - end;
  /* So are accesses that would be valid on the host.  */
  if (item->host
      && (uintptr_t)item->host + (search->address - start) - item->label.variable.start < item->label.variable.size)
    distance = MIN (distance, sizeof (uint64_t));
  if (distance < search->distance && (item->label.kind != ITEM_INTERNAL || item->label.variable.name[0]))
    *search = (struct search){ search->address, distance, 0, item };
}

/* Look for the pointer that lies closest below the address.  */
static void
consider_holder (struct item *item, void *data)
{
  struct search *search = data;
  if (!item->host || !host_is_readable (item->host, item->label.size))
    return;
  for (uint64_t offset = -(uintptr_t)item->host % 8, pointer; offset + 8 <= item->label.size; offset += 8)
    {
      memcpy (&pointer, item->host + offset, sizeof pointer);
      if (search->address - pointer < search->distance)
        *search = (struct search){ search->address, search->address - pointer, offset, item };
    }
}

static void
explain_overrun (struct report *report, const struct label *label)
{
  const int64_t offset = (int64_t)(report->actor->address - label->address);
  report->kind = &out_of_bounds;
  report->label = label;
  report->message = words ("%s %s %s", access_of (report->actor).chars,
                           offset < 0 ? "before the start of" : "past the end of", name_of (label).chars);
  report->detail
      = words ("the offset is %" PRId64 " in %" PRIu64 " bytes; %s", offset, label->size, origin_of (label).chars);
  report->fix = label->kind == ITEM_MAPPED
                    ? words ("correct the index, or widen the section of %s in that clause", name_of (label).chars)
                    : words ("correct the index, or make %s larger", name_of (label).chars);
}

static void
explain_removed (struct report *report, const struct label *label)
{
  const char *verb = label->kind == ITEM_ALLOCATED ? "freed" : "unmapped";
  report->kind = &after_unmap;
  report->label = label;
  report->message = words ("%s in %s, which has been %s", access_of (report->actor).chars, name_of (label).chars, verb);
  report->detail = words ("%s, and %s by %s", origin_of (label).chars, verb, words_of_site (label->ended).chars);
  report->fix = words ("keep %s on the device until its last use", name_of (label).chars);
}

static struct words
map_clause (const char *name, bool section)
{
  return words ("%s(%s%s)", is_openacc (active_site) ? "copy" : "map", name, section ? "[0:n]" : "");
}

static void
explain_host_pointer (struct report *report, struct label *pointer)
{
  struct search holder = { report->actor->address, POINTER_REACH, 0, NULL };
  items_visit (consider_holder, &holder);
  report->kind = &host_pointer;
  report->message = words ("%s in host memory, at %#" PRIx64, access_of (report->actor).chars, report->actor->address);
  report->fix = words ("map the data that is pointed to, as in %s", map_clause ("p", true).chars);
  if (!holder.item)
    return;
  *pointer = holder.item->label;
  names_add_member (&pointer->variable, holder.offset);
  report->label = pointer;
  report->detail = words ("the pointer is %s, at offset %" PRIu64 "; %s, but not what it points to",
                          name_of (pointer).chars, holder.offset, origin_of (&holder.item->label).chars);
  if (pointer->variable.name[0])
    report->fix = words ("add %s", map_clause (pointer->variable.name, !pointer->variable.is_fortran).chars);
}

/* SCRATCH lasts as long as REPORT.  */
static void
explain_address (struct report *report, bool unmapped, struct label *scratch)
{
  const uint64_t address = report->actor->address;
  const struct label *removed = items_at (address) ? NULL : items_removed_from (address);
  struct search neighbour = { address, POINTER_REACH, 0, NULL };
  items_visit (consider_neighbour, &neighbour);
  const bool near = neighbour.item && (!unmapped || neighbour.distance < (uint64_t)getpagesize ());
  if (removed && !(near && neighbour.distance < sizeof (uint64_t)))
    explain_removed (report, removed);
  else if (!near && address >= NULL_REACH && HOOKS.is_host_memory (address))
    explain_host_pointer (report, scratch);
  else if (neighbour.item && address >= NULL_REACH)
    explain_overrun (report, &neighbour.item->label);
  else
    {
      report->kind = &bad_pointer;
      report->message = words ("%s at %#" PRIx64 ", through a %s pointer", access_of (report->actor).chars, address,
                               address < NULL_REACH ? "null" : "wild");
      report->fix = words ("map the data that is pointed to, as in %s; after malloc on the device, raise GCN_HEAP_SIZE",
                           map_clause ("p", true).chars);
    }
}

/* Data that a kernel made undefined is traced back to what was never initialised.  */
static struct source
source_of (const struct gcn_actor *load)
{
  const struct item *item = load->code ? items_at (load->address) : NULL;
  if (!item)
    return (struct source){ 0 };
  return item->source.load ? item->source : (struct source){ item->label, load->code };
}

static void
explain_source (struct report *report, const struct source *source)
{
  report->fix = words ("initialise the data on the device, or copy it in");
  if (!source->load)
    return;
  const struct label *label = report->label = &source->label;
  report->detail = words ("it was read from %s at %s; %s", name_of (label).chars, words_of_code (source->load).chars,
                          origin_of (label).chars);
  if (label->kind == ITEM_MAPPED)
    report->fix = words (is_openacc (label->made) ? "use copyin(%s) or copy there, or write it on the device first"
                                                  : "use map(to: %s) or tofrom there, or write it on the device first",
                         operand (label));
}

static void
explain_stale (struct report *report, const struct item *item)
{
  report->kind = &stale;
  report->message
      = words ("read of %s, whose host copy has changed since it was transferred", name_of (&item->label).chars);
  report->detail = item->transferred ? words ("the last transfer was by %s", words_of_site (item->transferred).chars)
                                     : origin_of (&item->label);
  report->fix = words (is_openacc (active_site) ? "add \"acc update device(%s)\" after the change"
                                                : "add \"omp target update to(%s)\" after the change",
                       operand (&item->label));
}

static void
explain_queue_race (struct report *report, uint64_t stamp, bool writes, uint64_t code)
{
  int queue;
  const struct site *other = queues_site (stamp, &queue);
  const bool nowait = queue <= FIRST_NOWAIT_QUEUE;
  const struct words number = queue == acc_async_noval || nowait ? words ("%s", "") : words ("(%d)", queue);
  report->kind = &queue_race;
  report->detail
      = words ("%s, with %s%s, %s it%s%s", words_of_site (other).chars, nowait ? "nowait" : "async", number.chars,
               writes ? "writes" : "reads", code ? " at " : "", code ? words_of_code (code).chars : "");
  report->fix = nowait ? words ("order the two with depend clauses, or add \"omp taskwait\" before this")
                       : words ("add wait%s before this, or use the same queue", number.chars);
}

static void
explain_race (struct report *report, const struct gcn_finding *finding)
{
  const struct gcn_actor *other = &finding->other;
  const struct label *label = report->label;
  const bool lanes = finding->kind == GCN_FOUND_LANE_RACE, teams = finding->kind == GCN_FOUND_TEAM_RACE;
  const bool queues = finding->kind == GCN_FOUND_QUEUE_RACE;
  report->message = words ("%s in %s races with another %s", access_of (report->actor).chars, name_of (label).chars,
                           queues  ? "queue"
                           : lanes ? "lane"
                           : teams ? "team"
                                   : "thread");
  if (queues)
    {
      explain_queue_race (report, finding->other_stamp, other->write, other->code);
      return;
    }
  report->kind = lanes ? &lane_race : teams ? &team_race : &thread_race;
  report->detail = words ("team %u, thread %u, lane %u %s it at %s", other->team, other->thread, other->lane,
                          other->write ? "writes" : "reads", words_of_code (other->code).chars);
  const char *model = is_openacc (active_site) ? "acc" : "omp", *name = operand (label);
  if (!label || label->size <= 2 * sizeof (double))
    report->fix = words ("add reduction(+:%s) for a sum or private(%s) for a temporary, or use \"%s atomic\"", name,
                         name, model);
  else
    report->fix = words ("use \"%s atomic\" for an update, private(%s) for scratch space, or a second array if "
                         "iterations depend on each other",
                         model, name);
}

static void
explain (struct report *report, const struct gcn_finding *finding, struct source *scratch)
{
  const struct item *item = items_at (finding->actor.address);
  switch (finding->kind)
    {
    case GCN_FOUND_UNMAPPED:
    case GCN_FOUND_OUTSIDE:
      explain_address (report, finding->kind == GCN_FOUND_UNMAPPED, &scratch->label);
      break;
    case GCN_FOUND_UNSET_BRANCH:
    case GCN_FOUND_UNSET_ADDRESS:
      report->kind = finding->kind == GCN_FOUND_UNSET_BRANCH ? &unset_branch : &unset_address;
      report->message
          = words ("uninitialised data decides %s", report->kind == &unset_branch ? "a branch" : "an address");
      *scratch = source_of (&finding->other);
      explain_source (report, scratch);
      break;
    case GCN_FOUND_STALE:
      report->label = &item->label;
      explain_stale (report, item);
      break;
    default:
      report->label = item ? &item->label : NULL;
      explain_race (report, finding);
    }
}

static void
note_derived (const struct gcn_finding *finding)
{
  struct item *item = items_at (finding->actor.address);
  if (!item || item->derived.code)
    return;
  item->source = source_of (&finding->other);
  item->derived = finding->actor;
  item->derived_site = active_site;
}

void
found_by_kernel (const struct gcn_finding *finding)
{
  if (finding->kind == GCN_FOUND_DERIVED)
    {
      note_derived (finding);
      return;
    }
  const struct report_key key = { NULL, active_site, finding->actor.code, finding->kind };
  /* The end of a nowait region may have taken the item away.  */
  const bool outdated = finding->kind == GCN_FOUND_STALE && !items_at (finding->actor.address);
  if (outdated || (finding->kind == GCN_FOUND_OUTSIDE && !(HOOKS.checks & GCN_CHECK_BOUNDS)) || report_repeats (&key))
    return;
  struct report report = { .directive = active_site, .actor = &finding->actor };
  struct source scratch;
  explain (&report, finding, &scratch);
  report_add (&key, &report);
  if (finding->kind != GCN_FOUND_UNMAPPED)
    return;
  report_finish ();
  if (ftrylockfile (stdout) == 0)
    fflush (stdout);
  _exit (EXIT_FAILURE);
}

void
found_waiting (const struct gcn_actor *actor)
{
  const struct item *item = items_at (actor->address);
  const struct report_key key = { &waiting, active_site, actor->code, 0 };
  if (!report_repeats (&key))
    report_add (&key, &(struct report){
                          &waiting, active_site, actor, item ? &item->label : NULL,
                          words ("a kernel waits for %s to change, so checks are suspended to let other work run",
                                 item ? name_of (&item->label).chars : "memory"),
                          words ("they resume when no work is unfinished, but only for data that is mapped after that"),
                          words ("check the rest in a run without this wait") });
}

void
found_returned (const struct item *item, uint64_t offset)
{
  const struct report_key key = { &unset_result, active_site, item->derived.code, 0 };
  if (report_repeats (&key))
    return;
  struct report report = { &unset_result, item->derived_site, &item->derived, &item->label,
                           .message = words ("%s returns to the host in %s with a result computed from uninitialised "
                                             "data, at offset %" PRIu64,
                                             name_of (&item->label).chars, words_of_site (active_site).chars, offset) };
  explain_source (&report, &item->source);
  report_add (&key, &report);
}

void
found_dropped (const struct item *item)
{
  const struct label *label = &item->label;
  const struct report_key key = { &dropped, active_site, item->unread.code, 0 };
  if (!report_repeats (&key))
    report_add (&key, &(struct report){
                          &dropped, item->unread_site, &item->unread, label,
                          words ("what a kernel wrote to %s is dropped without being read or copied back",
                                 name_of (label).chars),
                          words ("%s, and unmapped by %s", origin_of (label).chars, words_of_site (active_site).chars),
                          words (is_openacc (active_site) ? "use copyout(%s) or copy where it is unmapped"
                                                          : "use map(from: %s) or tofrom where it is unmapped",
                                 operand (label)) });
}

void
found_transfer_race (const struct item *item, uint64_t offset, const char *verb, uint64_t stamp, bool writes)
{
  const struct report_key key = { &queue_race, active_site, (uintptr_t)item->label.made, item->label.size };
  if (report_repeats (&key))
    return;
  struct report report = { .directive = active_site,
                           .label = &item->label,
                           .message = words ("%s of %s races with another queue, at offset %" PRIu64, verb,
                                             name_of (&item->label).chars, offset) };
  explain_queue_race (&report, stamp, writes, 0);
  report_add (&key, &report);
}

void
found_held (struct item *item, void *unused)
{
  (void)unused;
  const struct label *label = &item->label;
  const struct report_key key = { &held, label->made, label->size, 0 };
  if ((label->kind != ITEM_MAPPED && label->kind != ITEM_ALLOCATED) || report_repeats (&key))
    return;
  const bool openacc = is_openacc (label->made);
  report_add (&key, &(struct report){ &held, label->made, NULL, label,
                                      .message = words ("%s is still on the device at exit", name_of (label).chars),
                                      .fix = label->kind == ITEM_ALLOCATED
                                                 ? words ("call %s", openacc ? "acc_free" : "omp_target_free")
                                                 : words (openacc ? "add \"acc exit data delete(%s)\""
                                                                  : "add \"omp target exit data map(delete: %s)\"",
                                                          operand (label)) });
}
