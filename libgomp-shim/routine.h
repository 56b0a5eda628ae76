/* routine.h - Forward a runtime routine that names one range of host data, as if it were a directive.  */
#pragma once
#include "libgomp-shim/directive.h"

struct routine
{
  struct directive directive;
  void *address;
  size_t size;
  unsigned short kind;
  bool entered;
};

void routine_enter (struct routine *routine);
void routine_leave (struct routine *routine);

/* The rest of the enclosing block is the routine.  */
#define NAMED_ROUTINE(name, effect, device_, async_, address_, size_, kind_)                                           \
  static const struct construct construct = { name, effect };                                                          \
  __attribute__ ((cleanup (routine_leave))) struct routine routine                                                     \
      = { DIRECTIVE (&construct, device_, .async = (async_)), (void *)(address_), size_, kind_, false };               \
  routine_enter (&routine)

#define ROUTINE(...) NAMED_ROUTINE (__func__, __VA_ARGS__)
#define PLAIN_ROUTINE(device) ROUTINE (CONSTRUCT_PLAIN, device, acc_async_sync, NULL, 0, GOMP_MAP_ALLOC)
