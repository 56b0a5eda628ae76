/* processor.c - Spread a dispatch's workgroups over executors.  */
#include "common/settings.h"
#include "device/execute/executor.h"
#include "device/jit/client.h"

#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

enum
{
  MAX_THREADS = 1024
};

const struct checker *checker;

/* A container sees all of the host's cores, and may have the time of only a few.  */
static uint64_t
usable_cores (void)
{
  cpu_set_t cpus;
  const uint64_t visible = sched_getaffinity (0, sizeof cpus, &cpus) == 0 ? CPU_COUNT (&cpus) : MAX_THREADS;
  char line[64] = "", *rest;
  FILE *limit = fopen ("/sys/fs/cgroup/cpu.max", "re");
  if (!limit)
    return visible;
  const uint64_t quota = strtoull (fgets (line, sizeof line, limit) ?: "", &rest, 10),
                 period = strtoull (rest, NULL, 10);
  fclose (limit);
  return quota && period ? MIN (visible, (quota + period - 1) / period) : visible;
}

static bool
read_settings (struct processor *processor, struct gcn_error *err)
{
  static const char *const engines[] = { [TIER_INTERP] = "interp", [TIER_JIT] = "jit",     [TIER_TIERED] = "tiered",
                                         [TIER_NESTS] = "nests",   [TIER_COUNT] = "count", NULL };
  uint64_t threads = usable_cores ();
  unsigned engine = jit_available () ? TIER_TIERED : TIER_INTERP;
  if (!gcn_setting_number ("SOFTGCN_THREADS", 1, MAX_THREADS, &threads, err)
      || !gcn_setting_choice ("SOFTGCN_ENGINE", engines, &engine, err))
    return false;
  if (engine != TIER_INTERP && engine != TIER_COUNT && !jit_available ())
    return gcn_fail (err,
                     "SOFTGCN_ENGINE is \"%s\", but that needs a build with LLVM and an x86-64 processor with AVX2; "
                     "use \"interp\"",
                     engines[engine]);
  processor->threads = threads;
  processor->engine = engine;
  return true;
}

struct processor *
processor_create (const struct gcn_arch *arch, struct space *space, struct gcn_error *err)
{
  struct processor settings = { .space = space, .lock = PTHREAD_MUTEX_INITIALIZER };
  if (!read_settings (&settings, err))
    return NULL;

  gcn_fail (err, "the host is out of memory"); /* Unless a step below has more to say.  */
  settings.cache = code_cache_create (arch, space, checker ? checker->lift : lift_block);
  settings.tier = settings.cache ? tier_create (settings.cache, settings.engine, err) : NULL;
  struct processor *processor = settings.tier ? malloc (sizeof *processor) : NULL;
  if (!processor)
    {
      tier_destroy (settings.tier);
      code_cache_destroy (settings.cache);
      return NULL;
    }
  *processor = settings;
  pool_join (processor->threads - 1);
  return processor;
}

void
processor_destroy (struct processor *processor)
{
  if (!processor)
    return;
  pool_leave ();
  for (struct executor *executor = processor->idle, *next; executor; executor = next)
    {
      next = executor->next_idle;
      executor_destroy (executor);
    }
  tier_destroy (processor->tier);
  code_cache_destroy (processor->cache);
  free (processor);
}

uint32_t
processor_threads (const struct processor *processor)
{
  /* Launches are sized by this, and one team alone has no races with others.  */
  return checker && processor->threads == 1 ? 2 : processor->threads;
}

/* Prefers the executor that this thread had last, whose memory is in this core's cache.  */
static struct executor *
take_executor (struct processor *processor)
{
  static _Thread_local const struct executor *last_used;
  pthread_mutex_lock (&processor->lock);
  struct executor **link = &processor->idle;
  while (*link && *link != last_used && (*link)->next_idle)
    link = &(*link)->next_idle;
  struct executor *executor = *link ?: executor_create (processor);
  if (executor)
    {
      *link = executor->next_idle;
      executor->observation = processor->observation;
      processor->busy++;
    }
  pthread_mutex_unlock (&processor->lock);
  last_used = executor;
  return executor;
}

static bool
work (struct run *run, bool owner)
{
  struct processor *processor = run->processor;
  struct executor *executor = take_executor (processor);
  if (!executor)
    return false;
  executor_work (executor, run, owner);

  pthread_mutex_lock (&processor->lock);
  executor->next_idle = processor->idle;
  processor->idle = executor;
  processor->busy--;
  pthread_mutex_unlock (&processor->lock);
  return true;
}

static void
help (struct pool_job *job)
{
  struct run *run = (struct run *)job;
  if (run->next_group < run->kernel.group_count)
    work (run, false);
}

void
run_share (struct run *run)
{
  run->shared = true;
  pool_offer (&run->job);
  pool_wake ();
}

bool
processor_run (struct processor *processor, const struct dispatch *dispatch, struct fault *fault)
{
  struct run run = { .job.work = help, .processor = processor, .fault = fault };
  if (!kernel_prepare (&run.kernel, dispatch, processor->cache->arch, processor->space, fault))
    return false;

  if (checker)
    checker->start_run (&run);
  run.shared = run.kernel.group_count > 1 && processor->threads > 1 && !(checker && checker->one_thread);
  if (run.shared)
    pool_offer (&run.job);
  if (!work (&run, run.shared) && !atomic_exchange (&run.failed, true))
    *fault = (struct fault){ .kind = FAULT_HOST, .what = "the host is out of memory" };
  if (run.shared)
    pool_withdraw (&run.job);
  if (checker)
    checker->end_run ();
  if (processor->engine == TIER_COUNT)
    fprintf (stderr, "softgcn: a kernel ran %" PRIu64 " instructions\n", run.instructions);
  return !run.failed;
}

void
processor_code_changed (struct processor *processor)
{
  tier_code_changed (processor->tier);
}

void
processor_observe (struct processor *processor, wave_observer *observe)
{
  pthread_mutex_lock (&processor->lock);
  processor->observer = observe;
  processor->observed = 0;
  processor->observation++;
  for (uint32_t waited_ms = 0; processor->observed < processor->busy && waited_ms < 1000; waited_ms++)
    {
      pthread_mutex_unlock (&processor->lock);
      usleep (1000);
      pthread_mutex_lock (&processor->lock);
    }
  processor->observer = NULL;
  pthread_mutex_unlock (&processor->lock);
}
