/* program.h - Look into a program and its libraries without running it.  */
#pragma once
#include "common/images.h"

/* Visit each shared library that the dynamic loader would load with PATH.
   Return false to stop.  */
typedef bool library_visitor (const char *name, const char *file, void *data);
bool program_libraries (const char *path, library_visitor *visit, void *data, struct gcn_error *err);

/* Visit the images of PATH, then those of its libraries.  */
bool program_images (const char *path, gcn_code_object_visitor *visit, void *data, struct gcn_error *err);

/* The processor of the first of those that has a known one, or NULL.  */
bool program_arch (const char *path, const struct gcn_arch **arch, struct gcn_error *err);

/* Whether PATH is itself GCN code, and no host program.  */
bool program_is_standalone (const char *path);
