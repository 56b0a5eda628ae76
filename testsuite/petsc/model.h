/* model.h - The systems that the scenarios solve, and their checks.  They use nothing but PETSc.  */
#pragma once
#include <petscts.h>
#include <stdbool.h>

/* Convection and diffusion of BLOCK coupled unknowns on a square grid.  Zeros give the Laplacian.  */
struct model
{
  MatType type;
  PetscInt block;
  PetscReal wind, shift;
  bool is_floating;     /* No boundary values, so the constants are a null space.  */
  bool is_wide;         /* Cells are also coupled to their diagonal neighbours.  */
  bool idles_odd_ranks; /* They have no rows.  */
};

struct system
{
  struct model model;
  Mat a;
  Vec b, x;
  KSP ksp;
};

enum
{
  SIDE = 18,
  CELLS = SIDE * SIDE
};

PetscErrorCode make_matrix (const struct model *model, Mat *a);
PetscErrorCode fill_matrix (const struct model *model, Mat a);
PetscErrorCode fill_randomly (Vec v);

#define EXPECT(condition) PetscCheck (condition, PETSC_COMM_WORLD, PETSC_ERR_PLIB, "failed: %s", #condition)

/* Check |b - A x| with PETSc's own product.  */
PetscErrorCode check_residual (Mat a, Vec b, Vec x, bool is_transposed);
PetscErrorCode solve_and_check (struct system *s);
PetscErrorCode solve_expecting (struct system *s, KSPConvergedReason reason);
/* CALL, or KSPSolve, must raise an error whose message has these WORDS.  */
#define REFUSED(call, words) (PetscPushErrorHandler (PetscReturnErrorHandler, NULL), check_error (call, words))
PetscErrorCode check_error (PetscErrorCode error, const char *words);
PetscErrorCode solve_refused (struct system *s, const char *words);
/* What KSPView prints must match the extended regular expression.  */
PetscErrorCode check_view (KSP ksp, const char *pattern);
bool is_parallel (void);

typedef PetscErrorCode scenario_function (struct system *s);
scenario_function solve_from_guess, solve_transposed, precondition_with_other_matrix, multiply_by_shell, solve_floating,
    solve_with_penalties, solve_saddle_point, solve_many, follow_iterations, apply_linear_map;
scenario_function change_values, change_pattern, change_unannounced, lag_preconditioner, solve_nonlinear, step_in_time;
scenario_function run_out_of_iterations, ask_too_much, survive_bad_values, survive_error, solve_indefinite,
    refuse_other_types, solve_preonly;
