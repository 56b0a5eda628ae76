/* rpc-port.h - The host's end of the channel through which LLVM's GPU libc calls it.

   A wave takes one of the ports, and it and the host then hand that port's packet back and forth.  Each side has a flag
   that only it writes, and the host holds the packet while the two differ.  One thread serves all ports.  */
#pragma once
#include "plugin/executable.h"
#include "plugin/grid.h"

#include <pthread.h>

#define GCN_RPC_WORDS 8

/* One call of one wave.  The host holds the packet at its start.  */
struct gcn_rpc_port
{
  struct gcn_rpc *rpc;
  unsigned index;
  uint32_t opcode; /* Without the library's prefix.  */
  uint64_t lanes;
  uint64_t (*packet)[GCN_RPC_WORDS]; /* By lane.  */
  bool held, seen;
};

struct gcn_rpc
{
  struct gcn_device *device;
  struct gcn_rpc_memory *memory; /* NULL if the program makes no calls.  */
  uint32_t opcode_mask, opcode_prefix;
  void (*serve) (struct gcn_rpc_port *port);
  pthread_t thread;
  _Atomic bool stopping;
};

/* What each lane sent.  A zero byte follows the data.  */
struct gcn_rpc_blocks
{
  char *data[GCN_LANES];
  uint64_t sizes[GCN_LANES];
};

#define GCN_EACH_LANE(lane, port)                                                                                      \
  for (unsigned lane = 0; lane < GCN_LANES; lane++)                                                                    \
    if ((port)->lanes >> lane & 1)

/* Give the program's client its ports, if it has one.  */
bool gcn_rpc_connect (struct gcn_rpc *rpc, const struct gcn_executable *executable,
                      void (*serve) (struct gcn_rpc_port *), struct gcn_error *err);

/* Serve calls in the background while a kernel runs.  Stopping serves those that it left behind.  */
bool gcn_rpc_start (struct gcn_rpc *rpc, struct gcn_error *err);
void gcn_rpc_stop (struct gcn_rpc *rpc);

/* Wait for the wave's next packet.  */
void gcn_rpc_receive (struct gcn_rpc_port *port);

/* Wait until the packet may be written; hand it to the wave.  */
void gcn_rpc_hold (struct gcn_rpc_port *port);
void gcn_rpc_send (struct gcn_rpc_port *port);

/* Data of any length.  BLOCKS must hold nothing when it receives.  */
void gcn_rpc_receive_blocks (struct gcn_rpc_port *port, struct gcn_rpc_blocks *blocks);
void gcn_rpc_send_blocks (struct gcn_rpc_port *port, const struct gcn_rpc_blocks *blocks);
void gcn_rpc_blocks_clear (struct gcn_rpc_blocks *blocks);

/* End the program because of a call that cannot be served.  */
_Noreturn void gcn_rpc_refuse (const char *reason);
