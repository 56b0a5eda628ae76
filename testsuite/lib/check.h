/* check.h - Assertions for test programs.  They stay on under NDEBUG, and name the line that failed.  */
#pragma once
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition)                                                                                               \
  ((condition) ? (void)0 : (fprintf (stderr, "%s:%d: false: %s\n", __FILE__, __LINE__, #condition), exit (1)))
