/* libgomp.h - The real libgomp.  It is opened on first use and not linked: the shim is also preloaded into shells and
   MPI launchers, which libgomp's constructor would bind to one core under OMP_PROC_BIND.  */
#pragma once
#include "include/omp-shim.h"
#include "include/openacc.h"
#include "libgomp-shim/support.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define EXPORT __attribute__ ((visibility ("default")))
#define THREAD_LOCAL __thread __attribute__ ((tls_model ("initial-exec")))

/* What compiled directives call.  */
#define CLAUSE_PARAMETERS size_t count, void **addresses, size_t *sizes, unsigned short *kinds
#define CLAUSE_ARGUMENTS count, addresses, sizes, kinds
EXPORT void GOMP_offload_register_ver (unsigned version, const void *host_table, int type, const void *image);
EXPORT void GOMP_offload_unregister_ver (unsigned version, const void *host_table, int type, const void *image);
EXPORT void GOMP_target_ext (int device, void (*region) (void *), CLAUSE_PARAMETERS, unsigned flags, void **depend,
                             void **args);
EXPORT void GOMP_target_data_ext (int device, CLAUSE_PARAMETERS);
EXPORT void GOMP_target_end_data (void);
EXPORT void GOMP_target_update_ext (int device, CLAUSE_PARAMETERS, unsigned flags, void **depend);
EXPORT void GOMP_target_enter_exit_data (int device, CLAUSE_PARAMETERS, unsigned flags, void **depend);
EXPORT void GOACC_parallel_keyed (int flags, void (*region) (void *), CLAUSE_PARAMETERS, ...);
EXPORT void GOACC_data_start (int flags, CLAUSE_PARAMETERS);
EXPORT void GOACC_data_end (void);
EXPORT void GOACC_enter_data (int flags, CLAUSE_PARAMETERS, int async, int wait_count, ...);
EXPORT void GOACC_exit_data (int flags, CLAUSE_PARAMETERS, int async, int wait_count, ...);
EXPORT void GOACC_update (int flags, CLAUSE_PARAMETERS, int async, int wait_count, ...);
EXPORT void GOACC_declare (int flags, CLAUSE_PARAMETERS);
EXPORT void GOACC_wait (int async, int wait_count, ...);
void GOMP_task (void (*run) (void *), void *data, void (*copy) (void *, void *), long size, long alignment,
                bool deferred, unsigned flags, void **depend, int priority, void *detach);
void GOMP_taskwait_depend (void **depend);

/* The start of libgomp's OpenACC record for a host thread, which it shares with its plugins.  */
struct acc_thread
{
  void *first_device_of_type, *device, *saved_device, *data_regions;
};
struct acc_thread *GOMP_PLUGIN_goacc_thread (void);

struct libgomp
{
#define REQUIRED(name) __typeof__ (name) *name;
#define OPTIONAL REQUIRED /* NULL if this libgomp is too old.  */
#include "libgomp-shim/libgomp.def"
  uintptr_t start, end; /* Of its code.  */
};

extern const struct libgomp *_Atomic libgomp_opened;
const struct libgomp *libgomp_open (void);

static inline const struct libgomp *
libgomp (void)
{
  const struct libgomp *opened = atomic_load_explicit (&libgomp_opened, memory_order_acquire);
  return opened ? opened : libgomp_open ();
}

static inline bool
libgomp_contains (const void *code)
{
  return (uintptr_t)code >= libgomp ()->start && (uintptr_t)code < libgomp ()->end;
}

/* OpenMP numbers all devices together, NVIDIA's first; OpenACC and the plugin number each type apart.  The shim uses
   OpenMP's numbers.  The first call of the former must not come from a hook.  */
int libgomp_first_gcn_device (void);
int libgomp_acc_device (int number); /* NUMBER of the current type; negative for the host.  */
int libgomp_current_acc_device (void);
