#include "device/hsa/loader.h"

#include <gelf.h>
#include <stdlib.h>

enum
{
  OLDEST_VERSION = 3,
  GENERIC_VERSION = 6, /* The first that can name a generic target.  */
  NEWEST_VERSION = 6,
  DESCRIPTOR_SIZE = 64,
  RELOCATION_NONE = 0,
  RELOCATION_ABS32_LO = 1,
  RELOCATION_ABS32_HI = 2,
  RELOCATION_ABS64 = 3,
  RELOCATION_RELATIVE64 = 13
};

struct loading
{
  struct module *module;
  Elf *elf;
  uint8_t *memory; /* As the host sees it.  */
  symbol_resolver *resolve;
  void *data;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD (, module) modules;

static bool
fits (uint64_t offset, uint64_t size, uint64_t limit)
{
  return size <= limit && offset <= limit - size;
}

static hsa_status_t
place_segments (struct loading *loading)
{
  struct module *module = loading->module;
  GElf_Phdr segment;
  for (int i = 0; gelf_getphdr (loading->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD)
      {
        if (segment.p_filesz > segment.p_memsz || !fits (segment.p_offset, segment.p_filesz, module->code.size)
            || !fits (segment.p_vaddr, segment.p_memsz, UINT64_MAX))
          return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
        if (segment.p_vaddr + segment.p_memsz > module->loaded_size)
          module->loaded_size = segment.p_vaddr + segment.p_memsz;
      }
  if (!module->loaded_size)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;

  struct block block;
  module->code.base = block_allocate_mapped (module->gpu, module->loaded_size, 0, gpu_bit (module->gpu));
  if (!block_find (module->code.base, &block))
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  loading->memory = block.host;
  for (int i = 0; gelf_getphdr (loading->elf, i, &segment); i++)
    if (segment.p_type == PT_LOAD)
      memcpy (block.host + segment.p_vaddr, (const uint8_t *)module->code.elf + segment.p_offset, segment.p_filesz);
  return HSA_STATUS_SUCCESS;
}

/* The address of entry INDEX of the symbol table in section TABLE, or 0.  */
static uint64_t
symbol_address (const struct loading *loading, size_t table, size_t index)
{
  Elf_Scn *section = elf_getscn (loading->elf, table);
  GElf_Shdr header;
  GElf_Sym symbol;
  if (!gelf_getshdr (section, &header) || !gelf_getsym (elf_getdata (section, NULL), (int)index, &symbol))
    return 0;
  if (symbol.st_shndx != SHN_UNDEF)
    return loading->module->code.base + symbol.st_value;
  const char *name = elf_strptr (loading->elf, header.sh_link, symbol.st_name);
  return name ? loading->resolve (name, loading->data) : 0;
}

static hsa_status_t
relocate (const struct loading *loading, Elf_Scn *section, const GElf_Shdr *header)
{
  Elf_Data *entries = elf_getdata (section, NULL);
  GElf_Rela entry;
  for (int i = 0; gelf_getrela (entries, i, &entry); i++)
    {
      const uint64_t type = GELF_R_TYPE (entry.r_info);
      const size_t size = type == RELOCATION_ABS32_LO || type == RELOCATION_ABS32_HI ? 4 : 8;
      if (type == RELOCATION_NONE)
        continue;
      if ((type > RELOCATION_ABS64 && type != RELOCATION_RELATIVE64)
          || !fits (entry.r_offset, size, loading->module->loaded_size))
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
      const uint64_t base = type == RELOCATION_RELATIVE64
                                ? loading->module->code.base
                                : symbol_address (loading, header->sh_link, GELF_R_SYM (entry.r_info));
      if (!base)
        return HSA_STATUS_ERROR_VARIABLE_UNDEFINED;
      const uint64_t value = (base + (uint64_t)entry.r_addend) >> (type == RELOCATION_ABS32_HI ? 32 : 0);
      memcpy (loading->memory + entry.r_offset, &value, size);
    }
  return HSA_STATUS_SUCCESS;
}

static int
compare_names (const void *left, const void *right)
{
  return strcmp (((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

static hsa_status_t
read_symbols (const struct loading *loading, Elf_Scn *section, const GElf_Shdr *header)
{
  struct module *module = loading->module;
  Elf_Data *entries = elf_getdata (section, NULL);
  if (!entries || module->symbols)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  module->symbols = calloc (entries->d_size / sizeof (Elf64_Sym) + 1, sizeof *module->symbols);
  if (!module->symbols)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  GElf_Sym entry;
  for (int i = 0; gelf_getsym (entries, i, &entry); i++)
    {
      if (GELF_ST_TYPE (entry.st_info) != STT_OBJECT || entry.st_shndx == SHN_UNDEF)
        continue;
      /* libelf leaves strings where they are, in our copy of the file.  */
      const char *name = elf_strptr (loading->elf, header->sh_link, entry.st_name);
      const char *suffix = name ? strrchr (name, '.') : NULL;
      const bool is_kernel = suffix && strcmp (suffix, ".kd") == 0;
      /* An empty table may lie beyond the last segment.  */
      const uint64_t size = is_kernel ? DESCRIPTOR_SIZE : entry.st_size;
      if (!fits ((uintptr_t)name - (uintptr_t)module->code.elf, 1, module->code.size)
          || (size && !fits (entry.st_value, size, module->loaded_size)))
        return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
      module->symbols[module->symbol_count++]
          = (struct symbol){ name, module->gpu, module->code.base + entry.st_value, entry.st_size,
                             is_kernel ? loading->memory + entry.st_value : NULL };
    }
  qsort (module->symbols, module->symbol_count, sizeof *module->symbols, compare_names);
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t
load (struct loading *loading)
{
  GElf_Ehdr file;
  if (!gelf_getehdr (loading->elf, &file) || file.e_type != ET_DYN)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  hsa_status_t status = place_segments (loading);
  for (Elf_Scn *section = NULL; status == HSA_STATUS_SUCCESS && (section = elf_nextscn (loading->elf, section));)
    {
      GElf_Shdr header;
      if (!gelf_getshdr (section, &header))
        status = HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
      else if (header.sh_type == SHT_RELA && header.sh_flags & SHF_ALLOC)
        status = relocate (loading, section, &header);
      else if (header.sh_type == SHT_DYNSYM)
        status = read_symbols (loading, section, &header);
    }
  return status == HSA_STATUS_SUCCESS && !loading->module->symbols ? HSA_STATUS_ERROR_INVALID_CODE_OBJECT : status;
}

/* As in ROCr, code for a related processor is refused, however well it would run.  */
static bool
arch_agrees (const struct gcn_code_object *object, const struct gpu *gpu)
{
  return object->arch == gpu->arch
         || (object->arch && object->version >= GENERIC_VERSION && gcn_arch_is_generic (object->arch)
             && gcn_arch_runs (gpu->arch, object->arch));
}

static bool
modes_agree (enum gcn_feature code, enum gcn_feature gpu)
{
  return code <= GCN_FEATURE_ANY || gpu == GCN_FEATURE_UNSUPPORTED || code == gpu;
}

hsa_status_t
module_load (struct gpu *gpu, const void *elf, size_t size, symbol_resolver *resolve, void *data,
             struct module **loaded)
{
  struct gcn_code_object object;
  if (!gcn_code_object_parse (elf, size, &object) || object.version < OLDEST_VERSION || object.version > NEWEST_VERSION)
    return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
  if (!arch_agrees (&object, gpu) || !modes_agree (object.xnack, gpu->xnack)
      || !modes_agree (object.sramecc, gpu->sramecc))
    return HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS;

  struct module *module = malloc (sizeof *module + size);
  if (!module)
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  *module = (struct module){ .gpu = gpu, .code.elf = memcpy (module + 1, elf, size), .code.size = size };
  elf_version (EV_CURRENT);
  struct loading loading = { module, elf_memory ((char *)(module + 1), size), NULL, resolve, data };
  const hsa_status_t status = load (&loading);
  elf_end (loading.elf);

  pthread_mutex_lock (&lock);
  LIST_INSERT_HEAD (&modules, module, link);
  pthread_mutex_unlock (&lock);
  if (status != HSA_STATUS_SUCCESS)
    {
      module_unload (module);
      return status;
    }
  processor_code_changed (gpu->processor);
  *loaded = module;
  return status;
}

void
module_unload (struct module *module)
{
  pthread_mutex_lock (&lock);
  LIST_REMOVE (module, link);
  pthread_mutex_unlock (&lock);
  block_free (module->code.base);
  processor_code_changed (module->gpu->processor);
  free (module->symbols);
  free (module);
}

struct symbol *
module_symbol (const struct module *module, const char *name)
{
  return bsearch (&(struct symbol){ .name = name }, module->symbols, module->symbol_count, sizeof *module->symbols,
                  compare_names);
}

bool
door_find_code (uint64_t address, struct loaded_code *code)
{
  pthread_mutex_lock (&lock);
  const struct module *module = LIST_FIRST (&modules);
  while (module && address - module->code.base >= module->loaded_size)
    module = LIST_NEXT (module, link);
  if (module)
    *code = module->code;
  pthread_mutex_unlock (&lock);
  return module != NULL;
}
