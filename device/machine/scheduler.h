/* scheduler.h - The threads that serve every packet queue and copy engine of every GPU.

   Work that can start always gets a thread of its own, so channels overlap as on hardware.  But a channel has no fixed
   thread, and none blocks on a dependency: one warm thread carries a chain of copy, kernel and copy through.  */
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

struct channel;

/* All but RUN are called under the scheduler's lock, and must be quick.  */
struct channel_ops
{
  bool (*ready) (struct channel *channel);
  /* Claim the next job.  False if that was all it took.  */
  bool (*take) (struct channel *channel, uint64_t *job);
  /* On failure, call channel_halt.  */
  void (*run) (struct channel *channel, uint64_t job);
  /* If the channel has halted, the job must not be reported as done.  */
  void (*finish) (struct channel *channel, uint64_t job);
};

struct channel
{
  const struct channel_ops *ops;
  atomic_bool halted;
  unsigned running; /* Jobs taken and not finished.  */
  TAILQ_ENTRY (channel) link;
};

/* True for the first caller.  */
static inline bool
channel_halt (struct channel *channel)
{
  return !atomic_exchange (&channel->halted, true);
}

/* POLLED means that work can appear with no call of scheduler_poke.  Threads start when they are needed.  */
void scheduler_start (bool polled);

/* Halts all channels, which must still be removed, and ends the threads.  */
void scheduler_stop (void);

void scheduler_add (struct channel *channel);

/* Halts CHANNEL, and waits for its jobs.  */
void scheduler_remove (struct channel *channel);

/* Some channel may have become ready.  */
void scheduler_poke (void);

/* Work is likely to appear soon: have a thread watch for it.  */
void scheduler_expect (void);

/* For those who feed a channel that has no ring buffer.  */
void scheduler_lock (void);
void scheduler_unlock (void);
