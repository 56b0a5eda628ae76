#include "tools/run-rank.h"

#include "common/rank.h"
#include "common/settings.h"
#include "tools/support.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

/* The position, among the devices that are visible now, of the one for local rank RANK.  */
static unsigned
position_for (const struct device_list *list, const struct gcn_arch *code, unsigned rank)
{
  struct gcn_error error;
  const struct device *first = devices_find (list, code, &error);
  if (!first)
    errx (EXIT_TOOL_FAILED, "%s", error.message);
  unsigned fitting[MAX_DEVICES] = { first - list->devices }, count = 1;
  for (unsigned i = fitting[0] + 1; i < list->count; i++)
    if (list->devices[i].arch && list->devices[i].arch->integrated == first->arch->integrated
        && gcn_arch_runs (list->devices[i].arch, code ? code : first->arch))
      fitting[count++] = i;
  return fitting[rank % count];
}

/* Hiding the other devices works for OpenMP and OpenACC alike, and also if the program picks a device itself.  */
const struct device *
rank_bind (const struct device_list *list, const struct gcn_arch *code)
{
  const int rank = gcn_local_rank ();
  if (rank < 0)
    errx (EXIT_TOOL_FAILED, "--bind-rank found no local MPI rank in the environment; put the launcher first: "
                            "mpirun -n 4 gcn-run --bind-rank PROGRAM");
  const char *visible = gcn_setting ("ROCR_VISIBLE_DEVICES");
  const unsigned position = position_for (list, code, rank);
  for (unsigned i = 0; visible && i < position && strchr (visible, ','); i++)
    visible = strchr (visible, ',') + 1;
  char *device = visible ? text_of ("%.*s", (int)strcspn (visible, ","), visible) : text_of ("%u", position);
  set_variable ("ROCR_VISIBLE_DEVICES", device);
  free (device);
  return &list->devices[position];
}
