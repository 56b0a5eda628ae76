#include "device/jit/client.h"
#include "common/settings.h"
#include "device/jit/launch.h"
#include "device/jit/protocol.h"
#include "device/jit/store.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

struct jit_client
{
  pthread_mutex_t lock;
  int socket;
  bool interrupted, located;
  char compiler[PATH_MAX];
  unsigned simd;
  struct jit_store store;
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
jit_client_create (struct gcn_error *err)
{
  static const char *const simd_names[] = { [JIT_SIMD_NATIVE] = "native", [JIT_SIMD_AVX2] = "avx2", NULL };
  struct jit_client *client = malloc (sizeof *client);
  if (client)
    *client = (struct jit_client){ .lock = PTHREAD_MUTEX_INITIALIZER, .socket = -1 };
  if (client
          ? gcn_setting_choice ("SOFTGCN_SIMD", simd_names, &client->simd, err) && jit_store_init (&client->store, err)
          : gcn_fail (err, "the host is out of memory"))
    return client;
  free (client);
  return NULL;
}

void
jit_client_destroy (struct jit_client *client)
{
  if (client->socket >= 0)
    close (client->socket);
  jit_store_free (&client->store);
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
    client->socket = jit_launch_compiler (client->compiler, err);
  const bool connected = !client->interrupted && client->socket >= 0;
  pthread_mutex_unlock (&client->lock);
  return connected;
}

static void
disconnect_compiler (struct jit_client *client)
{
  pthread_mutex_lock (&client->lock);
  close (client->socket);
  client->socket = -1;
  pthread_mutex_unlock (&client->lock);
}

/* Returns *SIZE bytes from malloc, or NULL.  */
static uint8_t *
ask_compiler (struct jit_client *client, uint32_t effort, const struct ir_region *region, uint32_t *size,
              struct gcn_error *err)
{
  const struct jit_request request = { effort, client->simd };
  struct jit_reply reply = { 0 };
  if (!connect_compiler (client, err))
    return NULL;
  const bool replied = jit_send (client->socket, &request, sizeof request)
                       && jit_send (client->socket, region, region->size)
                       && jit_receive (client->socket, &reply, sizeof reply);
  uint8_t *bytes = replied ? malloc (reply.size) : NULL;
  *size = reply.size;
  if (!bytes || !jit_receive (client->socket, bytes, reply.size))
    gcn_fail (err, "%s ended unexpectedly", client->compiler);
  else if (reply.failed)
    gcn_fail (err, "%s failed: %.*s", client->compiler, (int)reply.size, bytes);
  else
    return bytes;
  disconnect_compiler (client);
  free (bytes);
  return NULL;
}

static bool
make_executable (const struct ir_region *region, const uint8_t *bytes, uint32_t code_size, struct jit_code *code,
                 struct gcn_error *err)
{
  const size_t table_size = roundup (region->place_count * sizeof (int64_t), 64), size = table_size + code_size;
  uint8_t *memory = mmap (NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED)
    return gcn_fail (err, "no memory for compiled code: %m");
  *code = (struct jit_code){ memcpy (memory + table_size, bytes, code_size), memory, size };
  for (int64_t place = 0; place < region->place_count; place++)
    ((int64_t *)code->entry)[-1 - place] = ir_region_places (region)[place];
  if (mprotect (memory, size, PROT_READ | PROT_EXEC) == 0)
    return true;
  gcn_fail (err, "cannot make compiled code executable: %m");
  jit_code_free (code);
  return false;
}

bool
jit_compile (struct jit_client *client, const struct ir_region *region, struct jit_code *code, struct gcn_error *err)
{
  if (!client->located)
    {
      if (!jit_find_compiler (client->compiler, err))
        return false;
      jit_store_open (&client->store, client->compiler, client->simd);
      client->located = true;
    }
  uint32_t size;
  uint8_t *bytes = jit_store_load (&client->store, region, &size);
  for (uint32_t effort = JIT_OPTIMISED; !bytes && effort < JIT_EFFORTS; effort++)
    /* What stopped the optimiser may be gone by the next run.  A nest is not worth trying again.  */
    if ((bytes = ask_compiler (client, effort, region, &size, err)) && (effort == JIT_OPTIMISED || region->lanes))
      jit_store_save (&client->store, region, bytes, size);
  const bool ok = bytes && make_executable (region, bytes, size, code, err);
  free (bytes);
  return ok;
}

void
jit_code_free (const struct jit_code *code)
{
  if (code->entry)
    munmap (code->memory, code->size);
}
