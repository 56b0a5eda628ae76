EXTRA_DIST += bench/petsc/run

if BUILD_PETSC
BENCH_TARGETS += bench-petsc
endif

# PROBLEMS picks from euler:N and poisson:N.
.PHONY: bench-petsc
bench-petsc: all bench/solver/petsc
	@$(srcdir)/bench/petsc/run $(SOLVER_ROUNDS) $(PROBLEMS)
