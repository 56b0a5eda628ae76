EXTRA_DIST += bench/solver/run
SOLVER_ROUNDS = 3
solver_benchmarks =

if BUILD_SOLVER
BENCH_TARGETS += bench-solver
solver_benchmarks += bench/solver/ours
if HAVE_PETSC
solver_benchmarks += bench/solver/petsc
LINT_CPPFLAGS += $(PETSC_CFLAGS:-I%=-isystem %)
endif
endif

EXTRA_PROGRAMS = bench/solver/ours bench/solver/petsc
CLEANFILES += bench/solver/ours bench/solver/petsc
bench_solver_ours_SOURCES = bench/solver/ours.c
bench_solver_ours_LDADD = libgcnsolve.la libsolverio.la
bench_solver_petsc_SOURCES = bench/solver/petsc.c
bench_solver_petsc_CPPFLAGS = $(AM_CPPFLAGS) $(PETSC_CFLAGS:-I%=-isystem %)
bench_solver_petsc_LDADD = libsolverio.la $(PETSC_LIBS)

# PROBLEMS picks from euler:N, poisson:N, reader and device.
.PHONY: bench-solver
bench-solver: all $(solver_benchmarks)
	@$(srcdir)/bench/solver/run $(SOLVER_ROUNDS) $(PROBLEMS)
