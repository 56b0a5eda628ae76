#include "plugin/relay.h"

#include "plugin/device.h"
#include "plugin/ending.h"
#include "plugin/observe.h"
#include "plugin/report.h"

#include <stdlib.h>
#include <sys/param.h>

#define PIECE_SIZE ((size_t)4 << 20)

struct upload
{
  struct gcn_copy copy;
  struct gcn_event event;
  bool last;
};

/* The stream starts its next download only after this, so all pieces can use one buffer.  */
static void
upload_piece (void *data)
{
  struct upload *upload = data;
  struct gcn_copy *copy = &upload->copy;
  struct gcn_error err;
  gcn_event_start (&upload->event);
  if ((copy->device->open || gcn_fail (&err, "device %d was shut down during a copy to it", copy->device->number))
      && gcn_copy_start (copy, &err) && gcn_copy_finish (copy, &err))
    gcn_event_end (&upload->event, NULL);
  else
    gcn_end_with_error (&err);
  if (upload->last)
    free ((void *)copy->source);
  free (upload);
}

bool
gcn_relay (struct gcn_stream *stream, const struct gcn_copy *download, struct gcn_device *target, struct gcn_error *err)
{
  const size_t size = download->size;
  if (!gcn_copy_check (download, err)
      || !gcn_copy_check (&(struct gcn_copy){ target, GCN_TO_DEVICE, download->destination, .size = size }, err))
    return false;
  gcn_early_writes_settle (&target->early_writes);
  void *buffer = size ? gcn_new (MIN (size, PIECE_SIZE)) : NULL;
  for (size_t done = 0; done < size; done += PIECE_SIZE)
    {
      const size_t piece = MIN (size - done, PIECE_SIZE);
      gcn_stream_copy (stream, &(struct gcn_copy){ download->device, GCN_FROM_DEVICE, buffer,
                                                   (const char *)download->source + done, .size = piece });
      struct upload *upload = gcn_new (sizeof *upload);
      upload->copy
          = (struct gcn_copy){ target, GCN_TO_DEVICE, (char *)download->destination + done, buffer, .size = piece };
      upload->event = gcn_event_for_copy (&upload->copy, stream);
      upload->last = done + piece == size;
      gcn_event_begin (&upload->event);
      gcn_stream_call (stream, upload_piece, upload);
    }
  return true;
}
