/* Do what PETSc programs do, with -pc_type gcnsolve.

   Usage: test-petsc -dll_append PLUGIN [-only NAME] [-seed N] [-place REGEXP]
   Each scenario must end with a view that says the work ran in that place: by default, on a GCN device.  */
#include "model.h"

static const char whole[] = "whole solve.*solves [1-9]",
                  shared[] = "PETSc iterates.*applications [1-9].*products [1-9]", applied[] = "applications [1-9]";

#define LAPLACE { .type = MATAIJ, .block = 1 }
#define FLOW(type_, block_, ...) { .type = type_, .block = block_, .wind = 0.8, __VA_ARGS__ }
#define PARTS "-pc_gcnsolve_whole_solve false "

static const struct scenario
{
  const char *name;
  scenario_function *run;
  struct model model;
  const char *options;
  const char *view; /* On one rank.  On more, WHOLE means SHARED.  */
} scenarios[] = {
  { "plain", solve_and_check, FLOW (MATBAIJ, 3), "", "KSP Object" },
  { "aij", solve_and_check, FLOW (MATAIJ, 1), "", whole },
  { "aij-blocks", solve_and_check, FLOW (MATAIJ, 3), "", "block size 3" },
  { "aijperm", solve_and_check, FLOW (MATAIJPERM, 1), "", whole },
  { "baij", solve_and_check, FLOW (MATBAIJ, 3), "", whole },
  { "baij-9", solve_and_check, FLOW (MATBAIJ, 9), "", whole },
  { "sbaij", solve_and_check, { .type = MATSBAIJ, .block = 3 }, "-ksp_type cg", whole },
  { "idle-ranks", solve_and_check, FLOW (MATBAIJ, 3, .idles_odd_ranks = true), "", whole },
  { "cg", solve_and_check, LAPLACE, "-ksp_type cg", "multigrid" },
  { "bcgs", solve_and_check, FLOW (MATAIJ, 1), "-ksp_type bcgs", whole },
  { "minres", solve_and_check, LAPLACE, "-ksp_type minres", shared },
  { "bicg", solve_and_check, FLOW (MATBAIJ, 3), "-ksp_type bicg", shared },
  { "richardson", solve_and_check, FLOW (MATAIJ, 1), "-ksp_type richardson", applied },
  { "single", solve_and_check, FLOW (MATAIJ, 1), PARTS "-ksp_type fgmres -pc_gcnsolve_precision single",
    "single prec" },
  { "eigenvalues", solve_and_check, LAPLACE, "-ksp_type cg -ksp_view_singularvalues :/dev/null", shared },
  { "diagonal-scale", solve_and_check, FLOW (MATAIJ, 1), "-ksp_diagonal_scale -ksp_diagonal_scale_fix", whole },
  { "jacobi", apply_linear_map, LAPLACE, "-pc_gcnsolve_preconditioner block-jacobi", "block-jacobi" },
  { "gauss-seidel", apply_linear_map, LAPLACE, "-pc_gcnsolve_preconditioner gauss-seidel", "gauss-seidel" },
  { "dilu", apply_linear_map, LAPLACE, "-pc_gcnsolve_preconditioner dilu", "dilu" },
  { "ilu0", apply_linear_map, { MATBAIJ, 3, .is_wide = true }, "-pc_gcnsolve_preconditioner ilu0", "ilu0" },
  { "multigrid", apply_linear_map, LAPLACE, "", "multigrid" },
  { "guess", solve_from_guess, FLOW (MATAIJ, 1), "-ksp_initial_guess_nonzero", whole },
  { "transposed", solve_transposed, FLOW (MATBAIJ, 3), "", whole },
  { "other-pmat", precondition_with_other_matrix, FLOW (MATAIJ, 1, .is_wide = true), "", shared },
  { "shell-amat", multiply_by_shell, FLOW (MATAIJ, 1), "", "applications [1-9][0-9]*, products 0" },
  { "null-space", solve_floating, { MATAIJ, 1, .is_floating = true }, "-ksp_type cg", whole },
  { "null-space-parts", solve_floating, { MATAIJ, 1, .is_floating = true }, PARTS, shared },
  { "penalties", solve_with_penalties, LAPLACE, "-ksp_initial_guess_nonzero", whole },
  { "saddle-point", solve_saddle_point, LAPLACE, "", whole },
  { "many", solve_many, FLOW (MATAIJ, 1), "", whole },
  { "monitors", follow_iterations, FLOW (MATAIJ, 1), "-ksp_pc_side right", shared },
  { "bjacobi", solve_and_check, FLOW (MATBAIJ, 3), "-pc_type bjacobi -sub_pc_type gcnsolve", applied },
  { "asm", solve_and_check, FLOW (MATAIJ, 1), "-pc_type asm -sub_pc_type gcnsolve", applied },
  { "inner-solve", solve_and_check, FLOW (MATAIJ, 1),
    "-ksp_type fgmres -pc_type bjacobi -sub_ksp_type gmres -sub_pc_type gcnsolve", "whole solve by" },
  { "fieldsplit", solve_and_check, FLOW (MATAIJ, 3), "-pc_type fieldsplit -fieldsplit_pc_type gcnsolve", applied },
  { "smoother", solve_and_check, LAPLACE,
    "-pc_type gamg -mg_levels_pc_type gcnsolve -mg_levels_pc_gcnsolve_preconditioner dilu", shared },
  { "new-values", change_values, FLOW (MATBAIJ, 3), "", "analyses 1, uploads 3, solves (4, set-ups 0|0, set-ups 3)," },
  { "new-pattern", change_pattern, FLOW (MATAIJ, 1), "", "analyses 3," },
  { "unannounced", change_unannounced, FLOW (MATBAIJ, 3), "", "analyses 1, uploads 2," },
  { "lagged", lag_preconditioner, FLOW (MATAIJ, 1), PARTS, "analyses 2, uploads 3, solves 0, set-ups 2," },
  { "snes", solve_nonlinear, FLOW (MATAIJ, 1), "-snes_ksp_ew", "analyses 1, uploads ([3-9]|[1-9][0-9])," },
  { "snes-matrix-free", solve_nonlinear, FLOW (MATAIJ, 1), "-snes_mf_operator -ksp_rtol 1e-4", applied },
  { "ts", step_in_time, FLOW (MATAIJ, 1), "", "analyses 1, uploads ([3-9]|[1-9][0-9])," },
  { "iteration-limit", run_out_of_iterations, FLOW (MATAIJ, 1), "-ksp_max_it 2", whole },
  { "tight-tolerance", ask_too_much, LAPLACE, "-ksp_type cg -ksp_rtol 1e-18", whole },
  { "bad-values", survive_bad_values, FLOW (MATAIJ, 1), "-ksp_max_it 100", whole },
  { "error", survive_error, FLOW (MATAIJ, 1), "", whole },
  { "indefinite", solve_indefinite, { MATAIJ, 1, .shift = -1.3 }, "-ksp_type cg -ksp_max_it 60", "analyses 1" },
  { "other-types", refuse_other_types, FLOW (MATAIJ, 1), "", whole },
  { "preonly", solve_preonly, FLOW (MATAIJ, 1), "-ksp_type preonly", applied },
};

static PetscErrorCode
run (const struct scenario *scenario, const char *place)
{
  PetscOptions options;
  struct system s = { .model = scenario->model };
  char *given;
  PetscCall (PetscOptionsGetAll (NULL, &given));
  PetscCall (PetscOptionsCreate (&options));
  PetscCall (PetscOptionsPush (options));
  PetscCall (PetscOptionsInsertString (NULL, "-pc_type gcnsolve -ksp_rtol 1e-10"));
  PetscCall (PetscOptionsInsertString (NULL, scenario->options));
  PetscCall (PetscOptionsInsertString (NULL, given));
  PetscCall (PetscFree (given));

  PetscCall (make_matrix (&s.model, &s.a));
  PetscCall (MatCreateVecs (s.a, &s.x, &s.b));
  PetscCall (fill_randomly (s.b));
  PetscCall (KSPCreate (PETSC_COMM_WORLD, &s.ksp));
  PetscCall (KSPSetOperators (s.ksp, s.a, s.a));
  PetscCall (KSPSetFromOptions (s.ksp));
  PetscCall (scenario->run (&s));
  PetscCall (check_view (s.ksp, scenario->view == whole && is_parallel () ? shared : scenario->view));
  PetscCall (check_view (s.ksp, place));

  PetscCall (KSPDestroy (&s.ksp));
  PetscCall (VecDestroy (&s.x));
  PetscCall (VecDestroy (&s.b));
  PetscCall (MatDestroy (&s.a));
  PetscCall (PetscOptionsPop ());
  return PetscOptionsDestroy (&options);
}

int
main (int argc, char **argv)
{
  char only[64] = "", place[128] = "rank 0: [^\n]*gfx[^\n]*, through Open";
  PetscCall (PetscInitialize (&argc, &argv, NULL, NULL));
  PetscCall (PetscOptionsGetString (NULL, NULL, "-only", only, sizeof only, NULL));
  PetscCall (PetscOptionsGetString (NULL, NULL, "-place", place, sizeof place, NULL));
  for (size_t i = 0; i < PETSC_STATIC_ARRAY_LENGTH (scenarios); i++)
    if (!*only || strcmp (only, scenarios[i].name) == 0)
      {
        PetscCall (PetscPrintf (PETSC_COMM_WORLD, "starting %s\n", scenarios[i].name));
        PetscCall (run (&scenarios[i], place));
        PetscCall (PetscPrintf (PETSC_COMM_WORLD, "PASS: %s\n", scenarios[i].name));
      }
  return PetscFinalize ();
}
