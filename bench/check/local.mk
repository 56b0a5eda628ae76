EXTRA_DIST += bench/check/run
CHECK_SIZE = small

.PHONY: bench-check
bench-check: all $(device_bench_binaries)
	@$(srcdir)/bench/check/run ./gcn-run $(CHECK_SIZE) \
	  $(foreach api,openmp openacc,$(patsubst %,$(device_bench_dir)/%-$(api),$(device_bench_names)))

if BUILD_SHIM
if BUILD_DEVICE
if HAVE_OFFLOAD_FC
BENCH_TARGETS += bench-check
endif
endif
endif
