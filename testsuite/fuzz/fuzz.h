/* fuzz.h - What libFuzzer asks of a target.  */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* libFuzzer keeps the input of a run that aborts.  */
#define REQUIRE(condition) ((condition) ? (void)0 : abort ())

int LLVMFuzzerTestOneInput (const uint8_t *data, size_t size);
