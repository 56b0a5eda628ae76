EXTRA_DIST += bench/plugin/regions.c bench/plugin/run bench/plugin/table.awk
PLUGIN_ROUNDS = 3
region_benchmarks = bench/plugin/openacc bench/plugin/openmp
CLEANFILES += $(region_benchmarks)

$(region_benchmarks): bench/plugin/%: bench/plugin/regions.c
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(OFFLOAD_CC) -O2 -f$* $(OFFLOAD_FLAGS) $(OFFLOAD_LDFLAGS) $< -o $@

# CASES=region, threads, copy and so on picks the cases whose names start so.
.PHONY: bench-plugin
bench-plugin: all $(region_benchmarks)
	@$(srcdir)/bench/plugin/run $(PLUGIN_ROUNDS) '$(CASES)'

BENCH_TARGETS += bench-plugin
