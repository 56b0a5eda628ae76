/* relay.h - Queue a copy from one device to another.  Cards need not reach each other's memory, so it goes through the
   host, a piece at a time.  */
#pragma once
#include "plugin/stream.h"

/* DOWNLOAD names the source and STREAM's device; but its destination is in the memory of TARGET.  */
bool gcn_relay (struct gcn_stream *stream, const struct gcn_copy *download, struct gcn_device *target,
                struct gcn_error *err);
