#include "device/machine/gpu.h"

#include "common/settings.h"
#include "device/machine/block.h"
#include "device/machine/interrupt.h"
#include "device/machine/unified.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct gpu gpus[GPU_MAX];
unsigned gpu_count;
bool gpus_left_in_parent;

uint64_t
host_memory_size (void)
{
  return (uint64_t)sysconf (_SC_PHYS_PAGES) * (uint64_t)sysconf (_SC_PAGESIZE);
}

static bool
xnack_setting (bool unset)
{
  const char *text = secure_getenv ("HSA_XNACK");
  return text && *text ? strcmp (text, "1") == 0 : unset;
}

/* For a generic target, pose as its first member.  */
static void
set_arch (struct gpu *gpu, const struct gcn_arch *arch)
{
  gpu->arch = arch;
  for (size_t i = 0; i < gcn_arch_count && gcn_arch_is_generic (gpu->arch); i++)
    if (gcn_arch_runs (&gcn_archs[i], arch))
      gpu->arch = &gcn_archs[i];
  if (gpu->arch->modes & GCN_MODE_XNACK)
    gpu->xnack = xnack_setting (false) ? GCN_FEATURE_ON : GCN_FEATURE_OFF;
  if (gpu->arch->modes & GCN_MODE_SRAMECC)
    gpu->sramecc = GCN_FEATURE_ON;
}

static bool
set_apu (struct gpu *gpu, const char *text)
{
  if (strcmp (text, "apu") != 0 || gpu->xnack == GCN_FEATURE_UNSUPPORTED)
    return false;
  gpu->is_apu = true;
  gpu->xnack = xnack_setting (true) ? GCN_FEATURE_ON : GCN_FEATURE_OFF;
  return true;
}

static bool
set_feature (enum gcn_feature *feature, const char *name, const char *text)
{
  const size_t length = strlen (name);
  if (*feature == GCN_FEATURE_UNSUPPORTED || strncmp (text, name, length) != 0
      || (strcmp (text + length, "+") != 0 && strcmp (text + length, "-") != 0))
    return false;
  *feature = text[length] == '+' ? GCN_FEATURE_ON : GCN_FEATURE_OFF;
  return true;
}

/* TARGET is spelled as in LLVM: "gfx906:sramecc-:xnack+".  The mode "apu" is ours.  */
static bool
parse_target (char *target, struct gpu *gpu, struct gcn_error *err)
{
  const struct gcn_arch *arch = gcn_arch_parse ("SOFTGCN_ARCH", strsep (&target, ":"), err);
  if (!arch)
    return false;
  set_arch (gpu, arch);
  for (const char *text; (text = strsep (&target, ":"));)
    if (!set_feature (&gpu->xnack, "xnack", text) && !set_feature (&gpu->sramecc, "sramecc", text)
        && !set_apu (gpu, text))
      return gcn_fail (err, "SOFTGCN_ARCH asks for \"%s\", which is not a mode of %s", text, gpu->arch->name);
  return true;
}

/* Fill in the first *COUNT GPUs.  */
static bool
read_archs (uint64_t *count, struct gcn_error *err)
{
  const char *setting = secure_getenv ("SOFTGCN_ARCH");
  char list[1024], *rest;
  snprintf (list, sizeof list, "%s", setting ? setting : "");
  *count = 0;
  for (char *target = strtok_r (list, ", \t\r", &rest); target; target = strtok_r (NULL, ", \t\r", &rest))
    {
      if (*count == GPU_MAX)
        return gcn_fail (err, "SOFTGCN_ARCH lists more than %d devices", GPU_MAX);
      if (!parse_target (target, &gpus[(*count)++], err))
        return false;
    }
  if (*count == 0)
    {
      const struct gcn_arch *arch = gcn_process_arch ();
      set_arch (&gpus[(*count)++], arch ? arch : gcn_arch_by_name ("gfx906"));
    }
  return true;
}

static bool
create_gpus (struct gcn_error *err)
{
  uint64_t arch_count, memory_size = host_memory_size () / 2 & -(UINT64_C (1) << 20);
  if (!read_archs (&arch_count, err))
    return false;
  uint64_t count = arch_count;
  if (!gcn_setting_number ("SOFTGCN_DEVICES", 0, GPU_MAX, &count, err)
      || !gcn_setting_number ("SOFTGCN_MEMORY", UINT64_C (1) << 20, UINT64_C (1) << 40, &memory_size, err))
    return false;

  while (gpu_count < count)
    {
      const unsigned index = gpu_count++;
      const struct gpu *model = &gpus[index % arch_count];
      struct gpu *gpu = &gpus[index];
      *gpu = (struct gpu){ .index = index,
                           .unique_id = UINT64_C (0x50f76c9000000000) + index,
                           .arch = model->arch,
                           .xnack = model->xnack,
                           .sramecc = model->sramecc,
                           .is_apu = model->is_apu,
                           .memory_size = memory_size,
                           .space = space_create () };
      if (!gpu->space)
        return gcn_fail (err, "out of memory");
      if (gpu_is_unified (gpu))
        space_set_fallback (gpu->space, unified_find);
      gpu->processor = processor_create (gpu->arch, gpu->space, err);
      if (!gpu->processor)
        return false;
      /* Plugins size their launches by this, and every wave costs host time.  */
      gpu->compute_units = processor_threads (gpu->processor);
    }
  return true;
}

static void
note_fork (void)
{
  gpus_left_in_parent |= gpu_count > 0;
}

static void
watch_forks (void)
{
  pthread_atfork (NULL, NULL, note_fork);
}

bool
gpus_start (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once (&once, watch_forks);
  struct gcn_error err;
  if (create_gpus (&err))
    return true;
  fprintf (stderr, "softgcn: %s\n", err.message);
  gpus_stop ();
  return false;
}

void
gpus_stop (void)
{
  interrupt_stop ();
  block_free_all ();
  unified_stop ();
  for (unsigned i = 0; i < gpu_count; i++)
    {
      if (gpus[i].processor)
        processor_destroy (gpus[i].processor);
      space_destroy (gpus[i].space);
    }
  memset (gpus, 0, sizeof gpus);
  gpu_count = 0;
}
