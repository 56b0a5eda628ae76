/* view.c - What -ksp_view shows: where each rank's work really ran, and how much of it there was.  */
#include "solver/petsc/pc.h"

enum
{
  LINE = 256,
  MOST_RANKS_IN_BRIEF = 8
};

struct report
{
  char place[LINE], recipe[LINE], work[LINE], problem[sizeof ((struct gcnsolve_result *)0)->message];
  bool is_on_host;
};

/* A count over all the blocks of a preconditioner.  */
#define TOTAL(self, count)                                                                                             \
  ((long long)((self)->sides[0].pmat.count + (self)->sides[0].amat.count + (self)->sides[1].pmat.count                 \
               + (self)->sides[1].amat.count))

static void
write_report (const struct gcn_pc *self, struct report *report)
{
  const struct block *block = &self->sides[self->is_transposed].pmat;
  const struct gcnsolve_result *result = &block->result;
  *report = (struct report){ .is_on_host = block->handle && result->api == GCNSOLVE_API_HOST };
  if (block->trouble)
    snprintf (report->problem, sizeof report->problem, "%s", result->message);
  if (!block->handle)
    {
      snprintf (report->place, LINE, "%s", block->trouble ? "failed" : block->id ? "no rows" : "not used yet");
      return;
    }
  char number[32] = "the current device";
  if (block->device >= 0)
    snprintf (number, sizeof number, "device %d", block->device);
  if (report->is_on_host)
    snprintf (report->place, LINE, "%s (not offloaded)", result->device);
  else
    snprintf (report->place, LINE, "%s, %s, through %s", number, result->device,
              result->api == GCNSOLVE_API_OMP ? "OpenMP" : "OpenACC");
  const bool is_direct = result->method == GCNSOLVE_DIRECT, names_method = self->was_whole && !is_direct;
  if (result->attempts > 0)
    snprintf (report->recipe, LINE, "%s%s%s, %s precision, block size %d",
              names_method ? gcnsolve_method_names[result->method] : "", names_method ? " with " : "",
              is_direct ? "sparse LU on the host" : gcnsolve_preconditioner_names[result->preconditioner],
              gcnsolve_precision_names[result->precision], result->block_size);
  snprintf (report->work, LINE,
            "analyses %lld, uploads %lld, solves %lld, set-ups %lld, applications %lld, products %lld",
            TOTAL (self, analyses), TOTAL (self, uploads), TOTAL (self, solves), TOTAL (self, set_ups),
            TOTAL (self, applications), TOTAL (self, products));
}

static PetscErrorCode
print_reports (PetscViewer viewer, const struct report *reports, PetscMPIInt ranks)
{
  PetscViewerFormat format;
  PetscMPIInt shown = 0, on_host = 0;
  PetscCall (PetscViewerGetFormat (viewer, &format));
  for (PetscMPIInt rank = 0; rank < ranks; rank++)
    {
      const struct report *report = &reports[rank];
      on_host += report->is_on_host;
      if (rank >= MOST_RANKS_IN_BRIEF && format != PETSC_VIEWER_ASCII_INFO_DETAIL && !*report->problem)
        continue;
      shown++;
      PetscCall (PetscViewerASCIIPrintf (viewer, "  rank %d: %s\n", rank, report->place));
      const char *details[] = { report->recipe, report->work, report->problem };
      for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH (details); i++)
        if (*details[i])
          PetscCall (PetscViewerASCIIPrintf (viewer, "    %s\n", details[i]));
    }
  if (shown < ranks)
    PetscCall (PetscViewerASCIIPrintf (
        viewer, "  %d of %d ranks are not offloaded; -ksp_view ::ascii_info_detail lists all\n", on_host, ranks));
  return 0;
}

PetscErrorCode
view_pc (PC pc, PetscViewer viewer)
{
  const struct gcn_pc *self = pc->data;
  PetscBool is_text;
  PetscCall (PetscObjectTypeCompare ((PetscObject)viewer, PETSCVIEWERASCII, &is_text));
  if (!is_text)
    return 0;
  if (self->was_whole)
    PetscCall (PetscViewerASCIIPrintf (viewer, "  whole solve by gcnsolve, tested on the true residual\n"));
  else if (self->obstacle)
    PetscCall (PetscViewerASCIIPrintf (viewer, "  PETSc iterates, as %s\n", self->obstacle));

  MPI_Comm comm = PetscObjectComm ((PetscObject)pc);
  PetscMPIInt rank, ranks;
  struct report mine, *all;
  PetscCallMPI (MPI_Comm_rank (comm, &rank));
  PetscCallMPI (MPI_Comm_size (comm, &ranks));
  PetscCall (PetscMalloc1 (rank == 0 ? ranks : 0, &all));
  write_report (self, &mine);
  PetscCallMPI (MPI_Gather (&mine, sizeof mine, MPI_BYTE, all, sizeof mine, MPI_BYTE, 0, comm));
  if (rank == 0)
    PetscCall (print_reports (viewer, all, ranks));
  return PetscFree (all);
}
