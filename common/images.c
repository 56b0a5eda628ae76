#include "common/images.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum
{
  /* GCC embeds an image as a large array, which every 64-bit ABI aligns at least this well.  */
  IMAGE_ALIGNMENT = 8
};

/* Objects that do not import this may hold code for other runtimes, such as HIP, but none for libgomp.  */
static const char registration[] = "GOMP_offload_register";

struct search
{
  gcn_code_object_visitor *visit;
  void *data;
  const char *file;
};

static bool
within (uint64_t offset, uint64_t length, size_t size)
{
  return offset <= size && length <= size - offset;
}

/* Copy out entry INDEX of the table at OFFSET, as a file need not align its tables.  */
static bool
read_entry (const unsigned char *elf, size_t size, uint64_t offset, uint64_t index, void *entry, size_t entry_size)
{
  if (!within (offset, (index + 1) * entry_size, size))
    return false;
  memcpy (entry, elf + offset + index * entry_size, entry_size);
  return true;
}

static bool
read_header (const unsigned char *elf, size_t size, Elf64_Ehdr *header)
{
  return read_entry (elf, size, 0, 0, header, sizeof *header) && memcmp (header->e_ident, ELFMAG, SELFMAG) == 0
         && header->e_ident[EI_CLASS] == ELFCLASS64 && header->e_ident[EI_DATA] == ELFDATA2LSB;
}

/* Grow *END to cover a part of the object.  */
static bool
cover (uint64_t offset, uint64_t length, size_t available, size_t *end)
{
  if (!within (offset, length, available))
    return false;
  if (offset + length > *end)
    *end = offset + length;
  return true;
}

/* An ELF file does not record its size: it ends with its last table, section or segment.  */
static bool
measure (const unsigned char *elf, size_t available, const Elf64_Ehdr *header, size_t *size)
{
  *size = sizeof *header;
  bool whole = cover (header->e_phoff, header->e_phnum * sizeof (Elf64_Phdr), available, size)
               && cover (header->e_shoff, header->e_shnum * sizeof (Elf64_Shdr), available, size);
  Elf64_Phdr segment;
  for (unsigned i = 0; whole && i < header->e_phnum; i++)
    whole = read_entry (elf, available, header->e_phoff, i, &segment, sizeof segment)
            && cover (segment.p_offset, segment.p_filesz, available, size);
  Elf64_Shdr section;
  for (unsigned i = 0; whole && i < header->e_shnum; i++)
    whole = read_entry (elf, available, header->e_shoff, i, &section, sizeof section)
            && (section.sh_type == SHT_NOBITS || cover (section.sh_offset, section.sh_size, available, size));
  return whole;
}

/* Version 3 has one bit for each feature, and later versions two.  */
static enum gcn_feature
feature (const struct gcn_code_object *object, unsigned position)
{
  if (object->version <= 3)
    return (object->elf_flags >> (8 + position)) & 1 ? GCN_FEATURE_ON : GCN_FEATURE_OFF;
  return (enum gcn_feature) ((object->elf_flags >> (8 + 2 * position)) & 3);
}

bool
gcn_code_object_parse (const void *bytes, size_t available, struct gcn_code_object *object)
{
  Elf64_Ehdr header;
  size_t size;
  if (!read_header (bytes, available, &header) || header.e_machine != EM_AMDGPU || header.e_type != ET_DYN
      || !measure (bytes, available, &header, &size))
    return false;
  *object = (struct gcn_code_object){ .elf = bytes,
                                      .size = size,
                                      .arch = gcn_arch_by_elf_flags (header.e_flags),
                                      .elf_flags = header.e_flags,
                                      .version = header.e_ident[EI_ABIVERSION] + 2U,
                                      .file = "" };
  object->xnack = feature (object, 0);
  object->sramecc = feature (object, 1);
  return true;
}

/* Find the symbol table of TYPE, and its names.  */
static bool
find_symbols (const unsigned char *elf, size_t size, uint32_t type, Elf64_Shdr *symbols, Elf64_Shdr *names)
{
  Elf64_Ehdr header;
  if (!read_header (elf, size, &header))
    return false;
  for (unsigned i = 0; i < header.e_shnum && read_entry (elf, size, header.e_shoff, i, symbols, sizeof *symbols); i++)
    if (symbols->sh_type == type)
      return read_entry (elf, size, header.e_shoff, symbols->sh_link, names, sizeof *names)
             && within (symbols->sh_offset, symbols->sh_size, size) && within (names->sh_offset, names->sh_size, size);
  return false;
}

/* NULL unless SYMBOL is defined, and its name ends within NAMES.  */
static const char *
name_of (const unsigned char *elf, const Elf64_Shdr *names, const Elf64_Sym *symbol)
{
  if (symbol->st_name >= names->sh_size || symbol->st_shndx == SHN_UNDEF)
    return NULL;
  const char *name = (const char *)elf + names->sh_offset + symbol->st_name;
  return memchr (name, '\0', names->sh_size - symbol->st_name) ? name : NULL;
}

const unsigned char *
gcn_code_object_function (const unsigned char *elf, size_t size, const char *wanted, size_t *code_size)
{
  Elf64_Ehdr header;
  Elf64_Shdr symbols, names, text;
  if (!read_header (elf, size, &header) || !find_symbols (elf, size, SHT_SYMTAB, &symbols, &names))
    return NULL;
  Elf64_Sym symbol;
  for (size_t i = 0; read_entry (elf + symbols.sh_offset, symbols.sh_size, 0, i, &symbol, sizeof symbol); i++)
    {
      const char *name = name_of (elf, &names, &symbol);
      if (!name || strcmp (name, wanted) != 0
          || !read_entry (elf, size, header.e_shoff, symbol.st_shndx, &text, sizeof text))
        continue;
      const uint64_t offset = text.sh_offset + (symbol.st_value - text.sh_addr);
      *code_size = symbol.st_size;
      return within (offset, symbol.st_size, size) ? elf + offset : NULL;
    }
  return NULL;
}

void
gcn_code_object_kernels (const struct gcn_code_object *object, gcn_kernel_visitor *visit, void *data)
{
  static const char suffix[] = ".kd";
  const size_t suffix_length = sizeof suffix - 1;
  Elf64_Shdr symbols, names;
  if (!find_symbols (object->elf, object->size, SHT_DYNSYM, &symbols, &names))
    return;
  Elf64_Sym symbol;
  for (size_t i = 0; read_entry (object->elf + symbols.sh_offset, symbols.sh_size, 0, i, &symbol, sizeof symbol); i++)
    {
      const char *name = name_of (object->elf, &names, &symbol);
      const size_t length = name ? strlen (name) : 0;
      if (length > suffix_length && strcmp (name + length - suffix_length, suffix) == 0
          && !visit (name, length - suffix_length, data))
        return;
    }
}

/* The first aligned offset from FROM on that starts like an ELF file, or SIZE.  This reads all of a program's static
   data, whatever other threads do to it and whatever padding a sanitizer has put in it.  */
__attribute__ ((no_sanitize ("address", "thread"))) static size_t
find_magic (const unsigned char *bytes, size_t from, size_t size)
{
  from += -(uintptr_t)(bytes + from) % IMAGE_ALIGNMENT;
  for (; within (from, SELFMAG, size); from += IMAGE_ALIGNMENT)
    if (bytes[from] == ELFMAG0 && bytes[from + 1] == ELFMAG1 && bytes[from + 2] == ELFMAG2
        && bytes[from + 3] == ELFMAG3)
      return from;
  return size;
}

/* Search SEGMENT, whose contents are at BYTES.  False if the visitor has had enough.  */
static bool
search_segment (const struct search *search, const Elf64_Phdr *segment, const unsigned char *bytes)
{
  if (segment->p_type != PT_LOAD || (segment->p_flags & (PF_R | PF_X)) != PF_R)
    return true;
  const size_t size = segment->p_filesz;
  for (size_t at = 0; (at = find_magic (bytes, at, size)) < size;)
    {
      struct gcn_code_object object;
      if (!gcn_code_object_parse (bytes + at, size - at, &object))
        {
          at++;
          continue;
        }
      object.file = search->file;
      if (!search->visit (&object, search->data))
        return false;
      at += object.size;
    }
  return true;
}

static bool
loaded_object_registers (const struct dl_phdr_info *info)
{
  uintptr_t names = 0;
  size_t size = 0;
  for (unsigned i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
      for (const Elf64_Dyn *entry = (const Elf64_Dyn *)(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
           entry->d_tag != DT_NULL; entry++)
        {
          if (entry->d_tag == DT_STRTAB)
            names = entry->d_un.d_ptr;
          else if (entry->d_tag == DT_STRSZ)
            size = entry->d_un.d_val;
        }
  if (!names)
    return false;
  /* The loader cannot relocate a read-only dynamic section, such as the vDSO's.  */
  if (names < info->dlpi_addr)
    names += info->dlpi_addr;
  return memmem ((const void *)names, size, registration, sizeof registration - 1) != NULL;
}

static int
search_loaded_object (struct dl_phdr_info *info, size_t info_size, void *data)
{
  (void)info_size;
  struct search *search = data;
  search->file = info->dlpi_name;
  if (!loaded_object_registers (info))
    return 0;
  for (const Elf64_Phdr *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum; segment++)
    if (!search_segment (search, segment, (const unsigned char *)(info->dlpi_addr + segment->p_vaddr)))
      return 1;
  return 0;
}

void
gcn_images_in_process (gcn_code_object_visitor *visit, void *data)
{
  struct search search = { visit, data, "" };
  dl_iterate_phdr (search_loaded_object, &search);
}

bool
gcn_note_first_arch (const struct gcn_code_object *object, void *data)
{
  *(const struct gcn_arch **)data = object->arch;
  return !object->arch;
}

const struct gcn_arch *
gcn_process_arch (void)
{
  const struct gcn_arch *arch = NULL;
  gcn_images_in_process (gcn_note_first_arch, (void *)&arch);
  return arch;
}

static void
search_file (const struct search *search, const unsigned char *bytes, size_t size)
{
  struct gcn_code_object object;
  if (gcn_code_object_parse (bytes, size, &object))
    {
      object.file = search->file;
      search->visit (&object, search->data);
      return;
    }
  Elf64_Ehdr header;
  Elf64_Shdr symbols, names;
  if (!read_header (bytes, size, &header)
      || (find_symbols (bytes, size, SHT_DYNSYM, &symbols, &names)
          && !memmem (bytes + names.sh_offset, names.sh_size, registration, sizeof registration - 1)))
    return;
  Elf64_Phdr segment;
  for (unsigned i = 0; i < header.e_phnum && read_entry (bytes, size, header.e_phoff, i, &segment, sizeof segment); i++)
    if (within (segment.p_offset, segment.p_filesz, size)
        && !search_segment (search, &segment, bytes + segment.p_offset))
      return;
}

bool
gcn_images_in_file (const char *path, gcn_code_object_visitor *visit, void *data, struct gcn_error *err)
{
  const int fd = open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (fd < 0)
    return gcn_fail (err, "cannot open %s: %s", path, strerror (errno));
  struct stat status;
  bool ok = (fstat (fd, &status) == 0 && S_ISREG (status.st_mode)) || gcn_fail (err, "%s is not a regular file", path);
  if (ok && status.st_size > 0)
    {
      void *bytes = mmap (NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
      if (bytes == MAP_FAILED)
        ok = gcn_fail (err, "cannot read %s: %s", path, strerror (errno));
      else
        {
          search_file (&(struct search){ visit, data, path }, bytes, status.st_size);
          munmap (bytes, status.st_size);
        }
    }
  close (fd);
  return ok;
}
