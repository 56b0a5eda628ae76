#include "plugin/rpc-libc.h"

#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/report.h"
#include "plugin/rpc-printf.h"

#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SIGNAL_STATUS 128
#define MAX_FILES 1024

/* The library's allocator takes slabs of this size, and finds their starts by rounding addresses down.  */
#define SLAB_SIZE ((size_t)2 << 20)

enum opcode
{
  NOTHING,
  EXIT,
  WRITE_STDOUT,
  WRITE_STDERR,
  WRITE_STREAM,
  WRITE_LINE,
  READ,
  READ_LINE,
  OPEN,
  CLOSE,
  MALLOC,
  FREE,
  HOST_CALL,
  ABORT,
  FEOF,
  FERROR,
  CLEARERR,
  FSEEK,
  FTELL,
  FFLUSH,
  UNGETC,
  PRINTF_STDOUT,
  PRINTF_STDERR,
  PRINTF_STREAM,
  PACKED_PRINTF_STDOUT,
  PACKED_PRINTF_STDERR,
  PACKED_PRINTF_STREAM,
  REMOVE,
  RENAME,
  SYSTEM
};

/* The library marks the three standard streams in a handle's low bits.  Other handles are ours, and number FILES.  */
#define HANDLE_STEP 4
static FILE *files[MAX_FILES];

static FILE *
stream_of (uint64_t handle)
{
  FILE *const standard[HANDLE_STEP] = { NULL, stdin, stdout, stderr };
  const uint64_t number = handle / HANDLE_STEP;
  FILE *stream = handle % HANDLE_STEP ? standard[handle % HANDLE_STEP] : number < MAX_FILES ? files[number] : NULL;
  if (!stream)
    gcn_rpc_refuse ("used a file that is not open");
  return stream;
}

static uint64_t
open_file (const char *path, const char *mode)
{
  uint64_t number = 1;
  while (number < MAX_FILES && files[number])
    number++;
  return number < MAX_FILES && (files[number] = fopen (path, mode)) ? number * HANDLE_STEP : 0;
}

/* A standard stream arrives here as its address on the device, which does not tell which it is.  */
static int
close_file (uint64_t handle)
{
  if (handle % HANDLE_STEP || handle / HANDLE_STEP >= MAX_FILES)
    return fflush (NULL);
  FILE *stream = stream_of (handle);
  files[handle / HANDLE_STEP] = NULL;
  return fclose (stream);
}

static uint64_t
allocate (struct gcn_device *device, size_t size)
{
  const size_t alignment = size >= SLAB_SIZE ? SLAB_SIZE : 1;
  struct gcn_error ignored; /* The program gets a null pointer.  */
  void *block = size <= PTRDIFF_MAX ? gcn_memory_alloc (device, size + alignment - 1, "malloc", &ignored) : NULL;
  return roundup ((uintptr_t)block, alignment);
}

static int
release (struct gcn_device *device, const void *address)
{
  struct gcn_block_info block;
  if (address
      && !(gcn_memory_find (&device->memory, address, &block)
           && gcn_memory_free (&device->memory, (void *)block.start, NULL)))
    gcn_rpc_refuse ("freed memory that malloc did not give it, or freed it twice");
  return 0;
}

/* The calls that are one packet each way.  */
static int64_t
answer (const struct gcn_rpc_port *port, const uint64_t *words)
{
  switch (port->opcode)
    {
    case CLOSE:
      return close_file (words[0]);
    case MALLOC:
      return (int64_t)allocate (port->rpc->device, words[0]);
    case FREE:
      return release (port->rpc->device, (const void *)words[0]);
    case FEOF:
      return feof (stream_of (words[0]));
    case FERROR:
      return ferror (stream_of (words[0]));
    case CLEARERR:
      clearerr (stream_of (words[0]));
      return 0;
    case FSEEK:
      return fseek (stream_of (words[0]), (long)words[1], (int)words[2]);
    case FTELL:
      return ftell (stream_of (words[0]));
    case FFLUSH:
      return fflush (words[0] ? stream_of (words[0]) : NULL);
    case UNGETC:
      return ungetc ((int)words[0], stream_of (words[1]));
    default:
      return 0;
    }
}

static void
serve_packet (struct gcn_rpc_port *port)
{
  gcn_rpc_receive (port);
  GCN_EACH_LANE (lane, port)
    port->packet[lane][0] = answer (port, port->packet[lane]);
}

/* A call to a stream that is not STANDARD starts with its handle.  */
static void
receive_streams (struct gcn_rpc_port *port, FILE *standard, FILE **streams)
{
  if (!standard)
    gcn_rpc_receive (port);
  GCN_EACH_LANE (lane, port)
    streams[lane] = standard ? standard : stream_of (port->packet[lane][0]);
}

static void
serve_write (struct gcn_rpc_port *port)
{
  FILE *streams[GCN_LANES];
  struct gcn_rpc_blocks texts = { 0 };
  receive_streams (port, port->opcode == WRITE_STREAM ? NULL : port->opcode == WRITE_STDERR ? stderr : stdout, streams);
  gcn_rpc_receive_blocks (port, &texts);
  GCN_EACH_LANE (lane, port)
    {
      texts.data[lane][texts.sizes[lane]] = '\n';
      port->packet[lane][0]
          = fwrite (texts.data[lane], 1, texts.sizes[lane] + (port->opcode == WRITE_LINE), streams[lane]);
    }
  gcn_rpc_blocks_clear (&texts);
}

static void
serve_printf (struct gcn_rpc_port *port)
{
  FILE *const standard[] = { stdout, stderr, NULL }, *streams[GCN_LANES];
  receive_streams (port, standard[(port->opcode - PRINTF_STDOUT) % 3], streams);
  gcn_rpc_printf (port, streams, port->opcode >= PACKED_PRINTF_STDOUT);
}

static void
serve_read (struct gcn_rpc_port *port)
{
  struct gcn_rpc_blocks read = { 0 };
  gcn_rpc_receive (port);
  GCN_EACH_LANE (lane, port)
    {
      const size_t size = MIN (port->packet[lane][0], port->opcode == READ ? PTRDIFF_MAX : INT_MAX);
      FILE *stream = stream_of (port->packet[lane][1]);
      char *data = read.data[lane] = gcn_new (size + 1);
      if (port->opcode == READ)
        read.sizes[lane] = fread (data, 1, size, stream);
      else if (fgets (data, (int)size, stream))
        read.sizes[lane] = strlen (data) + 1;
    }
  gcn_rpc_send_blocks (port, &read);
  if (port->opcode == READ)
    {
      gcn_rpc_hold (port);
      GCN_EACH_LANE (lane, port)
        port->packet[lane][0] = read.sizes[lane];
    }
  gcn_rpc_blocks_clear (&read);
}

static int64_t
answer_about (uint32_t opcode, const char *name, const char *new_name, char *packet)
{
  switch (opcode)
    {
    case OPEN:
      packet[sizeof (uint64_t[GCN_RPC_WORDS]) - 1] = '\0';
      return (int64_t)open_file (name, packet);
    case REMOVE:
      return remove (name);
    case RENAME:
      return rename (name, new_name);
    default:
      return system (name); /* NOLINT(cert-env33-c): the program's own call.  */
    }
}

/* The calls that start with the name of a file, or with a command.  */
static void
serve_named (struct gcn_rpc_port *port)
{
  struct gcn_rpc_blocks names = { 0 }, new_names = { 0 };
  gcn_rpc_receive_blocks (port, &names);
  if (port->opcode == RENAME)
    gcn_rpc_receive_blocks (port, &new_names);
  if (port->opcode == OPEN)
    gcn_rpc_receive (port);
  GCN_EACH_LANE (lane, port)
    port->packet[lane][0]
        = answer_about (port->opcode, names.data[lane], new_names.data[lane], (char *)port->packet[lane]);
  gcn_rpc_blocks_clear (&names);
  gcn_rpc_blocks_clear (&new_names);
}

int
gcn_status_of_signal (int signal)
{
  gcn_say ("the program ended with signal %d (%s)", signal, strsignal (signal));
  return SIGNAL_STATUS + signal;
}

/* The wave first makes sure that the host is listening.  */
static void
serve_end (struct gcn_rpc_port *port)
{
  gcn_rpc_receive (port);
  gcn_rpc_send (port);
  gcn_rpc_receive (port);
  const int status = (uint8_t)port->packet[__builtin_ctzll (port->lanes | UINT64_C (1) << (GCN_LANES - 1))][0];
  gcn_end_with (port->opcode == ABORT ? gcn_status_of_signal (SIGABRT) : status);
}

/* Each leaves its last answer in the packet, which is then sent.  */
void
gcn_rpc_serve_libc (struct gcn_rpc_port *port)
{
  static void (*const servers[]) (struct gcn_rpc_port *) = {
    [NOTHING] = serve_packet,
    [EXIT] = serve_end,
    [WRITE_STDOUT... WRITE_LINE] = serve_write,
    [READ... READ_LINE] = serve_read,
    [OPEN] = serve_named,
    [CLOSE... FREE] = serve_packet,
    [ABORT] = serve_end,
    [FEOF... UNGETC] = serve_packet,
    [PRINTF_STDOUT... PACKED_PRINTF_STREAM] = serve_printf,
    [REMOVE... SYSTEM] = serve_named,
  };
  if (port->opcode > SYSTEM || port->opcode == HOST_CALL)
    gcn_rpc_refuse ("asked the host for something that is no service of LLVM's C library, or that needs host code");
  servers[port->opcode](port);
}
