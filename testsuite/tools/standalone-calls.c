/* Built with Clang, freestanding.  It calls the host as the GPU C library of LLVM does; the macro LLVM gives the
   version.  The first letter of its argument says what to do.  */
#include "standalone.h"

#include <stdbool.h>
#include <stdint.h>

enum
{
  EXIT = 1,
  WRITE_STDERR = 3,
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
  FSEEK = 17,
  FTELL,
  PACKED_PRINTF_STDOUT = 24,
  REMOVE = 27,
  STDIN = 1
};

struct client
{
  uint32_t port_count;
  uint32_t *inbox, *outbox;
  struct
  {
    uint64_t lanes;
    uint32_t opcode;
  } *headers;
  uint64_t (*packets)[64][8];
  uint32_t locks[128];
#if LLVM > 22
  void *unknown;
#endif
};

#if LLVM == 19
static struct client client;
VISIBLE const void *__llvm_libc_rpc_client = &client;
#define OPCODE(number) (0xdead0000 | (number)) /* It writes only 16 bits.  */
#else
VISIBLE struct client __llvm_rpc_client;
#define client __llvm_rpc_client
#define OPCODE(number) ('c' << 24 | (number))
#endif

/* Each wave keeps to a port of its own.  */
#define PORT (2 * GROUP + THREAD / 64)

static uint64_t *
hold (void)
{
  while (__atomic_load_n (&client.inbox[PORT], __ATOMIC_ACQUIRE) != client.outbox[PORT])
    ;
  return client.packets[PORT][THREAD % 64];
}

static void
send (void)
{
  __atomic_store_n (&client.outbox[PORT], !client.outbox[PORT], __ATOMIC_RELEASE);
}

static void
begin (uint32_t opcode)
{
  hold ();
  client.headers[PORT].lanes = BALLOT (true);
  client.headers[PORT].opcode = OPCODE (opcode);
}

static void
send_words (uint64_t first, uint64_t second, uint64_t third)
{
  uint64_t *packet = hold ();
  packet[0] = first, packet[1] = second, packet[2] = third;
  send ();
}

static uint64_t
call (uint32_t opcode, uint64_t first, uint64_t second, uint64_t third)
{
  begin (opcode);
  send_words (first, second, third);
  return hold ()[0];
}

static void
send_block (const void *data, uint64_t size)
{
  for (int64_t offset = -8; BALLOT (offset < (int64_t)size); offset += 64)
    {
      uint64_t *packet = hold ();
      packet[0] = size;
      for (int64_t i = offset < 0 ? 8 : 0; i < 64 && offset + i < (int64_t)size; i++)
        ((char *)packet)[i] = ((const char *)data)[offset + i];
      send ();
    }
}

static uint64_t
receive_block (char *data)
{
  const int64_t size = (int64_t)hold ()[0];
  for (int64_t offset = -8; offset < size; offset += 64)
    {
      if (offset > 0)
        send ();
      const char *packet = (const char *)hold ();
      for (int64_t i = offset < 0 ? 8 : 0; i < 64 && offset + i < size; i++)
        data[offset + i] = packet[i];
    }
  return size;
}

static uint64_t
length_of (const char *text)
{
  uint64_t length = 0;
  while (text[length])
    length++;
  return length;
}

static uint64_t
put (uint32_t opcode, const char *text)
{
  begin (opcode);
  send_block (text, length_of (text) + (opcode == REMOVE));
  return hold ()[0];
}

static int
print (const char *format, const void *arguments)
{
  begin (PACKED_PRINTF_STDOUT);
  send_block (format, length_of (format) + 1);
  send_block (arguments, hold ()[0]);
  for (const char *text; BALLOT ((text = (const char *)hold ()[1]) != 0);)
    send_block (text, text ? length_of (text) + 1 : 0);
  return (int)hold ()[0];
}

static int
formats (const char *word)
{
  const struct __attribute__ ((packed))
  {
    int small;
    double real;
    const char *word;
    int width, precision;
    const char *again, *null;
    int64_t large;
    int letter, byte;
  } arguments = { -7, 2.5, word, 6, 2, word, 0, INT64_MIN, 'c', 0x1ff };
  put (WRITE_STDERR, "to stderr\n");
  return print ("%04d|%.2Lf|%s|%-*.*s|%s|%jd|%c|%#hhx|100%%|%y|%", &arguments);
}

/* The lanes' strings differ in length, and only some have one.  */
static int
lanes (void)
{
  static const char text[] = "........................................................................................";
  const struct __attribute__ ((packed))
  {
    uint32_t group, thread;
    const char *tail;
  } arguments = { GROUP, THREAD, text + THREAD };
  return print (THREAD % 2 ? "%u.%u %s\n" : "%u.%u\n", &arguments) < 4;
}

/* Copy a line of the input into a file, and print it from there.  */
static int
files (void)
{
  char *line = (char *)call (MALLOC, 2 << 20, 0, 0);
  call (READ_LINE, 1000, STDIN, 0);
  const uint64_t length = receive_block (line) - 1;
  begin (OPEN);
  send_block ("scratch", sizeof "scratch");
  send_words ('w' | '+' << 8, 0, 0);
  const uint64_t file = hold ()[0];
  begin (WRITE_STREAM);
  send_words (file, 0, 0);
  send_block (line, length);
  bool good = hold ()[0] == length && call (FTELL, file, 0, 0) == length && call (FSEEK, file, 2, 0) == 0;
  call (READ, 1000, file, 0);
  line[receive_block (line)] = '\0';
  send ();
  good &= hold ()[0] == length - 2 && call (FEOF, file, 0, 0) && call (CLOSE, file, 0, 0) == 0;
  good &= put (WRITE_LINE, line) == length - 1 && put (REMOVE, "scratch") == 0 && (uintptr_t)line % (2 << 20) == 0;
  call (FREE, (uintptr_t)line, 0, 0);
  return !good || call (MALLOC, UINT64_C (1) << 60, 0, 0) != 0;
}

KERNEL void
_start (int argc, char **argv, char **envp, int *status)
{
  (void)envp;
  const char what = argv[1][0];
  if (what == 'e' || what == 'a')
    {
      put (WRITE_LINE, "last words");
      call (what == 'e' ? EXIT : ABORT, 0, 0, 0);
      send_words (300, 0, 0);
    }
  if (what == 'h' || what == 'c')
    call (what == 'h' ? HOST_CALL : FTELL, 8, 0, 0);
  const int result = what == 'p' ? formats (argv[argc - 1]) : what == 'l' ? lanes () : what == 'f' ? files () : 0;
  __atomic_fetch_or (status, result, __ATOMIC_RELAXED);
}
