/* settings.h - Read settings from the environment.  An unset or empty variable leaves *VALUE alone; a mistyped one
   is named in the error.  */
#pragma once
#include "common/error.h"

#include <stdint.h>

/* A whole number from MIN to MAX, with an optional K, M or G for powers of 1024.  WHAT names TEXT's origin.  */
bool gcn_parse_number (const char *what, const char *text, uint64_t min, uint64_t max, uint64_t *value,
                       struct gcn_error *err);
bool gcn_setting_number (const char *name, uint64_t min, uint64_t max, uint64_t *value, struct gcn_error *err);

/* The index of one of the NULL-terminated CHOICES, in any case.  */
bool gcn_setting_choice (const char *name, const char *const *choices, unsigned *value, struct gcn_error *err);
