/* A kernel reads its team count from its packet, so later launches must leave that slot of the queue alone.  */
/* { dg-do run } */
/* { dg-timeout 60 } */
/* { dg-options "-O2 -fopenacc" } */
/* { dg-skip-variants "stock" "GCC's plugin runs blocking regions one at a time" } */
#include "layer.h"
#include "scenario.h"

#include <pthread.h>

#define MORE_THAN_A_LAP 1100

enum
{
  GATE,
  STARTED
};

static uint64_t (*write_index) (uint64_t queue);

/* A GPU moves the read index on once it has started a packet; the software device only when the kernel ends.  */
static bool
read_eagerly (const char *function, const uint64_t *arguments, uint64_t *result)
{
  if (strcmp (function, "queue_load_read_index_scacquire") != 0)
    return false;
  *result = write_index (arguments[0]);
  return true;
}

static void *
lap_then_open (void *data)
{
  int *flags = data;
  acc_set_device_num (0, acc_device_radeon);
  for (int started = 0; !started;)
    acc_memcpy_from_device (&started, &flags[STARTED], sizeof started);
  for (int i = 0; i < MORE_THAN_A_LAP; i++)
    {
#pragma acc serial
      {
      }
    }
  open_gate (&flags[GATE]);
  return NULL;
}

/* A call keeps the compiler from reading the count early.  */
#pragma acc routine gang
__attribute__ ((noinline)) static int
count_gangs (void)
{
  __asm__ volatile ("" ::: "memory");
  return EXTENT (0);
}

int
main (int argc, char **argv)
{
  (void)argv;
  const struct layer *layer = layer_insert ();
  write_index = (uint64_t (*) (uint64_t))dlsym (layer->runtime, "hsa_queue_load_write_index_scacquire");
  layer->set_hook (read_eagerly);

  int *flags = acc_malloc (2 * sizeof *flags), gangs = 0, wanted = argc + 1;
  acc_memcpy_to_device (flags, (int[2]){ 0 }, 2 * sizeof *flags);
  pthread_t thread;
  CHECK (pthread_create (&thread, NULL, lap_then_open, flags) == 0);
#pragma acc parallel num_gangs(wanted) num_workers(1) deviceptr(flags) copy(gangs)
  {
    RAISE (&flags[STARTED]);
    AWAIT (&flags[GATE]);
    gangs = count_gangs () * ON_DEVICE;
  }
  CHECK (pthread_join (thread, NULL) == 0 && gangs == wanted);
}
