#include "libgomp-shim/timeline.h"
#include "common/paths.h"

#include "common/rank.h"
#include "libgomp-shim/libgomp.h"
#include "libgomp-shim/text.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum
{
  BUFFER_SIZE = 1 << 16,
  LONGEST_EVENT = 4096, /* Its label is a file's name, at most 255 characters before escaping, and a construct.  */
  FIRST_QUEUE_TRACK = 1 << 23 /* Above every thread id.  */
};

/* An OpenACC queue, or a lane for nowait regions that do not overlap.  */
struct queue_track
{
  int device, async;
  uint64_t end_ns;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char *path;
static int fd = -1;
static pid_t owner;
static char buffer[BUFFER_SIZE], *next = buffer;
static struct queue_track *tracks;
static size_t track_count;

static void
replace_path (char *replacement)
{
  if (!replacement)
    shim_fatal ("out of host memory");
  free (path);
  path = replacement;
}

void
timeline_set_file (const char *file)
{
  replace_path (gcn_absolute_path (file));
}

static int
open_path (void)
{
  const int file = open (path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
  if (file < 0)
    shim_fatal ("cannot write the profile to %s: %s", path, strerror (errno));
  return file;
}

static void
flush (void)
{
  if (owner != getpid ())
    fd = -1;
  for (const char *at = buffer; fd >= 0 && at < next;)
    {
      const ssize_t written = write (fd, at, next - at);
      if (written >= 0)
        at += written;
      else if (errno != EINTR)
        {
          fprintf (stderr, "libgomp-shim: the profile in %s is cut short: %s\n", path, strerror (errno));
          fd = -1;
        }
    }
  next = buffer;
}

static void
create (void)
{
  const int rank = gcn_world_rank ();
  if (rank >= 0)
    replace_path (gcn_tagged_path (path, "rank", rank));
  owner = getpid ();
  fd = open_path ();
  if (flock (fd, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    {
      close (fd);
      replace_path (gcn_tagged_path (path, "pid", owner));
      fd = open_path ();
    }
  if (ftruncate (fd, 0) != 0 && errno != EINVAL)
    shim_fatal ("cannot write the profile to %s: %s", path, strerror (errno));
  /* Viewers accept an array without its end, so the file of a program that crashed still opens.  */
  next += sprintf (next, "[{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"%s\"}}", owner,
                   text_prefix ().chars);
  flush ();
}

void
timeline_open (void)
{
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once (&once, create);
}

void
timeline_close (void)
{
  if (owner != getpid ())
    return;
  pthread_mutex_lock (&lock);
  next = stpcpy (next, "]\n");
  flush ();
  if (fd >= 0)
    fprintf (stderr, "%s: wrote %s, for ui.perfetto.dev\n", text_prefix ().chars, path);
  fd = -1;
  pthread_mutex_unlock (&lock);
}

/* printf would cost several times as much as everything else that the profile does.  */
static void
put_number (const char *before, uint64_t number, int least_digits)
{
  char digits[20], *first = digits + sizeof digits;
  for (; number || least_digits > 0; number /= 10, least_digits--)
    *--first = (char)('0' + number % 10);
  next = mempcpy (stpcpy (next, before), first, digits + sizeof digits - first);
}

static void
put_microseconds (const char *before, uint64_t ns)
{
  put_number (before, ns / 1000, 1);
  put_number (".", ns % 1000, 3);
}

static void
put_slice (const char *category, const char *label, uint32_t track, uint64_t start_ns, uint64_t end_ns)
{
  put_number (",\n{\"ph\":\"X\",\"pid\":", owner, 1);
  put_number (",\"tid\":", track, 1);
  put_microseconds (",\"ts\":", start_ns);
  put_microseconds (",\"dur\":", end_ns > start_ns ? end_ns - start_ns : 0);
  next = stpcpy (stpcpy (stpcpy (next, ",\"name\":\""), category), label + 1);
}

static void
finish_event (const char *end)
{
  next = stpcpy (next, end);
  if (next > buffer + BUFFER_SIZE - LONGEST_EVENT)
    flush ();
  pthread_mutex_unlock (&lock);
}

void
timeline_directive (const struct site *site, bool on_host, uint32_t thread, uint64_t start_ns, uint64_t end_ns)
{
  pthread_mutex_lock (&lock);
  put_slice (on_host ? "on the host: " : "", site->label, thread, start_ns, end_ns);
  finish_event ("}");
}

static void
name_track (size_t index)
{
  const struct queue_track *track = &tracks[index];
  next += sprintf (next, ",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%zu,\"name\":\"thread_name\",\"args\":{\"name\":", owner,
                   FIRST_QUEUE_TRACK + index);
  if (track->async >= 0)
    next += sprintf (next, "\"device %d queue %d\"}}", track->device, track->async);
  else
    next += sprintf (next, "\"device %d %s\"}}", track->device,
                     track->async == acc_async_noval ? "default queue" : "nowait");
}

static struct queue_track *
find_track (int device, int async, uint64_t start_ns)
{
  for (struct queue_track *track = tracks; track < tracks + track_count; track++)
    if (track->device == device && track->async == async && (async != acc_async_sync || track->end_ns <= start_ns))
      return track;
  struct queue_track *more = reallocarray (tracks, track_count + 1, sizeof *tracks);
  if (!more)
    return NULL;
  tracks = more;
  tracks[track_count] = (struct queue_track){ device, async, 0 };
  name_track (track_count);
  return &tracks[track_count++];
}

void
timeline_event (const struct site *site, const struct gcn_event *event, uint32_t thread, int async)
{
  static const char *const categories[EVENT_KINDS] = {
    [GCN_EVENT_LAUNCH] = "kernel: ",           [GCN_EVENT_TO_DEVICE] = "to device: ",
    [GCN_EVENT_FROM_DEVICE] = "from device: ", [GCN_EVENT_ON_DEVICE] = "within device: ",
    [GCN_EVENT_ALLOC] = "allocate: ",          [GCN_EVENT_FREE] = "free: ",
  };
  const int device = libgomp_first_gcn_device () + event->device;
  pthread_mutex_lock (&lock);
  struct queue_track *track = event->queue ? find_track (device, async, event->start_ns) : NULL;
  uint64_t start_ns = event->start_ns;
  if (track)
    {
      /* Slices of one track may not overlap.  */
      start_ns = start_ns > track->end_ns ? start_ns : track->end_ns;
      track->end_ns = start_ns > event->end_ns ? start_ns : event->end_ns;
      thread = FIRST_QUEUE_TRACK + (track - tracks);
    }
  put_slice (categories[event->kind], site->label, thread, start_ns, event->end_ns);
  put_number (",\"args\":{\"device\":", device, 1);
  if (event->kind == GCN_EVENT_LAUNCH)
    {
      put_number (",\"teams\":", event->teams, 1);
      put_number (",\"threads\":", event->threads, 1);
    }
  else if (event->kind != GCN_EVENT_FREE)
    put_number (",\"bytes\":", event->bytes, 1);
  finish_event ("}}");
}
