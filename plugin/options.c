#include "plugin/options.h"

#include "common/settings.h"

#include <stdlib.h>

#define KIBIBYTE (UINT64_C (1) << 10)
#define MEBIBYTE (UINT64_C (1) << 20)
#define GIBIBYTE (UINT64_C (1) << 30)
#define TEBIBYTE (UINT64_C (1) << 40)

struct gcn_options gcn_options = { .heap_size = 100 * MEBIBYTE,
                                   .arena_size = 64 * KIBIBYTE,
                                   .queues = 4,
                                   .cache_size = GCN_UNSET,
                                   .pin_threshold = 512 * KIBIBYTE };

/* Of two rows for one value, the later wins.  */
static const struct
{
  const char *name;
  uint64_t *value;
  uint64_t min, max;
  bool zero_keeps; /* As in GCC's plugin.  */
} numbers[] = {
  { "GCN_NUM_GANGS", &gcn_options.teams, 0, INT32_MAX, true },
  { "GCN_NUM_TEAMS", &gcn_options.teams, 0, INT32_MAX, true },
  { "GCN_NUM_WORKERS", &gcn_options.threads, 0, INT32_MAX, true },
  { "GCN_NUM_THREADS", &gcn_options.threads, 0, INT32_MAX, true },
  { "GCN_HEAP_SIZE", &gcn_options.heap_size, 0, TEBIBYTE, true },
  { "GCN_TEAM_ARENA_SIZE", &gcn_options.arena_size, 0, GIBIBYTE, true },
  { "GOMP_GCN_LOWLAT_POOL", &gcn_options.low_latency_size, 0, GIBIBYTE, true },
  { "GCN_QUEUES", &gcn_options.queues, 1, GCN_MAX_QUEUES, false },
  { "GCN_CACHE_SIZE", &gcn_options.cache_size, 0, TEBIBYTE, false },
  { "GCN_PIN_THRESHOLD", &gcn_options.pin_threshold, 0, TEBIBYTE, false },
};

bool
gcn_options_stack_size (uint64_t *size, struct gcn_error *err)
{
  *size = 0;
  return gcn_setting_number ("GCN_STACK_SIZE", 0, GIBIBYTE, size, err);
}

bool
gcn_options_read (struct gcn_error *err)
{
  gcn_options.debug = secure_getenv ("GCN_DEBUG") != NULL;
  gcn_options.suppress_host_fallback = secure_getenv ("GCN_SUPPRESS_HOST_FALLBACK") != NULL;
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    {
      uint64_t value = *numbers[i].value;
      if (!gcn_setting_number (numbers[i].name, numbers[i].min, numbers[i].max, &value, err))
        return false;
      if (value != 0 || !numbers[i].zero_keeps)
        *numbers[i].value = value;
    }
  return gcn_options_stack_size (&gcn_options.stack_size, err)
         && gcn_device_kind_setting (&gcn_options.device_kind, err);
}
