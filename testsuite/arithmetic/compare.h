/* compare.h - Run each operation on the host and on the device, and report where they differ.  Usage: PROGRAM SEED.

   The including file defines OPERATIONS (MAP, FOLD) as a list of
     MAP (name, operand type, result type, tolerance in units of the last place, expression in a, b and c)
     FOLD (name, type, start, expression in sum and a).  */
#pragma once
#include "operands.h"

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef VECTORISED
#define VECTORISED 0
#endif

struct operation
{
  const char *name;
  void (*run) (const void *first, const void *second, const void *third, void *restrict results, int count);
  struct type operand, result;
  int tolerance;
};

#define DEFINE_MAP(name, T, R, tolerance, ...)                                                                         \
  static void name##_##T##_##R (const void *first, const void *second, const void *third, void *restrict results,      \
                                int count)                                                                             \
  {                                                                                                                    \
    for (int i = 0; i < count; i++)                                                                                    \
      {                                                                                                                \
        __attribute__ ((unused)) const T a = ((const T *)first)[i], b = ((const T *)second)[i],                        \
                                         c = ((const T *)third)[i];                                                    \
        ((R *)results)[i] = (R)(__VA_ARGS__);                                                                          \
      }                                                                                                                \
  }
#define DEFINE_FOLD(name, T, start, ...)                                                                               \
  static void name##_##T##_##T (const void *first, const void *second, const void *third, void *restrict results,      \
                                int count)                                                                             \
  {                                                                                                                    \
    T sum = start;                                                                                                     \
    for (int i = EDGES * EDGES; i < count; i++)                                                                        \
      {                                                                                                                \
        const T a = ((const T *)first)[i];                                                                             \
        sum = __VA_ARGS__;                                                                                             \
      }                                                                                                                \
    *(T *)results = sum;                                                                                               \
  }
#define MAP_ROW(name, T, R, tolerance, ...) { #name " " #T " -> " #R, name##_##T##_##R, TYPE (T), TYPE (R), tolerance },
#define FOLD_ROW(name, T, ...) MAP_ROW (name, T, T, 0)

#pragma omp declare target
OPERATIONS (DEFINE_MAP, DEFINE_FOLD)
static struct operation operations[] = { OPERATIONS (MAP_ROW, FOLD_ROW) };
#pragma omp end declare target

static u128
element (const void *array, struct type type, int index)
{
  u128 bits = 0;
  memcpy (&bits, (const char *)array + index * type.size, type.size);
  return bits;
}

/* Floats are compared through their bits, as the program may be built with -ffast-math.  */
static _Bool
agree (const struct operation *operation, u128 host, u128 device)
{
  if (host == device || operation->result.kind != KIND_FLOAT)
    return host == device;
  const u128 sign = (u128)1 << (8 * operation->result.size - 1);
  const u128 infinity = operation->result.size == sizeof (f32) ? 0x7f800000 : 0x7ff0000000000000;
  if ((host & ~sign) > infinity || (device & ~sign) > infinity)
    return (host & ~sign) > infinity && (device & ~sign) > infinity;
  return (host > device ? host - device : device - host) <= (u128)operation->tolerance;
}

static void
print_bits (const char *label, u128 bits)
{
  if (bits >> 64)
    printf (" %s=%lx%016lx", label, (u64)(bits >> 64), (u64)bits);
  else
    printf (" %s=%lx", label, (u64)bits);
}

static _Bool
check_operation (int index, u64 seed)
{
  static u128 operands[3][OPERANDS], host[OPERANDS], device[OPERANDS];
  const struct operation *operation = &operations[index];
  for (int position = 0; position < 3; position++)
    make_operands (operands[position], operation->operand, position, &seed);
  memset (host, 0, sizeof host);
  memset (device, 0, sizeof device);

  int on_host = 1, wrong = 0;
  operation->run (operands[0], operands[1], operands[2], host, OPERANDS);
#pragma omp target map(to : operands) map(tofrom : device) map(from : on_host) thread_limit(1)
  {
    on_host = omp_is_initial_device ();
    operations[index].run (operands[0], operands[1], operands[2], device, OPERANDS);
  }

  for (int i = 0; i < OPERANDS; i++)
    if (!agree (operation, element (host, operation->result, i), element (device, operation->result, i))
        && ++wrong <= 3)
      {
        printf ("%s [%d]:", operation->name, i);
        for (int position = 0; position < 3; position++)
          print_bits ((const char *[]){ "a", "b", "c" }[position], element (operands[position], operation->operand, i));
        print_bits ("host", element (host, operation->result, i));
        print_bits ("device", element (device, operation->result, i));
        putchar ('\n');
      }
  return !wrong && !on_host;
}

int
main (int argc, char **argv)
{
  const u64 seed = argc > 1 ? strtoull (argv[1], NULL, 0) : 1;
  const int count = sizeof operations / sizeof *operations;
  int passed = 0;
  for (int index = 0; index < count; index++)
    passed += check_operation (index, seed * count + index);
  printf ("%d of %d operations ran on the device and agree\n", passed, count);
  return passed != count;
}
