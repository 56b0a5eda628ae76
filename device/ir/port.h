/* port.h - All that an engine needs from the machine, apart from registers.  Each wave has its own port.

   Every memory instruction has a window: the mapping that it touched last.  An access inside the window costs one
   comparison.  Any other goes to the machine, which moves the window or, on a fault, does not return.  */
#pragma once
#include "device/ir/ir.h"

struct ir_window
{
  uint64_t base;
  uint64_t limit; /* An access may start at up to LIMIT - 1 bytes past BASE.  */
  uint8_t *host;  /* Of BASE.  */
  bool listed;    /* The machine's.  */
};

/* A window serves accesses of one size and direction, so that neither needs checking.  */
enum
{
  IR_WINDOW_SIZES = 13, /* 1 to 4096 bytes.  */
  IR_WINDOWS_PER_KIND = 256,
  IR_WINDOWS = 2 * IR_WINDOW_SIZES * IR_WINDOWS_PER_KIND,
  IR_SITE_ATOMIC = 1 << 13,
  IR_SITE_OFFSET_SHIFT = 14,
  IR_MAX_CALLS = 255
};

static inline uint32_t
ir_window_index (uint32_t log2_size, bool write, uint64_t spread)
{
  return (log2_size * 2 + write) * IR_WINDOWS_PER_KIND + spread % IR_WINDOWS_PER_KIND;
}

static inline uint32_t
ir_window_bytes (uint32_t window)
{
  return 1U << window / IR_WINDOWS_PER_KIND / 2;
}

static inline bool
ir_window_writes (uint32_t window)
{
  return window / IR_WINDOWS_PER_KIND % 2;
}

/* A site is a window, whether the access is atomic, and where its instruction is from the port's CODE_ADDRESS.  These
   make one for a block that is there.  */
static inline uint64_t
ir_site (const struct ir_node *access, uint32_t window)
{
  return (uint64_t)access->access.offset << IR_SITE_OFFSET_SHIFT | (access->op == IR_ATOMIC ? IR_SITE_ATOMIC : 0)
         | window;
}

static inline uint64_t
ir_check_site (const struct ir_node *check)
{
  return ir_site (check, check->access.atomic * 4 + check->access.log2_size);
}

static inline uint32_t
ir_site_window (uint64_t site)
{
  return site % IR_SITE_ATOMIC;
}

static inline int64_t
ir_site_offset (uint64_t site)
{
  return (int64_t)site >> IR_SITE_OFFSET_SHIFT;
}

struct ir_port
{
  /* For an access at OFFSET from the window's base, which is not in it.  Returns its host address less OFFSET.  */
  uint8_t *(*translate) (struct ir_port *port, uint64_t site, uint64_t offset);

  /* Likewise, returns the host address of BYTES bytes, which may be fewer than the window is for; or NULL.  */
  uint8_t *(*cover) (struct ir_port *port, uint64_t site, uint64_t offset, uint64_t bytes);

  /* Does not return.  */
  void (*overflow) (struct ir_port *port, uint64_t site);

  /* Load or store the lanes of MASK.  DATA has 8 bytes a lane for accesses of 8 bytes, else 4.  RUN_WINDOW, unless 0,
     is moved to where the first lane went.  */
  void (*transfer) (struct ir_port *port, uint64_t site, const uint64_t *addresses, uint64_t mask, void *data,
                    uint32_t run_window);
  /* The same for lanes that are adjacent in memory.  */
  void (*transfer_run) (struct ir_port *port, uint64_t site, uint64_t first, uint64_t mask, void *data,
                        uint32_t run_window);

  /* Both give the old contents; the second puts them in DATA.  */
  uint64_t (*atomic) (struct ir_port *port, uint64_t site, uint64_t address, uint32_t kind, uint64_t data,
                      uint64_t expected);
  void (*atomic_lanes) (struct ir_port *port, uint64_t site, const uint64_t *addresses, uint64_t mask, uint32_t kind,
                        void *data, const void *expected);

  /* For IR_CHECK, whose site has its kind and size in place of a window.  */
  uint64_t (*check) (struct ir_port *port, uint64_t site, uint64_t address, uint64_t data, uint64_t shadow);
  uint64_t (*check_lanes) (struct ir_port *port, uint64_t site, const uint64_t *addresses, uint64_t mask,
                           const void *data, uint64_t shadow);

  uint64_t (*clock) (uint64_t megahertz);

  /* Those of evaluate.h, since compiled code is linked to nothing.  */
  uint64_t (*evaluate) (uint32_t typed_op, uint64_t a, uint64_t b, uint64_t c);
  void (*evaluate_lanes) (uint32_t typed_op, void *out, const void *a, const void *b, const void *c);
  void (*permute_lanes) (bool wide, void *out, const void *values, const uint32_t *lanes);

  uint64_t code_address; /* Engines set it to that of the block or region in hand.  */

  /* The return addresses of the calls in progress.  Deeper ones share the last slot.  */
  uint32_t call_depth;
  uint64_t calls[IR_MAX_CALLS + 1];

  _Alignas (64) struct ir_window windows[IR_WINDOWS];
};
