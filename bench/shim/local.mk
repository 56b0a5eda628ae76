EXTRA_DIST += bench/shim/empty-region.c bench/shim/run
SHIM_ROUNDS = 15
shim_benchmarks = bench/shim/empty-openacc bench/shim/empty-openmp
CLEANFILES += $(shim_benchmarks)

$(shim_benchmarks): bench/shim/empty-%: bench/shim/empty-region.c bench/offloads.h
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(OFFLOAD_CC) -g -O2 -f$* $(OFFLOAD_FLAGS) $(OFFLOAD_LDFLAGS) $< -o $@

.PHONY: bench-shim
bench-shim: all $(shim_benchmarks)
	@$(srcdir)/bench/shim/run ./gcn-run $(SHIM_ROUNDS) $(shim_benchmarks)

if BUILD_SHIM
BENCH_TARGETS += bench-shim
endif
