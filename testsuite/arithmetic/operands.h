/* operands.h - Operands of every scalar type: each pair of edge values, then seeded random ones.  */
#pragma once
#include <float.h>
#include <math.h>
#include <stdint.h>
#include <string.h>

typedef _Bool b8;
typedef int8_t i8;
typedef uint8_t u8;
typedef int16_t i16;
typedef uint16_t u16;
typedef int32_t i32;
typedef uint32_t u32;
typedef int64_t i64;
typedef uint64_t u64;
typedef __int128 i128;
typedef unsigned __int128 u128;
typedef float f32;
typedef double f64;

enum kind
{
  KIND_BOOLEAN,
  KIND_INTEGER,
  KIND_FLOAT
};

struct type
{
  enum kind kind;
  int size;
};

#define TYPE(T)                                                                                                        \
  { _Generic ((T)0, b8: KIND_BOOLEAN, f32: KIND_FLOAT, f64: KIND_FLOAT, default: KIND_INTEGER), sizeof (T) }

enum
{
  EDGES = 32,
  /* No multiple of 64, so that vector loops have a remainder.  */
  OPERANDS = EDGES * EDGES + 467
};

static inline u64
next_random (u64 *state)
{
  *state = *state * 6364136223846793005u + 1442695040888963407u;
  u64 mixed = (*state ^ *state >> 32) * 0xd6e8feb86659fd93u;
  return mixed ^ mixed >> 32;
}

/* EDGE is below EDGES, or negative for a random value.  */
static inline u128
integer_operand (int bits, int edge, u64 *state)
{
  const u128 top = (u128)1 << (bits - 1), half = (u128)1 << bits / 2;
  const u128 edges[EDGES / 2] = { 0,        1,    2,        3,       7,       bits - 1, bits,      100,
                                  half - 1, half, half + 1, top / 2, top - 2, top - 1,  0x1000001, 0x20000000000001 };
  if (edge >= 0)
    return edge % 2 ? ~edges[edge / 2] : edges[edge / 2];
  u128 value = (u128)next_random (state) << 64;
  value |= next_random (state);
  value >>= 128 - bits + next_random (state) % bits;
  return next_random (state) % 2 ? -value : value;
}

static inline double
float_operand (int bits, int edge, u64 *state)
{
  const _Bool single = bits == 32;
  const double least = single ? FLT_TRUE_MIN : DBL_TRUE_MIN, normal = single ? FLT_MIN : DBL_MIN;
  const double epsilon = single ? FLT_EPSILON : DBL_EPSILON, most = single ? FLT_MAX : DBL_MAX;
  const double edges[EDGES / 2] = { 0,   least, normal - least, normal, 0.5,    1,    1 + epsilon, 1.5,
                                    2.5, M_PI,  1 / epsilon,    0x1p31, 0x1p63, most, INFINITY,    NAN };
#ifdef __FAST_MATH__
  /* The program has promised that no operand or result is extreme.  */
  edge = -1;
  const int spread = 4;
#else
  const int spread = next_random (state) % 2 ? 8 : single ? 150 : 1075;
#endif
  if (edge >= 0)
    return edge % 2 ? -edges[edge / 2] : edges[edge / 2];
  const double fraction = (i64)next_random (state) * 0x1p-63;
  return ldexp (fraction, (int)(next_random (state) % (2 * spread)) - spread);
}

/* Fill OUT with the operands in POSITION 0, 1 or 2 of an operation.  */
static inline void
make_operands (void *out, struct type type, int position, u64 *state)
{
  for (int i = 0; i < OPERANDS; i++)
    {
      const int edges[] = { i / EDGES, i % EDGES, (i / EDGES + 7 * i) % EDGES };
      const int edge = i < EDGES * EDGES ? edges[position] : -1;
      if (type.kind == KIND_BOOLEAN)
        ((b8 *)out)[i] = next_random (state) % 2;
      else if (type.kind == KIND_FLOAT && type.size == sizeof (f32))
        ((f32 *)out)[i] = float_operand (32, edge, state);
      else if (type.kind == KIND_FLOAT)
        ((f64 *)out)[i] = float_operand (64, edge, state);
      else
        memcpy ((char *)out + i * type.size, &(u128){ integer_operand (8 * type.size, edge, state) }, type.size);
    }
}
