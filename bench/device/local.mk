DEVICE_BENCHMARKS = triad scale dot stencil2d stencil3d csr blocks matmul nbody mandelbrot histogram lookup montecarlo \
  calls tiny
DEVICE_OPTIMISATION = O3
DEVICE_SIZE = large
DEVICE_CC = $(OFFLOAD_CC)
DEVICE_FLAGS = $(OFFLOAD_FLAGS)
device_bench_dir = bench/device/$(notdir $(DEVICE_CC))-$(lastword $(subst =, ,$(DEVICE_FLAGS)))-$(DEVICE_OPTIMISATION)
device_bench_binaries = $(foreach api,openmp openacc,$(patsubst %,$(device_bench_dir)/%-$(api),$(DEVICE_BENCHMARKS) empty))
device_bench_link = $(AM_V_CCLD)$(MKDIR_P) $(@D) && $(DEVICE_CC) -$(DEVICE_OPTIMISATION) -f$(lastword $(subst -, ,$@)) \
  $(DEVICE_FLAGS) -foffload-options=-lm $(OFFLOAD_LDFLAGS) $< -o $@ -lm

EXTRA_DIST += bench/device/bench.h bench/device/run $(patsubst %,bench/device/%.c,$(DEVICE_BENCHMARKS) empty)
CLEAN_DIRS += bench/device/*-O?

$(device_bench_dir)/%-openmp: bench/device/%.c bench/device/bench.h
	$(device_bench_link)
$(device_bench_dir)/%-openacc: bench/device/%.c bench/device/bench.h
	$(device_bench_link)

.PHONY: bench-device
bench-device: all $(device_bench_binaries)
	@$(srcdir)/bench/device/run ./gcn-run $(device_bench_dir) $(DEVICE_SIZE) $(DEVICE_BENCHMARKS)

if BUILD_DEVICE
BENCH_TARGETS += bench-device
endif
