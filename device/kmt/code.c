/* code.c - Find the code objects that ROCr has loaded, as a debugger does: it lists each one's address and a URI.  */
#include "device/kmt/thunk.h"
#include "device/machine/source.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct r_debug *loaded;

void
code_start (void *debugger_interface)
{
  loaded = debugger_interface;
}

/* URI is "file://PATH#offset=N&size=N", with PATH percent-encoded, or "memory://PID#offset=N&size=N".  */
static int
open_uri (const char *uri)
{
  static const char scheme[] = "file://";
  /* The program may have freed that memory, which a read survives.  */
  if (strncmp (uri, scheme, sizeof scheme - 1) != 0)
    return open ("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  char path[PATH_MAX];
  size_t length = 0;
  for (const char *next = uri + sizeof scheme - 1; *next && *next != '#' && length < sizeof path - 1;)
    {
      const bool escaped = next[0] == '%' && next[1] && next[2];
      path[length++] = escaped ? (char)strtoul ((char[]){ next[1], next[2], '\0' }, NULL, 16) : *next;
      next += escaped ? 3 : 1;
    }
  path[length] = '\0';
  return open (path, O_RDONLY | O_CLOEXEC);
}

static uint64_t
parameter (const char *uri, const char *name)
{
  const char *start = strstr (uri, name);
  return start ? strtoull (start + strlen (name), NULL, 0) : 0;
}

/* Nothing is kept: ROCr does not say when it unloads a code object, and the next may have the same URI and address.  */
static bool
read_code (const struct link_map *entry, struct loaded_code *code)
{
  const char *uri = entry->l_name;
  const int fd = open_uri (uri);
  if (fd < 0)
    return false;
  const size_t size = strchr (uri, '#') ? parameter (uri, "&size=") : (size_t)lseek (fd, 0, SEEK_END);
  void *bytes = size < SSIZE_MAX ? malloc (size) : NULL;
  const bool complete = bytes && pread (fd, bytes, size, (off_t)parameter (uri, "#offset=")) == (ssize_t)size;
  close (fd);
  if (complete)
    *code = (struct loaded_code){ entry->l_addr, bytes, size, .copy = bytes };
  else
    free (bytes);
  return complete;
}

bool
door_find_code (uint64_t address, struct loaded_code *code)
{
  struct block block;
  if (!loaded || !block_find (address, &block))
    return false;
  const struct link_map *nearest = NULL;
  for (const struct link_map *entry = loaded->r_map; entry; entry = entry->l_next)
    if (entry->l_addr >= block.address && entry->l_addr <= address && (!nearest || entry->l_addr > nearest->l_addr))
      nearest = entry;
  return nearest && read_code (nearest, code);
}
