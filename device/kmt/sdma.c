/* sdma.c - The DMA engine of gfx9 and later: a ring of packets of 32-bit words, run strictly in order.  */
#include "device/kmt/thunk.h"
#include "device/machine/dma.h"
#include "device/machine/report.h"

#include <stdio.h>
#include <stdlib.h>

struct sdma_queue
{
  struct channel channel;
  struct gpu *gpu;
  const uint32_t *ring;
  uint64_t size;
  _Atomic uint64_t read_index; /* All three count bytes, and never wrap.  */
  _Alignas (64) _Atomic uint64_t doorbell;
  uint64_t write_index;
};

static uint32_t
field (uint32_t word, unsigned first, unsigned width)
{
  return word >> first & ((UINT32_C (1) << width) - 1);
}

static uint64_t
pair (const uint32_t *words)
{
  return words[0] | (uint64_t)words[1] << 32;
}

static bool
copy_linear (struct gpu *gpu, const uint32_t *packet, struct fault *fault)
{
  const struct dma_box box = dma_linear (pair (packet + 5), pair (packet + 3), field (packet[1], 0, 30) + 1);
  sdma_copy_count++;
  return dma_copy (gpu, &box, fault);
}

/* Everything but the address counts elements of 1 << SHIFT bytes.  */
static struct dma_side
window_side (const uint32_t *words, unsigned shift)
{
  const uint64_t pitch = (uint64_t)field (words[3], 13, 19) + 1, slice = (uint64_t)field (words[4], 0, 28) + 1;
  const uint64_t first = field (words[2], 0, 14) + field (words[2], 16, 14) * pitch + field (words[3], 0, 11) * slice;
  return (struct dma_side){ pair (words) + (first << shift), pitch << shift, slice << shift };
}

static bool
copy_window (struct gpu *gpu, const uint32_t *packet, struct fault *fault)
{
  const unsigned shift = field (packet[0], 29, 3);
  const struct dma_box box = { .from = window_side (packet + 1, shift),
                               .to = window_side (packet + 6, shift),
                               .row_size = ((uint64_t)field (packet[11], 0, 14) + 1) << shift,
                               .rows = field (packet[11], 16, 14) + 1,
                               .slices = field (packet[12], 0, 11) + 1 };
  sdma_copy_count++;
  return dma_copy (gpu, &box, fault);
}

static bool
fill (struct gpu *gpu, const uint32_t *packet, struct fault *fault)
{
  return dma_fill (gpu, pair (packet + 1), packet[3], field (packet[4], 0, 22) / 4 + 1, fault);
}

static bool
fence (struct gpu *gpu, const uint32_t *packet, struct fault *fault)
{
  _Atomic uint32_t *word = dma_reach (gpu, pair (packet + 1), sizeof *word, true, fault);
  if (word)
    atomic_store_explicit (word, packet[3], memory_order_release);
  return word;
}

/* ROCr uses no atomic but the 64-bit addition.  */
static bool
add (struct gpu *gpu, const uint32_t *packet, struct fault *fault)
{
  _Atomic uint64_t *word = dma_reach (gpu, pair (packet + 1), sizeof *word, true, fault);
  if (word)
    *word += pair (packet + 3);
  return word;
}

static bool
timestamp (struct gpu *gpu, const uint32_t *packet, struct fault *fault)
{
  _Atomic uint64_t *word = dma_reach (gpu, pair (packet + 1), sizeof *word, true, fault);
  if (word)
    *word = gcn_now ();
  return word;
}

static bool
trap (struct gpu *gpu, const uint32_t *packet, struct fault *fault)
{
  (void)gpu, (void)fault;
  event_fire (field (packet[1], 0, 28));
  return true;
}

static bool
check_poll (struct gpu *gpu, const uint32_t *packet, struct fault *fault)
{
  return dma_reach (gpu, pair (packet + 1), sizeof *packet, false, fault);
}

#define POLL_UNTIL_EQUAL UINT32_C (0xb0000008)

static const struct command
{
  uint32_t header, mask, words;
  bool (*run) (struct gpu *gpu, const uint32_t *packet, struct fault *fault); /* NULL if there is nothing to do.  */
} commands[] = {
  { 0x00000000, 0x000000ff, 1, NULL }, /* Padding, whose header counts further words.  */
  { 0x00000001, 0x0000ffff, 7, copy_linear },
  { 0x00000401, 0x0000ffff, 13, copy_window },
  { 0x00000005, 0x000000ff, 4, fence },
  { 0x00000006, 0x000000ff, 2, trap },
  { POLL_UNTIL_EQUAL, 0xffffffff, 6, check_poll },
  { 0x00000008, 0xffffffff, 6, NULL }, /* Flush the host data path.  */
  { 0x5e00000a, 0xffffffff, 8, add },
  { 0x8000000b, 0xffffffff, 5, fill },
  { 0x0000020d, 0x0000ffff, 3, timestamp },
  { 0x00000111, 0x0000ffff, 5, NULL }, /* Cache control.  */
};

/* The next packet, unless the engine must wait.  None straddles the ring's end.  */
static const uint32_t *
next_packet (struct sdma_queue *queue)
{
  const uint64_t index = queue->read_index;
  if (index >= queue->doorbell)
    return NULL;
  const uint32_t *packet = &queue->ring[(index & (queue->size - 1)) / sizeof *packet];
  struct fault ignored;
  const _Atomic uint32_t *polled = packet[0] == POLL_UNTIL_EQUAL
                                       ? dma_reach (queue->gpu, pair (packet + 1), sizeof *polled, false, &ignored)
                                       : NULL;
  return polled && (*polled & packet[4]) != packet[3] ? NULL : packet;
}

static bool
run_packet (struct sdma_queue *queue, const uint32_t *packet, struct fault *fault)
{
  for (const struct command *command = commands; command < commands + sizeof commands / sizeof *commands; command++)
    if ((packet[0] & command->mask) == command->header)
      {
        if (command->run && !command->run (queue->gpu, packet, fault))
          return false;
        const uint32_t words = command->words + (command->header ? 0 : field (packet[0], 16, 14));
        atomic_store_explicit (&queue->read_index, queue->read_index + words * sizeof *packet, memory_order_release);
        return true;
      }
  *fault = (struct fault){ .kind = FAULT_DISPATCH };
  snprintf (fault->what, sizeof fault->what, "unknown DMA packet %#010x", packet[0]);
  return false;
}

static bool
ready (struct channel *channel)
{
  return !channel->running && next_packet ((struct sdma_queue *)channel);
}

static bool
take (struct channel *channel, uint64_t *job)
{
  (void)channel;
  *job = 0;
  return true;
}

static void
run (struct channel *channel, uint64_t job)
{
  (void)job;
  struct sdma_queue *queue = (struct sdma_queue *)channel;
  struct fault fault;
  for (const uint32_t *packet; !channel->halted && (packet = next_packet (queue));)
    if (!run_packet (queue, packet, &fault) && channel_halt (channel))
      {
        report_fault (queue->gpu, NULL, &fault);
        event_report_memory_fault (queue->gpu, &fault);
      }
}

/* The packets themselves signal their end.  */
static void
finish (struct channel *channel, uint64_t job)
{
  (void)channel, (void)job;
}

struct channel *
sdma_queue_create (struct gpu *gpu, const void *ring, uint64_t size, HsaQueueResource *resource)
{
  static const struct channel_ops ops = { ready, take, run, finish };
  struct sdma_queue *queue = aligned_alloc (_Alignof (struct sdma_queue), sizeof *queue);
  if (!queue)
    return NULL;
  *queue = (struct sdma_queue){ .channel.ops = &ops, .gpu = gpu, .ring = ring, .size = size };
  resource->QueueRptrValue = (uintptr_t)&queue->read_index;
  resource->QueueWptrValue = (uintptr_t)&queue->write_index;
  resource->QueueDoorBell = (uintptr_t)&queue->doorbell;
  scheduler_add (&queue->channel);
  return &queue->channel;
}
