/* Damage a real code object at random.  Inspection must stay inside the bytes that it is given, which end at a page
   that cannot be read, and must refuse every truncation.  */
#include "common/images.h"
#include "testsuite/lib/check.h"

#include <string.h>
#include <sys/mman.h>

enum
{
  PAGE = 65536,
  ROUNDS = 200000,
  HEADERS = 1024 /* The tables lie within this distance of either end.  */
};

static bool
count_kernel (const char *name, size_t length, void *data)
{
  CHECK (strcmp (name + length, ".kd") == 0);
  ++*(unsigned *)data;
  return true;
}

static unsigned
inspect (const unsigned char *bytes, size_t size)
{
  struct gcn_code_object object;
  unsigned kernels = 0;
  if (!gcn_code_object_parse (bytes, size, &object))
    return 0;
  CHECK (object.size <= size);
  gcn_code_object_kernels (&object, count_kernel, &kernels);
  return kernels;
}

static bool
damage (const struct gcn_code_object *object, void *data)
{
  const size_t size = object->size, room = (size + PAGE - 1) / PAGE * PAGE;
  unsigned char *end = mmap (NULL, room + PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK (end != MAP_FAILED && size > HEADERS && mprotect (end += room, PAGE, PROT_NONE) == 0);
  for (size_t kept = 0; kept < size; kept += kept < 200 ? 1 : 61)
    CHECK (inspect (memcpy (end - kept, object->elf, kept), kept) == 0);

  unsigned char *copy = memcpy (end - size, object->elf, size);
  CHECK (inspect (copy, size) == 3);
  srand (1);
  for (int round = 0; round < ROUNDS; round++)
    {
      const size_t offset = rand () % HEADERS, at = round % 2 ? offset : size - HEADERS + offset;
      const size_t length = at + 8 <= size ? 1 + rand () % 8 : 1;
      memset (copy + at, round % 3 ? rand () : 0xff, length);
      inspect (copy, size);
      memcpy (copy + at, object->elf + at, length);
    }
  *(bool *)data = true;
  return false;
}

int
main (int argc, char **argv)
{
  struct gcn_error error;
  bool found = false;
  CHECK (argc == 2 && gcn_images_in_file (argv[1], damage, &found, &error) && found);
}
