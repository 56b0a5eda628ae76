#include "libgomp-shim/timeline.h"

#include "common/paths.h"
#include "libgomp-shim/backlog.h"
#include "libgomp-shim/libgomp.h"
#include "libgomp-shim/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

enum
{
  BUFFER_SIZE = 1 << 16,
  LONGEST_EVENT = 6 * LONGEST_LOCATION + 512,
  BURST_NS = 3000,            /* Between records.  Writing one takes about a twentieth of that.  */
  FIRST_QUEUE_TRACK = 1 << 23 /* Above every thread id.  */
};

#define ENDING "]\n"

/* An OpenACC queue, or a lane for nowait regions that do not overlap.  */
struct queue_track
{
  int device, async;
  uint64_t end_ns;
};

static char *path;
static int fd = -1;
static bool seekable;
static pid_t owner;
static char buffer[BUFFER_SIZE], *next = buffer;
static struct queue_track *tracks;
static size_t track_count;

static void
replace_path (char *replacement)
{
  free (path);
  path = shim_require (replacement);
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
write_buffer (void)
{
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

/* Perfetto refuses an array without its end.  So write that each time, and step back over it: the file of a program
   that crashed then still opens.  */
static void
flush (void)
{
  if (next == buffer)
    return;
  if (seekable)
    next = stpcpy (next, ENDING);
  write_buffer ();
  if (seekable)
    lseek (fd, -(off_t)strlen (ENDING), SEEK_CUR);
}

void
timeline_open (void)
{
  const int rank = text_rank ();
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
  seekable = lseek (fd, 0, SEEK_CUR) >= 0;
  next += sprintf (next, "[{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":\"%s\"}}", owner,
                   text_prefix ().chars);
  flush ();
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
make_room (void)
{
  if (next > buffer + BUFFER_SIZE - LONGEST_EVENT)
    flush ();
}

static void
put_details (const struct record *record)
{
  put_number (",\"args\":{\"device\":", libgomp_first_gcn_device () + record->device, 1);
  if (record->kind == GCN_EVENT_LAUNCH)
    {
      put_number (",\"teams\":", record->teams, 1);
      put_number (",\"threads\":", record->threads, 1);
    }
  else if (record->kind != GCN_EVENT_FREE)
    put_number (",\"bytes\":", record->bytes, 1);
  *next++ = '}';
}

static void
put_slice (const struct record *record)
{
  static const char *const categories[] = {
    [GCN_EVENT_LAUNCH] = "kernel: ",
    [GCN_EVENT_TO_DEVICE] = "to device: ",
    [GCN_EVENT_FROM_DEVICE] = "from device: ",
    [GCN_EVENT_ON_DEVICE] = "within device: ",
    [GCN_EVENT_ALLOC] = "allocate: ",
    [GCN_EVENT_FREE] = "free: ",
    [RECORD_CALL] = "",
    [RECORD_END_OF_REGION] = "",
    [RECORD_HOST_CALL] = "on the host: ",
  };
  put_number (",\n{\"ph\":\"X\",\"pid\":", owner, 1);
  put_number (",\"tid\":", record->track, 1);
  put_microseconds (",\"ts\":", record->start_ns);
  put_microseconds (",\"dur\":", record->end_ns - record->start_ns);
  next = stpcpy (stpcpy (stpcpy (next, ",\"name\":\""), categories[record->kind]), record->site->label + 1);
  if (record->kind < EVENT_KINDS)
    put_details (record);
  *next++ = '}';
  make_room ();
}

static void
name_track (size_t index)
{
  const struct queue_track *track = &tracks[index];
  next += sprintf (next, ",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%zu,\"name\":\"thread_name\",\"args\":{\"name\":", owner,
                   FIRST_QUEUE_TRACK + index);
  const int device = libgomp_first_gcn_device () + track->device;
  if (track->async >= 0)
    next += sprintf (next, "\"device %d queue %d\"}}", device, track->async);
  else
    next += sprintf (next, "\"device %d %s\"}}", device, track->async == acc_async_noval ? "default queue" : "nowait");
  make_room ();
}

static struct queue_track *
find_track (int device, int async, uint64_t start_ns)
{
  for (struct queue_track *track = tracks; track < tracks + track_count; track++)
    if (track->device == device && track->async == async && (async != acc_async_sync || track->end_ns <= start_ns))
      return track;
  tracks = shim_require (reallocarray (tracks, track_count + 1, sizeof *tracks));
  tracks[track_count] = (struct queue_track){ device, async, 0 };
  name_track (track_count);
  return &tracks[track_count++];
}

/* Slices of one track may not overlap.  */
static void
place_on_queue (struct record *record)
{
  struct queue_track *track = find_track (record->device, record->track, record->start_ns);
  record->start_ns = MAX (record->start_ns, track->end_ns);
  record->end_ns = track->end_ns = MAX (record->start_ns, record->end_ns);
  record->track = (int32_t)(FIRST_QUEUE_TRACK + (track - tracks));
}

void
timeline_add (const struct record *records, size_t count)
{
  const bool burst = records[count - 1].end_ns - records[0].end_ns < (count - 1) * BURST_NS;
  for (size_t i = 0; i < count; i++)
    {
      struct record record = records[i];
      if (record.queued)
        place_on_queue (&record);
      if (!burst || !backlog_add (&record))
        put_slice (&record);
    }
  flush ();
}

void
timeline_close (void)
{
  backlog_replay (put_slice);
  next = stpcpy (next, ENDING);
  write_buffer ();
  if (fd >= 0)
    fprintf (stderr, "%s: wrote %s, for ui.perfetto.dev\n", text_prefix ().chars, path);
}
