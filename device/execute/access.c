/* access.c - The machine's side of a wave's port: address translation, faults, gathers, scatters and atomics.  */
#include "common/clock.h"
#include "device/execute/executor.h"
#include "device/ir/evaluate.h"
#include "device/ir/guest.h"

#include <inttypes.h>
#include <string.h>

#define EACH_ACTIVE_LANE(mask)                                                                                         \
  for (uint64_t rest = (mask), lane; rest && (lane = __builtin_ctzll (rest), true); rest &= rest - 1)

static struct wave *
wave_of (struct ir_port *port)
{
  return (struct wave *)((uint8_t *)port - offsetof (struct wave, port));
}

static bool
holds (const struct mapping *mapping, uint64_t address)
{
  return address - mapping->address < mapping->size;
}

bool
access_find (struct wave *wave, uint64_t address, struct mapping *mapping)
{
  struct executor *executor = wave->executor;
  const uint64_t stack = (address - executor->stacks) / STACK_STRIDE;
  *mapping = stack < executor->wave_count ? executor->waves[stack].stack : executor->lds;
  if (holds (mapping, address))
    return true;
  for (size_t i = 0; i < RECENT_MAPPINGS; i++)
    if (holds (&executor->recent[i], address))
      {
        *mapping = executor->recent[i];
        return true;
      }
  if (!space_find_data (executor->processor->space, address, mapping))
    return false;
  executor->recent[executor->next_recent++ % RECENT_MAPPINGS] = *mapping;
  return true;
}

static void
close_windows (struct executor *executor, uint64_t first, uint64_t last)
{
  for (size_t i = 0; i < RECENT_MAPPINGS; i++)
    if (executor->recent[i].address - first <= last - first)
      executor->recent[i].size = 0;
  for (struct wave *wave = executor->waves; wave < executor->waves + MAX_WAVES; wave++)
    for (uint32_t i = 0; i < wave->listed_count; i++)
      if (wave->port.windows[wave->listed[i]].base - first <= last - first)
        wave->port.windows[wave->listed[i]].limit = 0;
}

void
access_forget (struct executor *executor, uint64_t address)
{
  close_windows (executor, address, address);
}

void
access_forget_from (struct executor *executor, uint64_t address)
{
  close_windows (executor, address, UINT64_MAX);
}

void
access_catch_up (struct executor *executor)
{
  enum
  {
    MOST_TO_SINGLE_OUT = 8
  };
  struct space *space = executor->processor->space;
  const uint64_t generation = space_generation (space);
  uint64_t address;
  while (executor->generation != generation && generation - executor->generation <= MOST_TO_SINGLE_OUT
         && space_removed (space, executor->generation, &address))
    {
      access_forget (executor, address);
      executor->generation++;
    }
  if (executor->generation != generation)
    close_windows (executor, 0, UINT64_MAX);
  executor->generation = generation;
}

/* Unless the window's kind of access does not fit MAPPING at all.  */
static void
move_window (struct wave *wave, uint32_t index, const struct mapping *mapping)
{
  struct ir_window *window = &wave->port.windows[index];
  if (mapping->size < ir_window_bytes (index) || (ir_window_writes (index) && !mapping->writable))
    return;
  if (!window->listed)
    wave->listed[wave->listed_count++] = index;
  *window = (struct ir_window){ .base = mapping->address,
                                .limit = mapping->size - ir_window_bytes (index) + 1,
                                .host = mapping->host,
                                .listed = true };
}

static _Noreturn void
refuse (struct wave *wave, uint64_t site, uint64_t address, uint32_t lane)
{
  const struct executor *executor = wave->executor;
  const uint32_t window = ir_site_window (site), bytes = ir_window_bytes (window);
  const uint64_t instruction = wave->port.code_address + ir_site_offset (site);
  struct fault fault
      = { .kind = FAULT_MEMORY, .address = address, .is_write = ir_window_writes (window), .lane = lane };
  const char *verb = fault.is_write ? "write" : "read";
  if ((address - executor->lds.address) >> 32 == 0 && executor->lds.address)
    {
      fault.kind = FAULT_LDS;
      fault.address -= executor->lds.address;
      wave_fault (wave, instruction, fault, "%s of %" PRIu32 " bytes at offset %" PRIu64 " of %" PRIu64 " bytes of LDS",
                  verb, bytes, fault.address, executor->lds.size);
    }
  if (address - wave->stack.address < STACK_STRIDE)
    {
      fault.kind = FAULT_STACK;
      wave_fault (wave, instruction, fault,
                  "%s of %" PRIu32 " bytes at offset %" PRIu64 " of a stack of %" PRIu64 " bytes", verb, bytes,
                  address - wave->stack.address, wave->stack.size);
    }
  wave_fault (wave, instruction, fault, "%s of %" PRIu32 " bytes at 0x%" PRIx64, verb, bytes, address);
}

static void
overflow (struct ir_port *port, uint64_t site)
{
  struct wave *wave = wave_of (port);
  wave_fault (wave, port->code_address + ir_site_offset (site), (struct fault){ .kind = FAULT_STACK },
              "a frame that ends past a stack of %" PRIu32 " bytes", wave->executor->run->kernel.stack_size);
}

static bool
in_window (const struct ir_window *window, uint64_t address)
{
  return address - window->base < window->limit;
}

/* The device's string functions read whole aligned words, and its byte atomics update one.  Such a word may therefore
   run past the end of a mapping.  */
static void *
translate_lane (struct ir_port *port, uint64_t site, uint64_t address, uint32_t lane)
{
  const uint32_t index = ir_site_window (site);
  const struct ir_window *window = &port->windows[index];
  if (in_window (window, address))
    return ir_window_host (window, address);

  struct mapping mapping;
  if (checker && address >= CHECK_READ_SHADOW && !ir_window_writes (index))
    {
      if (checker->find_shadow (wave_of (port), site, address, lane, &mapping))
        move_window (wave_of (port), index, &mapping);
      return mapping.host + (address - mapping.address);
    }
  if (!access_find (wave_of (port), address, &mapping) || (ir_window_writes (index) && !mapping.writable))
    refuse (wave_of (port), site, address, lane);
  move_window (wave_of (port), index, &mapping);
  const uint32_t bytes = ir_window_bytes (index);
  const bool wordwise = !ir_window_writes (index) || site & IR_SITE_ATOMIC;
  if (!holds (&mapping, address + bytes - 1) && !(wordwise && address % bytes == 0))
    refuse (wave_of (port), site, address, lane);
  return mapping.host + (address - mapping.address);
}

static uint8_t *
translate (struct ir_port *port, uint64_t site, uint64_t offset)
{
  const void *host = translate_lane (port, site, port->windows[ir_site_window (site)].base + offset, 0);
  return (uint8_t *)((uintptr_t)host - offset);
}

/* For a window that is moved ahead of need.  */
static bool
find_quietly (struct ir_port *port, uint64_t site, uint64_t address, struct mapping *mapping)
{
  if (checker && address >= CHECK_READ_SHADOW)
    return checker->find_shadow (wave_of (port), site, address, CHECK_NO_LANE, mapping);
  return access_find (wave_of (port), address, mapping);
}

static uint8_t *
cover (struct ir_port *port, uint64_t site, uint64_t offset, uint64_t bytes)
{
  const uint32_t index = ir_site_window (site);
  const uint64_t address = port->windows[index].base + offset;
  struct mapping mapping;
  if (!find_quietly (port, site, address, &mapping) || (ir_window_writes (index) && !mapping.writable)
      || !holds (&mapping, address + bytes - 1))
    return NULL;
  move_window (wave_of (port), index, &mapping);
  return mapping.host + (address - mapping.address);
}

IR_INLINE void
move_lane (void *host, void *data, uint64_t lane, uint32_t log2_size, bool write)
{
  if (write)
    guest_store (host, log2_size, log2_size == 3 ? ((uint64_t *)data)[lane] : ((uint32_t *)data)[lane]);
  else if (log2_size == 3)
    ((uint64_t *)data)[lane] = guest_load (host, log2_size);
  else
    ((uint32_t *)data)[lane] = guest_load (host, log2_size);
}

IR_INLINE void
transfer_sized (struct ir_port *port, uint64_t site, const uint64_t *restrict addresses, uint64_t mask,
                void *restrict data, uint32_t log2_size, bool write)
{
  const uint32_t first = __builtin_ctzll (mask);
  uint8_t *first_host = translate_lane (port, site, addresses[first], first);
  const struct ir_window window = port->windows[ir_site_window (site)];

  uint64_t farthest = 0, scattered = 0;
  for (uint64_t lane = 0; lane < IR_LANES; lane++)
    {
      const uint64_t offset = addresses[lane] - window.base;
      farthest = offset > farthest ? offset : farthest;
      scattered |= addresses[lane] ^ (addresses[0] + (lane << log2_size));
    }

  if (mask != UINT64_MAX || farthest >= window.limit)
    EACH_ACTIVE_LANE (mask)
    {
      void *host = in_window (&window, addresses[lane]) ? ir_window_host (&window, addresses[lane])
                                                        : translate_lane (port, site, addresses[lane], lane);
      move_lane (host, data, lane, log2_size, write);
    }
  else if (scattered)
#pragma GCC unroll 16
    for (uint64_t lane = 0; lane < IR_LANES; lane++)
      move_lane (ir_window_host (&window, addresses[lane]), data, lane, log2_size, write);
  else
    for (uint64_t lane = 0; lane < IR_LANES; lane++)
      move_lane (first_host + (lane << log2_size), data, lane, log2_size, write);
}

IR_VECTORISED static void
transfer (struct ir_port *port, uint64_t site, const uint64_t *addresses, uint64_t mask, void *data,
          uint32_t run_window)
{
  if (mask == 0)
    return;
  switch (ir_site_window (site) / IR_WINDOWS_PER_KIND)
    {
#define KINDS_OF_SIZE(log2_size)                                                                                       \
  case 2 * (log2_size):                                                                                                \
    transfer_sized (port, site, addresses, mask, data, log2_size, false);                                              \
    break;                                                                                                             \
  case 2 * (log2_size) + 1:                                                                                            \
    transfer_sized (port, site, addresses, mask, data, log2_size, true);                                               \
    break;
      KINDS_OF_SIZE (0)
      KINDS_OF_SIZE (1)
      KINDS_OF_SIZE (2)
      KINDS_OF_SIZE (3)
    default:
      __builtin_unreachable ();
    }
  struct mapping mapping;
  if (run_window && find_quietly (port, site, addresses[__builtin_ctzll (mask)], &mapping))
    move_window (wave_of (port), run_window, &mapping);
}

static void
transfer_run (struct ir_port *port, uint64_t site, uint64_t first, uint64_t mask, void *data, uint32_t run_window)
{
  uint64_t addresses[IR_LANES];
  for (uint64_t lane = 0; lane < IR_LANES; lane++)
    addresses[lane] = first + lane * ir_window_bytes (ir_site_window (site));
  transfer (port, site, addresses, mask, data, run_window);
}

static uint64_t
updated (enum ir_atomic kind, bool wide, uint64_t old, uint64_t data, uint64_t expected)
{
  static const enum ir_op ops[] = {
    [IR_ATOMIC_ADD] = IR_ADD,     [IR_ATOMIC_SUB] = IR_SUB,     [IR_ATOMIC_MIN_S] = IR_MIN_S,
    [IR_ATOMIC_MIN_U] = IR_MIN_U, [IR_ATOMIC_MAX_S] = IR_MAX_S, [IR_ATOMIC_MAX_U] = IR_MAX_U,
    [IR_ATOMIC_AND] = IR_AND,     [IR_ATOMIC_OR] = IR_OR,       [IR_ATOMIC_XOR] = IR_XOR,
  };
  switch (kind)
    {
    case IR_ATOMIC_SWAP:
      return data;
    case IR_ATOMIC_COMPARE_SWAP:
      return old == expected ? data : old;
    case IR_ATOMIC_SUB_FROM:
      return data - old;
    case IR_ATOMIC_INC_WRAP:
      return old >= data ? 0 : old + 1;
    case IR_ATOMIC_DEC_WRAP:
      return old == 0 || old > data ? data : old - 1;
    default:
      return ir_evaluate (IR_TYPED_OP (ops[kind], wide), old, data, 0);
    }
}

static uint64_t
atomic_lane (struct ir_port *port, uint64_t site, uint64_t address, uint32_t lane, uint32_t kind, uint64_t data,
             uint64_t expected)
{
  void *host = translate_lane (port, site, address, lane);
  const bool wide = ir_window_bytes (ir_site_window (site)) == 8;
  /* Stacks and LDS belong to this thread alone, and spare the locked instruction.  */
  if (address >= wave_of (port)->executor->stacks || holds (&wave_of (port)->executor->lds, address))
    {
      const uint64_t old = guest_load (host, 2 + wide);
      guest_store (host, 2 + wide, updated (kind, wide, old, data, expected));
      return old;
    }
  uint64_t old = guest_load (host, 2 + wide);
  while (!guest_compare_exchange (host, wide, &old, updated (kind, wide, old, data, expected)))
    continue;
  return old;
}

static uint64_t
atomic (struct ir_port *port, uint64_t site, uint64_t address, uint32_t kind, uint64_t data, uint64_t expected)
{
  return atomic_lane (port, site, address, 0, kind, data, expected);
}

static void
atomic_lanes (struct ir_port *port, uint64_t site, const uint64_t *addresses, uint64_t mask, uint32_t kind, void *data,
              const void *expected)
{
  const uint32_t log2_size = __builtin_ctz (ir_window_bytes (ir_site_window (site)));
  EACH_ACTIVE_LANE (mask)
  {
    uint8_t *own = (uint8_t *)data + (lane << log2_size);
    const uint64_t own_expected = guest_load ((const uint8_t *)expected + (lane << log2_size), log2_size);
    guest_store (own, log2_size,
                 atomic_lane (port, site, addresses[lane], lane, kind, guest_load (own, log2_size), own_expected));
  }
}

static uint64_t
read_clock (uint64_t megahertz)
{
  return (unsigned __int128)gcn_now () * megahertz / GCN_MICROSECOND;
}

void
access_init_port (struct ir_port *port)
{
  port->translate = translate;
  port->cover = cover;
  port->overflow = overflow;
  port->transfer = transfer;
  port->transfer_run = transfer_run;
  port->atomic = atomic;
  port->atomic_lanes = atomic_lanes;
  port->clock = read_clock;
  port->evaluate = ir_evaluate;
  port->evaluate_lanes = ir_evaluate_lanes;
  port->permute_lanes = ir_permute_lanes;
}
