/* items.h - What device memory holds.  Everything here needs ITEMS_LOCK.  */
#pragma once
#include "libgomp-shim/check/check.h"
#include "libgomp-shim/check/names.h"
#include "libgomp-shim/site.h"

#include <pthread.h>

#define HOOKS gcn_check_hooks_1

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
  MAX_TOUCHES = 32
};

enum item_kind
{
  ITEM_MAPPED,
  ITEM_DECLARED,
  ITEM_ALLOCATED,
  ITEM_INTERNAL /* A pointer, an array descriptor, a firstprivate copy or the table of arguments.  */
};

/* What reports say of an item.  It can outlive the item.  */
struct label
{
  enum item_kind kind;
  uint64_t address, size;
  struct variable variable;
  const struct site *made, *ended;
};

/* Where undefined data came from.  */
struct source
{
  struct label label;
  uint64_t load; /* 0 if not known.  */
};

struct item
{
  struct item *next;
  struct label label;
  const char *host; /* NULL if there is no host copy.  */
  uint8_t *shadow;
  union gcn_access *history;

  char *snapshot; /* Of the host's copy, when last transferred or compared.  */
  const struct site *transferred;
  uint64_t compared_at, kernels; /* The last directive whose kernel used it, and how many have since the transfer.  */

  struct gcn_actor unread; /* A write that nothing has read since, unless its CODE is 0.  */
  const struct site *unread_site;
  uint64_t touched_by[MAX_TOUCHES]; /* The instructions of the latest kernel.  */
  size_t touch_count;

  struct gcn_actor derived; /* The first store of undefined data, likewise.  */
  const struct site *derived_site;
  struct source source;
};

extern pthread_mutex_t items_lock;

/* The directive in hand, on whichever thread, and a number that no other has.  */
extern const struct site *active_site;
extern uint64_t active_number;

void items_add_block (uint64_t address, uint64_t size);
void items_remove_block (uint64_t address);
void items_forget_all (void);
/* Free the shadows that were kept for running kernels, unless one still runs.  */
void items_reclaim (void);

/* The item's bytes start as MARK.  NULL unless the range is a free part of a block.  */
struct item *items_add (const struct label *label, const char *host, enum gcn_byte mark);
void items_remove (struct item *item);

struct item *items_at (uint64_t address);
bool items_find_span (uint64_t address, struct gcn_span *span);
void items_visit (void (*visit) (struct item *item, void *data), void *data);

/* An item that was lately removed from ADDRESS, or NULL.  */
const struct label *items_removed_from (uint64_t address);

/* declared.c.  Takes the lock itself.  */
void declared_add_items (int device);

/* tasks.c.  Each nowait region is a queue, numbered from here down.  */
enum
{
  FIRST_NOWAIT_QUEUE = -1000
};
extern THREAD_LOCAL int nowait_queue; /* That of this thread's next directive.  */

/* contents.c  */
bool host_is_readable (const char *start, size_t size);
void contents_fill (struct item *item); /* A new item has got the host's bytes.  */
void contents_transfer (const struct gcn_event *event);
void contents_touch (const struct gcn_actor *actor);
void contents_end (struct item *item);

/* queues.c  */
void queues_begin (int async);
void queues_end (void);
bool queues_unordered (uint64_t stamp);
/* The directive that STAMP belongs to, which must be unordered.  */
const struct site *queues_site (uint64_t stamp, int *queue);
/* The directive in hand reads or writes a part of ITEM, other than by a kernel.  */
void queues_access (struct item *item, uint64_t offset, uint64_t size, bool write, const char *verb);

/* findings.c  */
void found_by_kernel (const struct gcn_finding *finding);
void found_waiting (const struct gcn_actor *actor);
void found_returned (const struct item *item, uint64_t offset);
void found_dropped (const struct item *item);
void found_transfer_race (const struct item *item, uint64_t offset, const char *verb, uint64_t stamp, bool writes);
void found_held (struct item *item, void *unused);
