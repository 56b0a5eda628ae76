#include "tools/support.h"

#include <err.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

char *
text_of (const char *format, ...)
{
  char *text;
  va_list args;
  va_start (args, format);
  const int length = vasprintf (&text, format, args);
  va_end (args);
  if (length < 0)
    errx (EXIT_TOOL_FAILED, "out of memory");
  return text;
}

static char *
read_all (int fd)
{
  FILE *stream = fdopen (fd, "r");
  if (!stream)
    err (EXIT_TOOL_FAILED, "cannot read from a pipe");
  char *text = NULL;
  size_t capacity = 0;
  if (getdelim (&text, &capacity, '\0', stream) < 0)
    {
      free (text);
      text = text_of ("%s", "");
    }
  fclose (stream);
  return text;
}

bool
output_of (const char *const *argv, char **output)
{
  int ends[2];
  if (pipe2 (ends, O_CLOEXEC) != 0)
    err (EXIT_TOOL_FAILED, "cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init (&actions);
  posix_spawn_file_actions_adddup2 (&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_adddup2 (&actions, ends[1], STDERR_FILENO);
  pid_t child;
  const bool started = posix_spawnp (&child, argv[0], &actions, NULL, (char *const *)argv, environ) == 0;
  posix_spawn_file_actions_destroy (&actions);
  close (ends[1]);
  *output = read_all (ends[0]);
  int status = 0;
  if (started)
    waitpid (child, &status, 0);
  return started && status == 0;
}

char *
find_program (const char *name)
{
  if (strchr (name, '/'))
    return access (name, F_OK) == 0 ? text_of ("%s", name) : NULL;
  const char *path = getenv ("PATH");
  for (const char *entry = path ? path : "/bin:/usr/bin";; entry++)
    {
      const int length = (int)strcspn (entry, ":");
      char *file = length ? text_of ("%.*s/%s", length, entry, name) : text_of ("./%s", name);
      struct stat status;
      if (access (file, X_OK) == 0 && stat (file, &status) == 0 && S_ISREG (status.st_mode))
        return file;
      free (file);
      entry += length;
      if (!*entry)
        return NULL;
    }
}

void
set_variable (const char *name, const char *value)
{
  if (setenv (name, value, 1) != 0)
    err (EXIT_TOOL_FAILED, "cannot set %s", name);
}
