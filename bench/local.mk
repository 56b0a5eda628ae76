# Each benchmark is a target bench-NAME, added to BENCH_TARGETS by its directory's local.mk.
BENCH_TARGETS =
EXTRA_DIST += bench/offloads.h

# One after another even under make -j, as benchmarks that share the cores disturb each other.
.PHONY: bench
bench: all
	@status=0; for target in $(BENCH_TARGETS); do \
	  echo "== $$target"; $(MAKE) $(AM_MAKEFLAGS) $$target || status=1; \
	done; exit $$status

include bench/shim/local.mk
include bench/plugin/local.mk
include bench/solver/local.mk
include bench/petsc/local.mk
include bench/device/local.mk
include bench/check/local.mk
