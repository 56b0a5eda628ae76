/* text.h - Quantities as people read them.  */
#pragma once
#include <stdint.h>

struct text
{
  char chars[48];
};

struct text text_of_bytes (uint64_t bytes);
struct text text_of_time (uint64_t ns);

/* The MPI rank that the process was started as, or a negative number.  */
int text_rank (void);

/* What starts each line: "gcn", or "gcn[3]" in rank 3 of an MPI job.  */
struct text text_prefix (void);
