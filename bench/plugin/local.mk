EXTRA_DIST += bench/plugin/regions.c bench/plugin/run bench/plugin/table.awk
PLUGIN_ROUNDS = 3
region_benchmarks = bench/plugin/openacc bench/plugin/openmp
solve_benchmarks = bench/plugin/cg-openacc bench/plugin/cg-openmp
CLEANFILES += $(region_benchmarks) $(solve_benchmarks)
link_plugin_benchmark = $(MKDIR_P) $(@D) && $(OFFLOAD_CC) -O2 -f$* $(OFFLOAD_FLAGS) $(OFFLOAD_LDFLAGS) $< -o $@

$(region_benchmarks): bench/plugin/%: bench/plugin/regions.c
	$(AM_V_CCLD)$(link_plugin_benchmark)

$(solve_benchmarks): bench/plugin/cg-%: examples/cg.c
	$(AM_V_CCLD)$(link_plugin_benchmark)

# CASES=region, threads, copy and so on picks the cases whose names start so.
.PHONY: bench-plugin
bench-plugin: all $(region_benchmarks) $(solve_benchmarks)
	@$(srcdir)/bench/plugin/run $(PLUGIN_ROUNDS) '$(CASES)'

BENCH_TARGETS += bench-plugin
