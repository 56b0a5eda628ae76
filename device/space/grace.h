/* grace.h - Put off freeing what running kernels may still hold a pointer to.  */
#pragma once
#include <stdint.h>

struct grace_reader
{
  struct grace_reader *next;
  uint64_t since;
};

/* A reader may use whatever it looks up between these two calls.  */
void grace_enter (struct grace_reader *reader);
void grace_leave (struct grace_reader *reader);

/* Call RELEASE (OBJECT) when all present readers have left: at once if there are none, else on a reader's thread.  */
void grace_defer (void (*release) (void *), void *object);
