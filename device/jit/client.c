#include "device/jit/client.h"
#include "device/jit/launch.h"
#include "device/jit/protocol.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct jit_client
{
  pthread_mutex_t lock;
  int socket;
  bool interrupted;
};

bool
jit_available (void)
{
#if defined HAVE_JIT && defined __x86_64__
  /* With less, LLVM would call the C library for FMA and rounding.  */
  return __builtin_cpu_supports ("avx2") && __builtin_cpu_supports ("fma");
#else
  return false;
#endif
}

struct jit_client *
jit_client_create (void)
{
  struct jit_client *client = malloc (sizeof *client);
  if (client)
    *client = (struct jit_client){ .lock = PTHREAD_MUTEX_INITIALIZER, .socket = -1 };
  return client;
}

void
jit_client_destroy (struct jit_client *client)
{
  if (client->socket >= 0)
    close (client->socket);
  free (client);
}

void
jit_client_interrupt (struct jit_client *client)
{
  pthread_mutex_lock (&client->lock);
  client->interrupted = true;
  if (client->socket >= 0)
    shutdown (client->socket, SHUT_RDWR);
  pthread_mutex_unlock (&client->lock);
}

static bool
connect_compiler (struct jit_client *client, struct gcn_error *err)
{
  pthread_mutex_lock (&client->lock);
  if (client->interrupted)
    gcn_fail (err, "the device is shutting down");
  else if (client->socket < 0)
    client->socket = jit_launch_compiler (err);
  const bool connected = client->socket >= 0;
  pthread_mutex_unlock (&client->lock);
  return connected;
}

static bool
compiler_lost (struct gcn_error *err)
{
  return gcn_fail (err, "the compiler softgcn-compile ended unexpectedly");
}

static bool
receive_error (int socket, uint32_t size, struct gcn_error *err)
{
  char text[sizeof err->message] = "";
  if (size >= sizeof text || !jit_receive (socket, text, size))
    return compiler_lost (err);
  return gcn_fail (err, "softgcn-compile failed: %s", text);
}

bool
jit_compile (struct jit_client *client, const struct ir_region *region, struct jit_code *code, struct gcn_error *err)
{
  struct jit_reply reply;
  if (!connect_compiler (client, err))
    return false;
  if (!jit_send (client->socket, region, region->size) || !jit_receive (client->socket, &reply, sizeof reply))
    return compiler_lost (err);
  if (reply.failed)
    return receive_error (client->socket, reply.size, err);

  void *memory = mmap (NULL, reply.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return gcn_fail (err, "no memory for compiled code: %m");
  *code = (struct jit_code){ memory, reply.size };
  const bool ok = jit_receive (client->socket, memory, reply.size)
                      ? mprotect (memory, reply.size, PROT_READ | PROT_EXEC) == 0
                            || gcn_fail (err, "cannot make compiled code executable: %m")
                      : compiler_lost (err);
  if (!ok)
    jit_code_free (code);
  return ok;
}

void
jit_code_free (const struct jit_code *code)
{
  if (code->entry)
    munmap (code->entry, code->size);
}
