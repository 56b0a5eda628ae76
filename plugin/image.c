#include "plugin/image.h"

#include "plugin/device.h"
#include "plugin/launch.h"
#include "plugin/report.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What GCC's mkoffload writes into the host program.  */
struct kernel_record
{
  const char *name;
  int32_t oacc_dims[GOMP_DIM_MAX];
  int32_t sgprs, vgprs;
};

struct descriptor
{
  const struct
  {
    size_t size;
    const void *elf;
  } *code;
  uint32_t kernel_count;
  const struct kernel_record *kernels;
  uint32_t counts[]; /* Their meaning depends on the version.  */
};

struct image_version
{
  unsigned word;
  unsigned variable_count_index;
  const char *settings_symbol; /* Where libgomp tells the device its number.  */
  size_t settings_size;
};

static const struct image_version image_versions[] = {
  { GOMP_VERSION_PACK (GOMP_VERSION, GOMP_VERSION_GCN), 0, "__gomp_device_num", sizeof (int32_t) },
};

struct gcn_image
{
  const struct descriptor *descriptor;
  struct gcn_executable executable;
  const struct gcn_kernel *constructors, *destructors;
  LIST_ENTRY (gcn_image) link;
  struct gcn_kernel kernels[];
};

static const struct image_version *
find_version (unsigned word, struct gcn_error *err)
{
  for (size_t i = 0; i < sizeof image_versions / sizeof *image_versions; i++)
    if (image_versions[i].word == word)
      return &image_versions[i];
  gcn_fail (err, "the program holds a device image of version %u.%u, which this plugin cannot run; rebuild with GCC 12",
            GOMP_VERSION_LIB (word), GOMP_VERSION_DEV (word));
  return NULL;
}

/* Each of these appends to TABLE at *COUNT.  */
static bool
list_kernels (struct gcn_image *image, struct gcn_address_range *table, int *count, struct gcn_error *err)
{
  for (uint32_t i = 0; i < image->descriptor->kernel_count; i++)
    {
      const struct kernel_record *record = &image->descriptor->kernels[i];
      struct gcn_kernel *kernel = &image->kernels[i];
      if (!gcn_executable_kernel (&image->executable, record->name, kernel, err))
        return false;
      kernel->vgprs = (uint32_t)MAX (record->vgprs, 0);
      for (unsigned axis = 0; axis < GOMP_DIM_MAX; axis++)
        kernel->fixed_dims[axis] = (uint32_t)MAX (record->oacc_dims[axis], 0);

      if (strcmp (record->name, "_init_array") == 0)
        image->constructors = kernel;
      else if (strcmp (record->name, "_fini_array") == 0)
        image->destructors = kernel;
      else
        table[(*count)++] = (struct gcn_address_range){ (uintptr_t)kernel, (uintptr_t)(kernel + 1) };
    }
  return true;
}

/* The image's own table has an address and a size for each variable.  */
static bool
list_variables (const struct gcn_image *image, uint32_t variables, struct gcn_address_range *table, int *count,
                struct gcn_error *err)
{
  if (variables == 0)
    return true;
  const void *source = gcn_executable_variable (&image->executable, ".offload_var_table");
  if (!source)
    return gcn_fail (err, "the device image lacks its table of variables; rebuild the program");
  if (!gcn_copy_now (image->executable.device, GCN_FROM_DEVICE, table + *count, source, variables * sizeof *table, err))
    return false;
  for (uint32_t i = 0; i < variables; i++, ++*count)
    table[*count].end += table[*count].start;
  return true;
}

/* The linker drops the variable if nothing reads it.  */
static void
list_settings (const struct gcn_image *image, const struct image_version *version, struct gcn_address_range *table,
               int *count)
{
  const uintptr_t start = (uintptr_t)gcn_executable_variable (&image->executable, version->settings_symbol);
  table[(*count)++] = (struct gcn_address_range){ start, start ? start + version->settings_size : 0 };
}

static bool
run_once (const struct gcn_kernel **kernel, struct gcn_error *err)
{
  struct gcn_launch launch = { .kernel = *kernel, .grid = { .teams = 1, .threads = 1 } };
  *kernel = NULL;
  return !launch.kernel || gcn_launch_run (&launch, err);
}

static void
destroy_image (struct gcn_image *image)
{
  gcn_executable_unload (&image->executable);
  free (image);
}

int
gcn_image_load (struct gcn_device *device, unsigned version, const void *descriptor, struct gcn_address_range **table,
                struct gcn_error *err)
{
  const struct image_version *format = find_version (version, err);
  if (!format)
    return -1;
  const struct descriptor *source = descriptor;
  const uint32_t variables = source->counts[format->variable_count_index];
  struct gcn_image *image = gcn_new (sizeof *image + source->kernel_count * sizeof *image->kernels);
  struct gcn_address_range *ranges = gcn_new (((size_t)source->kernel_count + variables + 1) * sizeof *ranges);
  image->descriptor = source;

  int count = 0;
  if (!gcn_executable_load (&image->executable, device, source->code->elf, source->code->size, err)
      || !list_kernels (image, ranges, &count, err) || !list_variables (image, variables, ranges, &count, err)
      || !run_once (&image->constructors, err))
    {
      free (ranges);
      destroy_image (image);
      return -1;
    }
  list_settings (image, format, ranges, &count);
  LIST_INSERT_HEAD (&device->images, image, link);
  GCN_DEBUG ("device %d: loaded an image of %zu bytes with %u kernels and %u variables", device->number,
             source->code->size, source->kernel_count, variables);
  *table = ranges;
  return count;
}

bool
gcn_image_unload (struct gcn_device *device, const void *descriptor, struct gcn_error *err)
{
  struct gcn_image *image;
  LIST_FOREACH (image, &device->images, link)
  if (image->descriptor == descriptor)
    {
      const bool finished = run_once (&image->destructors, err);
      LIST_REMOVE (image, link);
      destroy_image (image);
      return finished;
    }
  return gcn_fail (err, "cannot unload an image that device %d does not hold", device->number);
}

bool
gcn_images_finish (struct gcn_device *device, struct gcn_error *err)
{
  struct gcn_image *image;
  LIST_FOREACH (image, &device->images, link)
  if (!run_once (&image->destructors, err))
    return false;
  return true;
}
