/* runtime.h - The HSA runtime, bound with dlopen.  It is started once and never shut down, as other libraries may
   share it.  */
#pragma once
#include "common/clock.h"
#include "common/error.h"
#include "common/hsa-api.h"

struct gcn_demand;

struct gcn_runtime
{
#define GCN_IMPORT(name) __typeof__ (hsa_##name) *name;
#include "plugin/hsa-calls.def"
#undef GCN_IMPORT
};

extern struct gcn_runtime gcn_hsa;

bool gcn_runtime_start (const struct gcn_demand *demand, struct gcn_error *err);

/* Whether the devices can use any address of the process.  */
bool gcn_runtime_shares_memory (void);

/* True if STATUS is success.  Otherwise ERR says that we cannot do ACTION, and why.  */
bool gcn_hsa_ok (hsa_status_t status, const char *action, struct gcn_error *err);

const char *gcn_runtime_version (void);

/* HSA counts in ticks of a clock of its own.  */
uint64_t gcn_ticks_in (uint64_t duration);
uint64_t gcn_duration_of (uint64_t ticks);
uint64_t gcn_time_at_tick (uint64_t tick);
