/* pool.h - Threads that help with whatever job is on offer.  The process has one pool.  */
#pragma once
#include <stdint.h>

struct pool_job
{
  /* Returns when nothing is left to start.  Several threads call it at once.  */
  void (*work) (struct pool_job *job);
  struct pool_job *next;
  _Atomic uint32_t helpers;
};

/* The pool has up to THREADS threads from its first pool_wake until its last user leaves.  */
void pool_join (uint32_t threads);
void pool_leave (void);

/* Threads that are still awake take JOB up at once, the others after pool_wake.  */
void pool_offer (struct pool_job *job);
void pool_wake (void);

/* Returns when no pool thread works on JOB.  */
void pool_withdraw (struct pool_job *job);
