/* settings.h - Read settings from options and the environment.  An unset or empty variable leaves *VALUE alone; a
   mistyped one is named in the error.  As in libgomp, case and surrounding space do not matter.  */
#pragma once
#include "common/error.h"
#include <stdint.h>

/* A whole number from MIN to MAX, with an optional K, M or G for powers of 1024.  WHAT names TEXT's origin.  */
bool gcn_parse_number (const char *what, const char *text, uint64_t min, uint64_t max, uint64_t *value,
                       struct gcn_error *err);
/* The index of one of the NULL-terminated CHOICES.  */
bool gcn_parse_choice (const char *what, const char *text, const char *const *choices, unsigned *value,
                       struct gcn_error *err);

/* NULL if the variable is unset or empty, or the program runs with raised privileges.  */
const char *gcn_setting (const char *name);
bool gcn_setting_is (const char *name, const char *word);
bool gcn_setting_number (const char *name, uint64_t min, uint64_t max, uint64_t *value, struct gcn_error *err);
bool gcn_setting_choice (const char *name, const char *const *choices, unsigned *value, struct gcn_error *err);
