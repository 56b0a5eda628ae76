/* images.h - Find GCN code objects in this process and in files.  Needs only libc, allocates nothing, and checks every
   offset against the bytes it was given.  */
#pragma once
#include "common/arch.h"
#include "common/error.h"

/* A target feature, numbered as in version 4 code objects.  */
enum gcn_feature
{
  GCN_FEATURE_UNSUPPORTED,
  GCN_FEATURE_ANY,
  GCN_FEATURE_OFF,
  GCN_FEATURE_ON
};

struct gcn_code_object
{
  const unsigned char *elf;
  size_t size;
  const struct gcn_arch *arch; /* NULL for a processor that is not in the table.  */
  uint32_t elf_flags;
  unsigned version; /* 3, 4, ...  */
  enum gcn_feature xnack, sramecc;
  const char *file; /* Where a search found it; "" for the running program.  */
};

/* Visitors return false to stop.  What they are given lasts only for the call, except ARCH.  */
typedef bool gcn_code_object_visitor (const struct gcn_code_object *object, void *data);
typedef bool gcn_kernel_visitor (const char *name, size_t length, void *data);

/* Describe the code object that starts at BYTES, of which AVAILABLE can be read.  False if there is none.  */
bool gcn_code_object_parse (const void *bytes, size_t available, struct gcn_code_object *object);

/* The code of the function called WANTED, which may be local, in the SIZE bytes at ELF; or NULL.  */
const unsigned char *gcn_code_object_function (const unsigned char *elf, size_t size, const char *wanted,
                                               size_t *code_size);

/* Visit each kernel.  NAME goes on with ".kd" after LENGTH bytes.  */
void gcn_code_object_kernels (const struct gcn_code_object *object, gcn_kernel_visitor *visit, void *data);

/* Visit the images of each loaded object that registers some with libgomp, the program's first.  The dynamic loader's
   lock is held meanwhile.  */
void gcn_images_in_process (gcn_code_object_visitor *visit, void *data);

/* A visitor that stops at the first known processor, which it stores in the const struct gcn_arch * at DATA.  */
bool gcn_note_first_arch (const struct gcn_code_object *object, void *data);

/* The processor of the first image in this process, or NULL.  */
const struct gcn_arch *gcn_process_arch (void);

/* Visit the images in the program or library at PATH, or the file itself if it is a code object.  Any other readable
   file simply has none.  */
bool gcn_images_in_file (const char *path, gcn_code_object_visitor *visit, void *data, struct gcn_error *err);
