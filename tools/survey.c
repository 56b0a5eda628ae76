#include "tools/survey.h"
#include "common/json-text.h"

#include "common/libgomp-file.h"
#include "tools/devices.h"
#include "tools/layout.h"
#include "tools/program.h"
#include "tools/support.h"
#include "tools/toolchain.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

struct image_survey
{
  json_t *images;
  const struct gcn_arch *arch; /* What a device must run.  */
  bool usable;
  struct gcn_error problem;
};

static json_t *
problem_unless (bool fine, const struct gcn_error *error)
{
  return gcn_json_text (fine ? NULL : error->message);
}

static json_t *
survey_devices (const struct device_list *list)
{
  json_t *devices = json_array ();
  for (const struct device *device = list->devices; device < list->devices + list->count; device++)
    json_array_append_new (devices, json_pack ("{so so so sb sI sI sI sI}", "name", gcn_json_text (device->product),
                                               "arch", gcn_json_text (device->processor), "uuid",
                                               gcn_json_text (device->uuid), "supported", device->arch != NULL,
                                               "compute_units", (json_int_t)device->compute_units, "wavefront_size",
                                               (json_int_t)device->wavefront_size, "clock_mhz",
                                               (json_int_t)device->clock_mhz, "memory", (json_int_t)device->memory));
  return json_pack ("{so so so}", "runtime", gcn_json_text (list->count ? list->library.path : NULL), "devices",
                    devices, "problem", problem_unless (list->count, &list->cause));
}

static json_t *
survey_compiler (void)
{
  const struct toolchain *toolchain = toolchain_find ();
  json_t *archs = json_array ();
  for (size_t i = 0; i < gcn_arch_count; i++)
    if (toolchain_supports (toolchain, &gcn_archs[i]))
      json_array_append_new (archs, json_string (gcn_archs[i].name));
  return json_pack ("{so so so so}", "command", gcn_json_text (toolchain->compiler), "version",
                    gcn_json_text (toolchain->version), "archs", archs, "problem",
                    problem_unless (toolchain->libraries, &toolchain->problem));
}

static json_t *
survey_libgomp (const char *program, bool *usable, struct gcn_error *error)
{
  char *path = toolchain_libgomp (program);
  if (!path)
    path = toolchain_libgomp (NULL);
  *usable = path ? gcn_libgomp_check (path, error)
                 : gcn_fail (error, "libgomp.so.1 is not installed; install it (Debian and Ubuntu: libgomp1)");
  json_t *result = json_pack ("{so so}", "file", gcn_json_text (path), "problem", problem_unless (*usable, error));
  free (path);
  return result;
}

static json_t *
survey_plugin (bool *usable, struct gcn_error *error)
{
  char *path = layout_library (GCN_PLUGIN_LIBRARY);
  *usable
      = path || gcn_fail (error, GCN_PLUGIN_LIBRARY " is not in %s; build and install it", layout_private_directory ());
  json_t *result = json_pack ("{so so}", "file", gcn_json_text (path), "problem", problem_unless (*usable, error));
  free (path);
  return result;
}

static bool
note_kernel (const char *name, size_t length, void *data)
{
  char *kernel = text_of ("%.*s", (int)length, name);
  if (strcmp (kernel, "_init_array") != 0 && strcmp (kernel, "_fini_array") != 0)
    json_array_append_new (data, gcn_json_text (kernel));
  free (kernel);
  return true;
}

static bool
note_image (const struct gcn_code_object *object, void *data)
{
  static const char *const features[] = { "unsupported", "any", "off", "on" };
  struct image_survey *found = data;
  /* Keep the choosier of two processors.  */
  if (!found->arch || (object->arch && gcn_arch_runs (object->arch, found->arch)))
    found->arch = object->arch;
  if (!object->arch)
    found->usable = gcn_fail (&found->problem,
                              "%s holds code for an unknown processor (ELF flags %#x); rebuild it with "
                              "the flags from gcn-info --cflags",
                              object->file, object->elf_flags);
  else if (!gcn_arch_runs (found->arch, object->arch))
    found->usable = gcn_fail (&found->problem, "it mixes %s code with %s code from %s; build all parts with one -march",
                              found->arch->name, object->arch->name, object->file);
  json_t *kernels = json_array ();
  gcn_code_object_kernels (object, note_kernel, kernels);
  json_array_append_new (found->images,
                         json_pack ("{so ss? si ss ss sI so}", "file", gcn_json_text (object->file), "arch",
                                    object->arch ? object->arch->name : NULL, "code_object_version", object->version,
                                    "xnack", features[object->xnack], "sramecc", features[object->sramecc], "size",
                                    (json_int_t)object->size, "kernels", kernels));
  return true;
}

static bool
stop_at_once (const char *name, const char *file, void *data)
{
  (void)name, (void)file, (void)data;
  return false;
}

/* The choice that gcn-run would make.  */
static const char *
choose (const struct gcn_arch *arch, const struct device_list *gpus, struct gcn_error *problem)
{
  if (devices_find (gpus, arch, problem))
    return "gpu";
  devices_pose_for (arch);
  struct gcn_error soft_problem;
  if (devices_find (devices_list (GCN_DEVICE_SOFT), arch, &soft_problem))
    return "software";
  if (!gpus->count)
    *problem = soft_problem;
  return NULL;
}

/* OBSTACLE, if not NULL, keeps any program from offloading.  */
static json_t *
survey_program (const char *path, const struct device_list *gpus, const struct gcn_error *obstacle)
{
  struct image_survey found = { .images = json_array (), .usable = true };
  if (!program_images (path, note_image, &found, &found.problem))
    errx (EXIT_USAGE, "%s", found.problem.message);
  const char *device = NULL;
  if (!program_libraries (path, stop_at_once, NULL, &found.problem))
    found.usable = false;
  else if (json_array_size (found.images) == 0)
    gcn_fail (&found.problem,
              "neither it nor its libraries hold GCN code, so it offloads only if it opens some with "
              "dlopen; compile and link with -fopenmp or -fopenacc and the flags from gcn-info --cflags");
  else if (found.usable && obstacle)
    found.problem = *obstacle;
  else if (found.usable)
    device = choose (found.arch, gpus, &found.problem);
  return json_pack ("{so so ss? so}", "file", gcn_json_text (path), "images", found.images, "runs_on", device,
                    "problem", problem_unless (device && strcmp (device, "gpu") == 0, &found.problem));
}

json_t *
survey (const char *program)
{
  const struct device_list *gpus = devices_list (GCN_DEVICE_GPU);
  json_t *result = json_pack ("{so so so}", "gpu", survey_devices (gpus), "software",
                              survey_devices (devices_list (GCN_DEVICE_SOFT)), "compiler", survey_compiler ());
  bool have_libgomp, have_plugin;
  struct gcn_error libgomp_problem, plugin_problem;
  json_object_set_new (result, "libgomp", survey_libgomp (program, &have_libgomp, &libgomp_problem));
  json_object_set_new (result, "plugin", survey_plugin (&have_plugin, &plugin_problem));
  if (!program)
    return result;
  have_libgomp |= program_is_standalone (program);
  const struct gcn_error *obstacle = !have_plugin ? &plugin_problem : !have_libgomp ? &libgomp_problem : NULL;
  json_object_set_new (result, "program", survey_program (program, gpus, obstacle));
  return result;
}
