#include "plugin/image.h"

#include "plugin/device.h"
#include "plugin/launch.h"
#include "plugin/libgomp.h"
#include "plugin/report.h"

#include <dlfcn.h>
#include <link.h>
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

#define ABSENT (-1)

struct image_version
{
  unsigned word;
  int variable_count_index, indirect_count_index;
  const char *settings_symbol; /* It starts with the device's number.  */
  unsigned settings_size;
  uint32_t fixed_arena_size; /* 0 if the kernel takes it from its arguments.  */
  bool low_latency_pool;
};

/* GCC 12; 13; 14 to 16.  */
/* clang-format off */
static const struct image_version image_versions[] = {
  { GOMP_VERSION_PACK (1, 2), 0, ABSENT, "__gomp_device_num",      4,  64 << 10, false },
  { GOMP_VERSION_PACK (2, 3), 0, ABSENT, "__gomp_additional_icvs", 16, 0,        false },
  { GOMP_VERSION_PACK (3, 3), 1, 0,      "__gomp_additional_icvs", 16, 0,        true },
};
/* clang-format on */

struct gcn_image
{
  const struct descriptor *descriptor;
  const struct image_version *version;
  struct gcn_executable executable;
  const struct gcn_kernel *constructors, *destructors;
  void *shown_settings; /* Its block, if libgomp was told of it.  */
  void *indirect_map;
  LIST_ENTRY (gcn_image) link;
  struct gcn_kernel kernels[];
};

static const struct image_version *
find_version (unsigned word, struct gcn_error *err)
{
  for (size_t i = 0; i < sizeof image_versions / sizeof *image_versions; i++)
    if (image_versions[i].word == word)
      return &image_versions[i];
  gcn_fail (
      err, "the program holds a device image of version %u.%u, which this plugin cannot run; rebuild with GCC 12 to 16",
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
      /* The stub of a reverse offload has a record, but is no kernel.  */
      if (!gcn_executable_kernel (&image->executable, record->name, kernel, err) && !strstr (record->name, ".nohost"))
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

static bool
read_table (const struct gcn_image *image, const char *name, void *table, size_t size, struct gcn_error *err)
{
  const void *source = size > 0 ? gcn_executable_variable (&image->executable, name) : NULL;
  if (size > 0 && !source)
    return gcn_fail (err, "the device image lacks its table %s; rebuild the program", name);
  return gcn_copy_now (image->executable.device, GCN_FROM_DEVICE, table, source, size, err);
}

static uint32_t
count_at (const struct gcn_image *image, int index)
{
  return index == ABSENT ? 0 : image->descriptor->counts[index];
}

/* The image's own table has an address and a size for each variable.  */
static bool
list_variables (const struct gcn_image *image, struct gcn_address_range *table, int *count, struct gcn_error *err)
{
  const uint32_t variables = count_at (image, image->version->variable_count_index);
  if (!read_table (image, ".offload_var_table", table + *count, variables * sizeof *table, err))
    return false;
  for (uint32_t i = 0; i < variables; i++, ++*count)
    table[*count].end += table[*count].start;
  return true;
}

static bool
is_in_main_program (const void *address)
{
  Dl_info info;
  const struct link_map *object;
  return dladdr1 (address, &info, (void **)&object, RTLD_DL_LINKMAP) && object->l_name[0] == '\0';
}

/* From 13 on, libgomp keeps one record of the block for each device, and it dangles if that image is unloaded.  So it
   hears only of the program's own, and a library gets a copy of that, or failing that just the device's number.  The
   linker drops the block if nothing reads it.  */
static bool
list_settings (struct gcn_image *image, struct gcn_address_range *table, int *count, struct gcn_error *err)
{
  struct gcn_device *device = image->executable.device;
  const unsigned size = image->version->settings_size;
  char *block = gcn_executable_variable (&image->executable, image->version->settings_symbol);
  if (!block)
    return true;
  if (size == gcn_libgomp.generation->settings_size
      && (size == sizeof (int32_t) || is_in_main_program (image->descriptor)))
    {
      image->shown_settings = block;
      table[(*count)++] = (struct gcn_address_range){ (uintptr_t)block, (uintptr_t)block + size };
      return true;
    }
  const struct gcn_image *other;
  LIST_FOREACH (other, &device->images, link)
  if (other->shown_settings)
    return gcn_copy_now (device, GCN_ON_DEVICE, block, other->shown_settings, size, err);
  const int32_t number = gcn_libgomp.first_device + device->number;
  return gcn_copy_now (device, GCN_TO_DEVICE, block, &number, sizeof number, err);
}

/* GCC 12 has no reverse offload, and so no such table.  */
static bool
list_reverse_targets (struct gcn_image *image, int kernels, uint64_t **table, struct gcn_error *err)
{
  static const char name[] = ".offload_func_table";
  *table = NULL;
  if (kernels == 0 || !gcn_executable_variable (&image->executable, name))
    return true;
  image->executable.calls_host = true;
  *table = gcn_new ((size_t)kernels * sizeof **table);
  return read_table (image, name, *table, (size_t)kernels * sizeof **table, err);
}

/* Device code looks a host function pointer up in a list of pairs that ends with 0.  */
static bool
map_indirect_functions (struct gcn_image *image, const uint64_t *host_addresses, struct gcn_error *err)
{
  struct gcn_device *device = image->executable.device;
  const size_t count = count_at (image, image->version->indirect_count_index);
  void *variable = gcn_executable_variable (&image->executable, "__gomp_indirect_addr_map");
  if (count == 0 || !host_addresses || !variable)
    return true;
  const size_t size = (2 * count + 1) * sizeof (uint64_t);
  uint64_t *pairs = gcn_new (size), *device_addresses = gcn_new (count * sizeof (uint64_t));
  bool mapped = read_table (image, ".offload_ind_func_table", device_addresses, count * sizeof (uint64_t), err);
  for (size_t i = 0; i < count; i++)
    {
      pairs[2 * i] = host_addresses[i];
      pairs[2 * i + 1] = device_addresses[i];
    }
  mapped = mapped && (image->indirect_map = gcn_memory_alloc (device, size, "indirect functions", err))
           && gcn_copy_now (device, GCN_TO_DEVICE, image->indirect_map, pairs, size, err)
           && gcn_copy_now (device, GCN_TO_DEVICE, variable, (const void *)&image->indirect_map, sizeof (void *), err);
  free (device_addresses);
  free (pairs);
  return mapped;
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
  if (image->indirect_map)
    gcn_memory_free (&image->executable.device->memory, image->indirect_map, NULL);
  gcn_executable_unload (&image->executable);
  free (image);
}

static bool
load (struct gcn_image *image, struct gcn_device *device, const struct gcn_image_request *request, int *count,
      struct gcn_error *err)
{
  struct gcn_executable *executable = &image->executable;
  if (!gcn_executable_load (executable, device, image->descriptor->code->elf, image->descriptor->code->size, err))
    return false;
  const uint32_t fixed = image->version->fixed_arena_size;
  executable->arena_size = fixed ? fixed : (uint32_t)roundup (gcn_options.arena_size, 64);
  executable->low_latency_pool = image->version->low_latency_pool;
  return list_kernels (image, *request->ranges, count, err)
         && (!request->reverse_table || list_reverse_targets (image, *count, request->reverse_table, err))
         && list_variables (image, *request->ranges, count, err) && list_settings (image, *request->ranges, count, err)
         && map_indirect_functions (image, request->indirect_functions, err) && run_once (&image->constructors, err);
}

int
gcn_image_load (struct gcn_device *device, const struct gcn_image_request *request, struct gcn_error *err)
{
  const struct image_version *version = find_version (request->version, err);
  if (!version)
    return -1;
  const struct descriptor *descriptor = request->descriptor;
  struct gcn_image *image = gcn_new (sizeof *image + descriptor->kernel_count * sizeof *image->kernels);
  image->descriptor = descriptor;
  image->version = version;
  const size_t variables = count_at (image, version->variable_count_index);
  *request->ranges = gcn_new ((descriptor->kernel_count + variables + 1) * sizeof **request->ranges);

  int count = 0;
  if (!load (image, device, request, &count, err))
    {
      destroy_image (image);
      return -1;
    }
  LIST_INSERT_HEAD (&device->images, image, link);
  GCN_DEBUG ("device %d: loaded an image of %zu bytes with %u kernels and %zu variables", device->number,
             descriptor->code->size, descriptor->kernel_count, variables);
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
