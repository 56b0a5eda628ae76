/* decimal.h - Decimal text to double, correctly rounded, in C's and Fortran's spellings.  strtod alone is too slow for
   files of gigabytes, and stops early on 1.0D+00 and 0.1234-100.  */
#pragma once
#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum
{
  EXACT_DIGITS = 19, /* So many always fit 64 bits.  */
  LARGEST_POWER = 59,
  LONGEST_NUMBER = 1100 /* The exact expansion of any double is shorter.  */
};

static inline bool
is_digit (char c)
{
  return (unsigned char)(c - '0') < 10;
}

/* Append the digits at TEXT to *NUMBER, modulo 2^64, and return their end.  */
static inline const char *
scan_digits (const char *text, uint64_t *number)
{
  uint64_t sum = *number;
  for (; is_digit (*text); text++)
    sum = sum * 10 + (uint64_t)(*text - '0');
  *number = sum;
  return text;
}

/* DIGITS * 10^EXPONENT, unless that lies too near the middle of two doubles to tell with a long double.  */
static inline bool
scale_quickly (uint64_t digits, int64_t exponent, double *value)
{
#define TEN_POWERS(tens)                                                                                               \
  1e##tens##0L, 1e##tens##1L, 1e##tens##2L, 1e##tens##3L, 1e##tens##4L, 1e##tens##5L, 1e##tens##6L, 1e##tens##7L,      \
      1e##tens##8L, 1e##tens##9L
  static const long double powers[LARGEST_POWER + 1]
      = { TEN_POWERS (0), TEN_POWERS (1), TEN_POWERS (2), TEN_POWERS (3), TEN_POWERS (4), TEN_POWERS (5) };
#undef TEN_POWERS
  if (LDBL_MANT_DIG < 64 || exponent < -LARGEST_POWER || exponent > LARGEST_POWER)
    return false;
  const long double near = exponent < 0 ? digits / powers[-exponent] : digits * powers[exponent];
  const long double doubt = near * 0x1p-62L;
  *value = (double)(near - doubt);
  return *value == (double)(near + doubt);
}

/* Skip the exponent at TEXT, if there is one.  Fortran writes D or Q for E, and no letter before three digits.  */
static inline const char *
scan_exponent (const char *text, int64_t *exponent)
{
  const char letter = (char)(*text | 0x20);
  const bool lettered = letter == 'e' || letter == 'd' || letter == 'q';
  const char *sign = text + lettered;
  const char *first = sign + (*sign == '-' || *sign == '+');
  const char *end = first;
  int64_t size = 0;
  for (; is_digit (*end); end++)
    size = size < 100000 ? size * 10 + (*end - '0') : size;
  if (end == first || (!lettered && end - first != 3))
    return text;
  *exponent = *sign == '-' ? -size : size;
  return end;
}

/* Read the number at TEXT and return its end, or NULL if there is none.  */
static inline const char *
scan_decimal (const char *text, double *value)
{
  const char *first = text + (*text == '-' || *text == '+');
  uint64_t digits = 0;
  const char *point = scan_digits (first, &digits);
  const char *last = *point == '.' ? scan_digits (point + 1, &digits) : point;
  const int64_t decimals = last == point ? 0 : last - point - 1;
  int64_t count = point - first + decimals;
  if (count == 0 || count > LONGEST_NUMBER)
    return NULL;
  int64_t exponent = 0;
  const char *end = scan_exponent (last, &exponent);
  for (const char *zero = first; count > EXACT_DIGITS && (*zero == '0' || *zero == '.'); zero++)
    count -= *zero == '0';
  if (count > EXACT_DIGITS || !scale_quickly (digits, exponent - decimals, value))
    {
      char spelled[LONGEST_NUMBER + 32];
      snprintf (spelled, sizeof spelled, "%.*se%d", (int)(last - first), first, (int)exponent);
      *value = strtod (spelled, NULL);
    }
  if (*text == '-')
    *value = -*value;
  return end;
}
