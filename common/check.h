/* check.h - What the two halves of "gcn-run --check" tell each other.  The shim knows what device memory holds, keeps
   its shadow and writes the reports.  The software device watches the accesses.

   The device looks GCN_CHECK_HOOKS up with dlsym (RTLD_DEFAULT).  The shim runs one directive at a time, and a span
   lasts while a kernel runs.  The hooks are thread-safe.  */
#pragma once
#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

#define GCN_CHECK_HOOKS "gcn_check_hooks_1"

enum gcn_check
{
  GCN_CHECK_BOUNDS = 1,
  GCN_CHECK_UNINIT = 2,
  GCN_CHECK_STALE = 4,
  GCN_CHECK_RACES = 8,
  GCN_CHECK_LEAKS = 16
};

/* Turn a list of names into a set of enum gcn_check.  WHAT names the list's origin.  */
bool gcn_parse_checks (const char *what, const char *list, unsigned *checks, struct gcn_error *err);
const char *gcn_check_name (enum gcn_check check);

/* The shadow of a byte.  */
enum gcn_byte
{
  GCN_BYTE_GOOD,
  GCN_BYTE_STALE,  /* The host's copy has changed since it was transferred.  */
  GCN_BYTE_UNSET,  /* Never initialised, or a copy of such a byte.  */
  GCN_BYTE_DERIVED /* Computed from one.  */
};

/* An access to one word, as kept for finding races.  A later stamp makes a greater number.  */
union gcn_access
{
  struct
  {
    uint64_t bytes : 4; /* A bit for each.  */
    uint64_t lane : 6;
    uint64_t site : 14; /* The device's number for the instruction; 0 for a transfer.  */
    uint64_t wave : 4;
    uint64_t stamp : 36; /* The clock, which ticks for each directive, team and barrier.  */
  };
  uint64_t bits;
};

/* A history has four planes: writes and reads, each of even and of odd words.  An access of 8 bytes is noted only in
   its first word, so arrays of doubles leave half the pages untouched.  */
static inline uint64_t
gcn_history_plane (uint64_t size)
{
  return size / 8 + 1;
}

static inline uint64_t
gcn_history_size (uint64_t size)
{
  return 4 * gcn_history_plane (size) * sizeof (union gcn_access);
}

/* The last write to the word at OFFSET of SIZE bytes.  A read lies one plane further on.  */
static inline union gcn_access *
gcn_history_at (union gcn_access *history, uint64_t size, uint64_t offset)
{
  return history + offset / 8 + (offset & 4 ? 2 * gcn_history_plane (size) : 0);
}

/* A mapped item or allocation or, without SHADOW, a stretch of addresses that the shim knows nothing of.  */
struct gcn_span
{
  uint64_t address, size;
  uint8_t *shadow;           /* An enum gcn_byte for each byte.  */
  union gcn_access *history; /* NULL unless races are checked.  */
};

enum gcn_finding_kind
{
  GCN_FOUND_UNMAPPED, /* The kernel cannot go on, so the report ends the program.  */
  GCN_FOUND_OUTSIDE,
  GCN_FOUND_UNSET_BRANCH,
  GCN_FOUND_UNSET_ADDRESS,
  GCN_FOUND_DERIVED, /* A result is being stored.  It is an error only if it returns to the host.  */
  GCN_FOUND_STALE,
  GCN_FOUND_LANE_RACE,
  GCN_FOUND_THREAD_RACE,
  GCN_FOUND_TEAM_RACE,
  GCN_FOUND_QUEUE_RACE
};

/* One access by a kernel.  */
struct gcn_actor
{
  uint64_t code; /* The instruction or, if that is in a library, the user's call that led to it.  */
  uint64_t address;
  uint32_t bytes, team, thread, lane;
  bool write;
};

struct gcn_finding
{
  enum gcn_finding_kind kind;
  struct gcn_actor actor;
  struct gcn_actor other; /* The earlier access of a race, or the load that brought in uninitialised data.  */
  uint64_t other_stamp;
  bool team_local; /* The address is on a stack or in LDS.  */
};

struct gcn_check_hooks
{
  unsigned checks; /* 0 if nothing is checked.  */

  _Atomic bool suspended; /* Kernels may overlap, and nothing is checked.  */
  uint64_t clock;
  _Atomic uint64_t oldest_unordered; /* Work with an earlier stamp is known to precede the directive in hand.  */
  bool queued;                       /* The directive is on an async queue, or has nowait.  */
  bool (*unordered) (uint64_t stamp);

  /* TABLE is the host's view of the kernel's array of arguments, which is at ADDRESS.  */
  void (*kernel_starts) (uint64_t address, const uint64_t *table, size_t count);
  void (*kernel_ends) (void);
  /* The kernel has long been reading one value; HOLDS_TEAMS if some of its own are yet to start.  Suspends the checks
     if that could help, and returns whether they are.  */
  bool (*kernel_waits) (const struct gcn_actor *actor, bool holds_teams);

  /* False if ADDRESS is in one of libgomp's blocks, but in none of its items.  */
  bool (*find) (uint64_t address, struct gcn_span *span);

  /* Called at least for a kernel's first read of each item and its first write.  May change the item's shadow.  */
  void (*touch) (const struct gcn_actor *actor);
  void (*report) (const struct gcn_finding *finding);

  /* The device sets the rest.  */
  bool (*is_host_memory) (uint64_t address);
  /* Gives "FILE:LINE" or, without debug information, a function and an offset.  */
  void (*describe) (uint64_t code, char *text, size_t size);
};
