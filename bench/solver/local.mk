EXTRA_DIST += bench/solver/run
SOLVER_ROUNDS = 3

if BUILD_SOLVER
if HAVE_PETSC
EXTRA_PROGRAMS = bench/solver/petsc
CLEANFILES += bench/solver/petsc
bench_solver_petsc_SOURCES = bench/solver/petsc.c
bench_solver_petsc_CPPFLAGS = $(AM_CPPFLAGS) $(PETSC_CFLAGS:-I%=-isystem %)
bench_solver_petsc_LDADD = libsolverio.la $(PETSC_LIBS)
LINT_CPPFLAGS += $(PETSC_CFLAGS:-I%=-isystem %)
bench-solver: bench/solver/petsc
endif

# PROBLEMS picks from euler:N, poisson:N, reader and device.
.PHONY: bench-solver
bench-solver: all
	@$(MKDIR_P) bench/solver && $(srcdir)/bench/solver/run $(SOLVER_ROUNDS) $(PROBLEMS)

BENCH_TARGETS += bench-solver
endif
