/* run-rank.h - Give each MPI rank of this machine its own device.  */
#pragma once
#include "tools/devices.h"

/* Leave visible only this rank's device, among those of LIST that fit CODE, and return it.  CODE may be NULL.  */
const struct device *rank_bind (const struct device_list *list, const struct gcn_arch *code);
