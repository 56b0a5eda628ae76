/* code.c - Find the code objects that ROCr has loaded, as a debugger does: it lists each one's address and a URI.  */
#include "device/kmt/thunk.h"
#include "device/machine/source.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A code object that has been read.  */
struct file
{
  struct file *next;
  char *uri;
  size_t size;
  _Alignas (16) unsigned char bytes[];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const struct r_debug *loaded;
static struct file *files;

void
code_start (void *debugger_interface)
{
  loaded = debugger_interface;
}

void
code_stop (void)
{
  for (struct file *next; files; files = next)
    {
      next = files->next;
      free (files->uri);
      free (files);
    }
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

static const struct file *
read_uri (const char *uri)
{
  for (const struct file *file = files; file; file = file->next)
    if (strcmp (file->uri, uri) == 0)
      return file;
  const int fd = open_uri (uri);
  if (fd < 0)
    return NULL;
  const size_t size = strchr (uri, '#') ? parameter (uri, "&size=") : (size_t)lseek (fd, 0, SEEK_END);
  struct file *file = size < SSIZE_MAX ? malloc (sizeof *file + size) : NULL;
  if (file)
    *file = (struct file){ .next = files, .size = size };
  const bool complete = file && pread (fd, file->bytes, size, (off_t)parameter (uri, "#offset=")) == (ssize_t)size
                        && (file->uri = strdup (uri));
  close (fd);
  if (complete)
    return files = file;
  free (file);
  return NULL;
}

bool
door_find_code (uint64_t address, struct loaded_code *code)
{
  struct block block;
  if (!loaded || !block_find (address, &block))
    return false;
  pthread_mutex_lock (&lock);
  const struct link_map *nearest = NULL;
  for (const struct link_map *entry = loaded->r_map; entry; entry = entry->l_next)
    if (entry->l_addr >= block.address && entry->l_addr <= address && (!nearest || entry->l_addr > nearest->l_addr))
      nearest = entry;
  const struct file *file = nearest ? read_uri (nearest->l_name) : NULL;
  if (file)
    *code = (struct loaded_code){ nearest->l_addr, file->bytes, file->size };
  pthread_mutex_unlock (&lock);
  return file != NULL;
}
