EXTRA_DIST += bench/solver/run bench/solver/run-gpu
SOLVER_ROUNDS = 3
solver_benchmarks =

if BUILD_SOLVER
BENCH_TARGETS += bench-solver
solver_benchmarks += bench/solver/ours
if HAVE_PETSC
solver_benchmarks += bench/solver/petsc
LINT_CPPFLAGS += $(PETSC_CFLAGS:-I%=-isystem %)
endif
if HAVE_CUSPARSE
solver_gpu_peer = bench/solver/cusparse
LINT_CPPFLAGS += -isystem $(CUDA_HOME)/include
endif
endif

EXTRA_PROGRAMS = bench/solver/ours bench/solver/petsc bench/solver/resident bench/solver/cusparse
CLEANFILES += bench/solver/ours bench/solver/petsc bench/solver/resident bench/solver/cusparse
bench_solver_ours_SOURCES = bench/solver/ours.c bench/solver/problem.h
bench_solver_ours_CFLAGS = $(AM_CFLAGS) $(HOST_OPENMP)
bench_solver_ours_LDADD = libgcnsolve.la libsolverio.la
bench_solver_petsc_SOURCES = bench/solver/petsc.c
bench_solver_petsc_CPPFLAGS = $(AM_CPPFLAGS) $(PETSC_CFLAGS:-I%=-isystem %)
bench_solver_petsc_LDADD = libsolverio.la $(PETSC_LIBS)
bench_solver_resident_SOURCES = bench/solver/resident.c bench/solver/phases.h
bench_solver_resident_CFLAGS = $(bench_solver_ours_CFLAGS)
bench_solver_resident_LDADD = $(bench_solver_ours_LDADD)
bench_solver_cusparse_SOURCES = bench/solver/cusparse.c bench/solver/cusparse-factors.h
bench_solver_cusparse_CFLAGS = $(bench_solver_ours_CFLAGS) -isystem $(CUDA_HOME)/include
bench_solver_cusparse_LDFLAGS = -L$(CUDA_HOME)/lib64 -R$(CUDA_HOME)/lib64
bench_solver_cusparse_LDADD = libsolverio.la -lcusparse -lcublas -lcudart

# PROBLEMS picks from euler:N, poisson:N, reader and device.
.PHONY: bench-solver
bench-solver: all $(solver_benchmarks)
	@$(srcdir)/bench/solver/run $(SOLVER_ROUNDS) $(PROBLEMS)

# This needs a real GPU, so make bench leaves it out.
.PHONY: bench-solver-gpu
bench-solver-gpu: all bench/solver/resident $(solver_gpu_peer)
	@$(srcdir)/bench/solver/run-gpu $(PROBLEMS)
