/* console.h - The block through which a kernel prints and says how it ended.  Its layout is GCC's.  It lies in
   fine-grained host memory, and one host thread at a time may use it.  */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#define GCN_CONSOLE_SLOTS 1024
#define GCN_CONSOLE_TEXT 128

struct gcn_console_slot
{
  int32_t written;
  char label[GCN_CONSOLE_TEXT]; /* Neither string has a terminator when it is full.  */
  int32_t type;
  union
  {
    int64_t integer;
    double real;
    char text[GCN_CONSOLE_TEXT];
    uint64_t words[GCN_CONSOLE_TEXT / sizeof (uint64_t)];
  };
};

struct gcn_console
{
  uint32_t return_value;
  uint32_t reserved; /* Slots that waves have claimed.  Both counters run on past the size of the ring.  */
  struct gcn_console_slot slots[GCN_CONSOLE_SLOTS];
  uint32_t consumed;
};

/* The upper half of return_value: untouched, or set by exit or abort.  */
#define GCN_RETURNED 0xcafeU
#define GCN_EXITED 0xffffU

/* Make CONSOLE ready for a kernel.  A final drain leaves its slots CLEAN.  */
void gcn_console_reset (struct gcn_console *console, bool clean);

/* Print what is there to standard output.  FINAL says that no wave will write any more.  False if there was nothing. */
bool gcn_console_drain (struct gcn_console *console, bool final);

/* Draining stops at a request for a reverse offload.  These give its words, or NULL if none is next; and let the wave
   go on.  */
const uint64_t *gcn_console_request (struct gcn_console *console);
void gcn_console_answer (struct gcn_console *console);
