/* processors.c - One computation, for the host and for any processor that Clang knows.  On the host it prints its
   checksum.  On a device it is a standalone program of 64 lanes, whose status says whether it found the same.
   It avoids division and fused multiply-adds, for which Clang picks instructions that GCC never uses.  */
#include <stdint.h>

#define LANES 64

static const uint32_t primes[] = { 2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53 };

/* The lanes leave the loop at different times, and take different branches in it.  */
static uint64_t
integer_work (uint32_t lane)
{
  uint64_t state = lane;
  for (uint32_t round = 0; round < primes[lane % 16]; round++)
    {
      state = state * UINT64_C (6364136223846793005) + primes[round % 16];
      state ^= state & 4 ? state >> 29 : (uint64_t)__builtin_popcountll (state) << 40;
    }
  return state + (uint32_t)__builtin_clzll (state | 1) + (uint64_t)((int64_t)state >> lane);
}

static uint64_t
float_work (uint32_t lane)
{
  const double wide = (lane * 0.3 + 1.0) * (lane - 7.1);
  const float narrow = (float)wide * ((float)lane - 20.5F);
  return (uint64_t)(int32_t)(wide * 0x1p20) * (uint32_t)(int32_t)(narrow * 0x1p14F);
}

static uint32_t
partner_of (uint32_t lane)
{
  return (5 * lane + 3) % LANES;
}

#ifdef __AMDGCN__

static uint64_t total;
static uint64_t exchange[LANES] __attribute__ ((address_space (3), loader_uninitialized));

/* GCC's standalone programs have their lanes along y, and leave their status at the third argument.  */
__attribute__ ((amdgpu_kernel, visibility ("protected"))) void
main (int argc, char **argv, int32_t *status)
{
  const uint32_t lane = __builtin_amdgcn_workitem_id_y ();
  exchange[lane] = integer_work (lane);
  __builtin_amdgcn_fence (__ATOMIC_SEQ_CST, "workgroup");
  __builtin_amdgcn_s_barrier ();
  __atomic_fetch_add (&total, exchange[partner_of (lane)] * float_work (lane), __ATOMIC_SEQ_CST);
  if (lane != 0)
    return;
  uint64_t expected = 0;
  for (const char *digit = argv[argc - 1]; *digit; digit++)
    expected = 10 * expected + (uint64_t)(*digit - '0');
  __atomic_exchange_n (status, __atomic_load_n (&total, __ATOMIC_SEQ_CST) != expected, __ATOMIC_SEQ_CST);
}

#else

#include <inttypes.h>
#include <stdio.h>

int
main (void)
{
  uint64_t total = 0;
  for (uint32_t lane = 0; lane < LANES; lane++)
    total += integer_work (partner_of (lane)) * float_work (lane);
  printf ("%" PRIu64, total);
}

#endif
