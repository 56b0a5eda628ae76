/* link.h - Turn an object file into one run of position-independent code and constants.  */
#pragma once
#include "common/error.h"

#include <stddef.h>
#include <stdint.h>

/* Returns *SIZE bytes from malloc that start with the object's text and must be loaded at a page boundary; or NULL.  */
uint8_t *link_object (const char *object, size_t object_size, uint32_t *size, struct gcn_error *err);
