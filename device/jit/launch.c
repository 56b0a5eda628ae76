#include "device/jit/launch.h"
#include "common/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define COMPILER_NAME "softgcn-compile"

/* glibc's other name for clone.  Sanitizers take every call of the usual one for a fork.  */
extern typeof (clone) clone_unobserved __asm__ ("__clone");

static char library_directory[PATH_MAX];

/* Asking later could deadlock: a library's constructor that offloads holds the dynamic loader's lock.  */
__attribute__ ((constructor)) static void
remember_library_directory (void)
{
  if (!gcn_own_directory (library_directory))
    library_directory[0] = '\0';
}

bool
jit_find_compiler (char path[PATH_MAX], struct gcn_error *err)
{
  static const char *const places[] = { "", "../", "../../" };
  for (size_t i = 0; library_directory[0] && i < sizeof places / sizeof *places; i++)
    if (snprintf (path, PATH_MAX, "%s/%s" COMPILER_NAME, library_directory, places[i]) < PATH_MAX
        && access (path, X_OK) == 0)
      return true;
  return gcn_fail (err, "cannot find " COMPILER_NAME ", which belongs in %s", library_directory);
}

struct launch
{
  char *path;
  char *environment[2];
  posix_spawn_file_actions_t files;
  posix_spawnattr_t attributes;
  int error;
};

__attribute__ ((no_sanitize ("address", "thread"))) static int
spawn (void *argument)
{
  struct launch *launch = argument;
  pid_t pid;
  launch->error = posix_spawn (&pid, launch->path, &launch->files, &launch->attributes,
                               (char *[]){ launch->path, NULL }, launch->environment);
  return 0;
}

/* A child of the program would raise SIGCHLD, and hang a loop that waits for all children.  So the compiler is the
   orphan of a go-between that ends with no signal.  */
static void
spawn_orphan (struct launch *launch)
{
  sigset_t all, old;
  sigfillset (&all);
  pthread_sigmask (SIG_SETMASK, &all, &old);
  _Alignas (64) char stack[1 << 16];
  const pid_t go_between = clone_unobserved (spawn, stack + sizeof stack, CLONE_VM | CLONE_VFORK, launch);
  if (go_between < 0)
    launch->error = errno;
  else
    waitpid (go_between, NULL, __WCLONE);
  pthread_sigmask (SIG_SETMASK, &old, NULL);
}

/* The compiler gets no file of the program's, no preloaded library, and no signal from the terminal.  */
static void
prepare (struct launch *launch, int socket)
{
  posix_spawn_file_actions_init (&launch->files);
  posix_spawn_file_actions_adddup2 (&launch->files, socket, STDIN_FILENO);
  posix_spawn_file_actions_addopen (&launch->files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_adddup2 (&launch->files, STDOUT_FILENO, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np (&launch->files, STDERR_FILENO + 1);

  sigset_t none;
  sigemptyset (&none);
  posix_spawnattr_init (&launch->attributes);
  posix_spawnattr_setsigmask (&launch->attributes, &none);
  posix_spawnattr_setflags (&launch->attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  const char *libraries = secure_getenv ("LD_LIBRARY_PATH");
  if (libraries && asprintf (&launch->environment[0], "LD_LIBRARY_PATH=%s", libraries) < 0)
    launch->environment[0] = NULL;
}

int
jit_launch_compiler (char *path, struct gcn_error *err)
{
  struct launch launch = { .path = path };
  int sockets[2];
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    {
      gcn_fail (err, "cannot open a socket to %s: %m", launch.path);
      return -1;
    }

  prepare (&launch, sockets[1]);
  spawn_orphan (&launch);
  posix_spawn_file_actions_destroy (&launch.files);
  posix_spawnattr_destroy (&launch.attributes);
  free (launch.environment[0]);
  close (sockets[1]);
  if (launch.error == 0)
    return sockets[0];
  close (sockets[0]);
  gcn_fail (err, "cannot start %s: %s", launch.path, strerror (launch.error));
  return -1;
}
