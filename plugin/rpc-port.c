#include "plugin/rpc-port.h"

#include "common/thread.h"
#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define PORT_COUNT 64
#define PACKET_BYTES (GCN_RPC_WORDS * sizeof (uint64_t))
#define EAGER_LOOKS 4096
#define LONGEST_PAUSE GCN_MILLISECOND

struct gcn_rpc_memory
{
  _Atomic uint32_t wave_flags[PORT_COUNT], host_flags[PORT_COUNT];
  struct
  {
    uint64_t lanes;
    uint32_t opcode;
  } headers[PORT_COUNT];
  uint64_t packets[PORT_COUNT][GCN_LANES][GCN_RPC_WORDS];
};

/* The library's record on the device.  */
struct client
{
  uint32_t port_count;
  void *inbox, *outbox, *headers, *packets;
  uint32_t locks[128];
};

static const struct protocol
{
  const char *symbol;
  bool points_to_client;
  uint32_t opcode_mask, opcode_prefix;
} protocols[] = {
  { "__llvm_libc_rpc_client", true, UINT16_MAX, 0 },     /* LLVM 19.  */
  { "__llvm_rpc_client", false, UINT32_MAX, 'c' << 24 }, /* LLVM 20 to 22.  */
};

static bool
connect_client (struct gcn_rpc *rpc, void *address, struct gcn_error *err)
{
  struct gcn_device *device = rpc->device;
  struct gcn_rpc_memory *memory
      = gcn_host_memory_alloc (device->launches.frames.source, sizeof *memory, &device->agent, 1, err);
  if (!memory)
    return false;
  rpc->memory = memset (memory, 0, sizeof *memory);
  const struct client client
      = { PORT_COUNT, memory->host_flags, memory->wave_flags, memory->headers, memory->packets, { 0 } };
  return gcn_copy_now (device, GCN_TO_DEVICE, address, &client, sizeof client, err);
}

bool
gcn_rpc_connect (struct gcn_rpc *rpc, const struct gcn_executable *executable, void (*serve) (struct gcn_rpc_port *),
                 struct gcn_error *err)
{
  *rpc = (struct gcn_rpc){ .device = executable->device, .serve = serve };
  for (const struct protocol *protocol = protocols; protocol < protocols + sizeof protocols / sizeof *protocols;
       protocol++)
    {
      void *address = gcn_executable_variable (executable, protocol->symbol);
      if (!address)
        continue;
      rpc->opcode_mask = protocol->opcode_mask;
      rpc->opcode_prefix = protocol->opcode_prefix;
      if (protocol->points_to_client)
        return gcn_copy_now (rpc->device, GCN_FROM_DEVICE, (void *)&address, address, sizeof address, err)
               && connect_client (rpc, address, err);
      if (gcn_executable_variable_size (executable, protocol->symbol) != sizeof (struct client))
        return gcn_fail (err, "it calls the host in a way that the C library of LLVM 19 to 22 does not; build it with "
                              "one of those, or run it with LLVM's own loader");
      return connect_client (rpc, address, err);
    }
  return true;
}

/* Nothing signals a call, so look again: at once for a while, and then ever more rarely.  */
static void
pause_after (uint64_t looks)
{
  if (looks < EAGER_LOOKS)
    return;
  const struct timespec pause = gcn_timespec (MIN ((looks - EAGER_LOOKS) * GCN_MICROSECOND, LONGEST_PAUSE));
  nanosleep (&pause, NULL);
}

static bool
host_has_packet (const struct gcn_rpc *rpc, unsigned index)
{
  return rpc->memory->wave_flags[index] != rpc->memory->host_flags[index];
}

void
gcn_rpc_hold (struct gcn_rpc_port *port)
{
  for (uint64_t looks = 0; !port->held; pause_after (looks++))
    {
      const bool kernel_ended = port->rpc->stopping;
      port->held = host_has_packet (port->rpc, port->index);
      if (port->held)
        return;
      if (kernel_ended)
        pthread_exit (NULL);
    }
}

void
gcn_rpc_send (struct gcn_rpc_port *port)
{
  _Atomic uint32_t *flag = &port->rpc->memory->host_flags[port->index];
  *flag = !*flag;
  port->held = port->seen = false;
}

void
gcn_rpc_receive (struct gcn_rpc_port *port)
{
  if (port->seen)
    gcn_rpc_send (port);
  gcn_rpc_hold (port);
  port->seen = true;
}

/* A block travels as its size and then its bytes.  This is the part of it in packet NUMBER.  */
struct part
{
  size_t in_packet, in_block, size;
};

static struct part
part_of (uint64_t block_size, uint64_t number)
{
  const size_t skip = number == 0 ? sizeof block_size : 0;
  const size_t start = MIN (number * PACKET_BYTES + skip - sizeof block_size, block_size);
  return (struct part){ skip, start, MIN (block_size - start, PACKET_BYTES - skip) };
}

static bool
has_part (const struct gcn_rpc_port *port, const struct gcn_rpc_blocks *blocks, uint64_t number)
{
  bool any = number == 0;
  GCN_EACH_LANE (lane, port)
    any |= part_of (blocks->sizes[lane], number).size > 0;
  return any;
}

void
gcn_rpc_receive_blocks (struct gcn_rpc_port *port, struct gcn_rpc_blocks *blocks)
{
  for (uint64_t number = 0; has_part (port, blocks, number); number++)
    {
      gcn_rpc_receive (port);
      GCN_EACH_LANE (lane, port)
        {
          if (number == 0)
            {
              blocks->sizes[lane] = MIN (port->packet[lane][0], PTRDIFF_MAX);
              blocks->data[lane] = gcn_new (blocks->sizes[lane] + 1);
            }
          const struct part part = part_of (blocks->sizes[lane], number);
          memcpy (blocks->data[lane] + part.in_block, (char *)port->packet[lane] + part.in_packet, part.size);
        }
    }
}

void
gcn_rpc_send_blocks (struct gcn_rpc_port *port, const struct gcn_rpc_blocks *blocks)
{
  for (uint64_t number = 0; has_part (port, blocks, number); number++)
    {
      gcn_rpc_hold (port);
      GCN_EACH_LANE (lane, port)
        {
          const struct part part = part_of (blocks->sizes[lane], number);
          port->packet[lane][0] = blocks->sizes[lane];
          memcpy ((char *)port->packet[lane] + part.in_packet, blocks->data[lane] + part.in_block, part.size);
        }
      gcn_rpc_send (port);
    }
}

void
gcn_rpc_blocks_clear (struct gcn_rpc_blocks *blocks)
{
  for (unsigned lane = 0; lane < GCN_LANES; lane++)
    free (blocks->data[lane]);
  *blocks = (struct gcn_rpc_blocks){ 0 };
}

void
gcn_rpc_refuse (const char *reason)
{
  gcn_say ("the program %s", reason);
  gcn_end_with (EXIT_FAILURE);
  pthread_exit (NULL);
}

static bool
serve_all (struct gcn_rpc *rpc)
{
  bool any = false;
  for (unsigned index = 0; index < PORT_COUNT && !gcn_ending (); index++)
    if (host_has_packet (rpc, index))
      {
        struct gcn_rpc_port port
            = { .rpc = rpc,
                .index = index,
                .opcode = (rpc->memory->headers[index].opcode & rpc->opcode_mask) ^ rpc->opcode_prefix,
                .lanes = rpc->memory->headers[index].lanes,
                .packet = rpc->memory->packets[index],
                .held = true };
        rpc->serve (&port);
        if (port.held)
          gcn_rpc_send (&port);
        any = true;
      }
  return any;
}

static void *
serve_until_stopped (void *data)
{
  struct gcn_rpc *rpc = data;
  for (uint64_t looks = 0; !rpc->stopping; pause_after (looks++))
    if (serve_all (rpc))
      looks = 0;
  serve_all (rpc);
  return NULL;
}

bool
gcn_rpc_start (struct gcn_rpc *rpc, struct gcn_error *err)
{
  rpc->stopping = false;
  const int error = rpc->memory ? gcn_thread_start (&rpc->thread, "gcn-rpc", serve_until_stopped, rpc) : 0;
  return error == 0 || gcn_fail (err, "cannot start a thread to serve the program's calls: %s", strerror (error));
}

void
gcn_rpc_stop (struct gcn_rpc *rpc)
{
  rpc->stopping = true;
  if (rpc->memory)
    pthread_join (rpc->thread, NULL);
}
