#include "plugin/fit.h"

#include "plugin/device.h"
#include "plugin/report.h"

#include <elf.h>
#include <string.h>

#define PROCESSOR_BITS 0xffU
#define GENERIC_VERSION_BITS 0xff000000U
#define CODE_OBJECT_V4 2

static bool
is_definite (enum gcn_feature feature)
{
  return feature == GCN_FEATURE_ON || feature == GCN_FEATURE_OFF;
}

static bool
note_image (const struct gcn_code_object *object, void *data)
{
  struct gcn_demand *demand = data;
  if (!demand->arch)
    demand->arch = object->arch;
  if (is_definite (object->xnack))
    demand->xnack = object->xnack;
  return !is_definite (demand->xnack);
}

struct gcn_demand
gcn_demand_of_process (void)
{
  struct gcn_demand demand = { NULL, GCN_FEATURE_ANY };
  gcn_images_in_process (note_image, &demand);
  return demand;
}

enum gcn_feature
gcn_isa_feature (const char *isa_name, const char *feature)
{
  const char *found = strstr (isa_name, feature);
  if (!found)
    return GCN_FEATURE_UNSUPPORTED;
  return found[strlen (feature)] == '+' ? GCN_FEATURE_ON : GCN_FEATURE_OFF;
}

static bool
check_mode (const char *name, const char *option, enum gcn_feature code, enum gcn_feature device, const char *other_way,
            struct gcn_error *err)
{
  const char *mode = device == GCN_FEATURE_ON ? "on" : "off";
  return !is_definite (code) || !is_definite (device) || code == device
         || gcn_fail (err,
                      "the program's code needs %s %s, but the device has it %s; rebuild with "
                      "-foffload-options=-m%s=%s%s",
                      name, code == GCN_FEATURE_ON ? "on" : "off", mode, option, mode, other_way);
}

/* The runtime would refuse a misfit too, but without saying why.  */
bool
gcn_fit_check (const struct gcn_device *device, const struct gcn_code_object *object, struct gcn_error *err)
{
  if (!object->arch)
    return gcn_fail (err, "the program holds code for an unknown processor; rebuild with -foffload-options=-march=%s",
                     device->arch->gcc_march);
  const char *setting = object->xnack == GCN_FEATURE_ON ? ", or set HSA_XNACK=1" : ", or set HSA_XNACK=0";
  return gcn_arch_check (device->arch, object->arch, err)
         && check_mode ("XNACK", "xnack", object->xnack, device->xnack, setting, err)
         && check_mode ("SRAM ECC", "sram-ecc", object->sramecc, device->sramecc, "", err);
}

/* Generic targets need version 6 of the format, which older runtimes refuse.  It adds nothing else that GCC uses.  */
void *
gcn_fit_retag (const struct gcn_device *device, const struct gcn_code_object *object)
{
  if (object->arch == device->arch)
    return NULL;
  Elf64_Ehdr *header = memcpy (gcn_new (object->size), object->elf, object->size);
  header->e_flags = (header->e_flags & ~(PROCESSOR_BITS | GENERIC_VERSION_BITS)) | device->arch->elf_machine;
  if (gcn_arch_is_generic (object->arch))
    header->e_ident[EI_ABIVERSION] = CODE_OBJECT_V4;
  GCN_DEBUG ("device %d: running %s code as %s", device->number, object->arch->name, device->arch->name);
  return header;
}
