# The engines were tuned on the first set and not on the second.
DEVICE_BENCHMARKS = triad scale dot stencil2d stencil3d csr blocks matmul nbody mandelbrot histogram lookup montecarlo \
  calls tiny heat upwind
DEVICE_UNTUNED = transpose filter clusters collatz sort
# GCC's library computes their square roots a bit at a time.
DEVICE_FLOORS = nbody montecarlo
DEVICE_SIZE = large
DEVICE_OPTIMISATION = O3
DEVICE_ARCH = $(OFFLOAD_ARCH)
DEVICE_CC = $(OFFLOAD_CC)
# A command that goes before the compiler and the programs, such as one that enters another system's root.
DEVICE_PREFIX =

device_bench_dir = bench/device/$(notdir $(DEVICE_CC))-$(DEVICE_ARCH)-$(DEVICE_OPTIMISATION)
device_bench_names = $(DEVICE_BENCHMARKS) $(DEVICE_UNTUNED)
device_bench_fortran = heat upwind
device_bench_binaries = $(sort \
  $(foreach build,openmp openacc native,$(patsubst %,$(device_bench_dir)/%-$(build),$(device_bench_names))) \
  $(foreach name,mandelbrot empty,$(device_bench_dir)/$(name)-openmp $(device_bench_dir)/$(name)-openacc))
device_bench_offload = -$(DEVICE_OPTIMISATION) -foffload=amdgcn-amdhsa \
  '-foffload-options=-march=$(subst gfx803,fiji,$(DEVICE_ARCH)) -lm' $(OFFLOAD_LDFLAGS)
device_bench_flags_openmp = -fopenmp $(device_bench_offload)
device_bench_flags_openacc = -fopenacc $(device_bench_offload)
device_bench_flags_native = -fopenmp -O3 -march=native -foffload=disable -DHOST_ONLY
device_bench_sources = $(firstword $(wildcard $(srcdir)/bench/device/$(1).c) \
  $(srcdir)/bench/device/$(1).f90) $(if $(filter $(1),$(device_bench_fortran)),$(srcdir)/bench/device/frame.c)

EXTRA_DIST += bench/device/bench.h bench/device/run bench/device/table.awk bench/device/chart.awk \
  bench/device/empty.c bench/device/frame.c \
  $(patsubst %,bench/device/%.c,$(filter-out $(device_bench_fortran),$(device_bench_names))) \
  $(patsubst %,bench/device/%.f90,$(device_bench_fortran))
CLEAN_DIRS += bench/device/*-O?

$(device_bench_binaries): bench/offloads.h $(wildcard $(srcdir)/bench/device/*.[chf] $(srcdir)/bench/device/*.f90)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(DEVICE_PREFIX) $(DEVICE_CC) $(device_bench_flags_$(lastword $(subst -, ,$(@F)))) \
	  $(call device_bench_sources,$(firstword $(subst -, ,$(@F)))) -o $@ -lm

# The solver is as configure had it built, so another compiler or processor leaves it out.
if BUILD_SOLVER
DEVICE_SOLVER = $(if $(filter $(device_bench_dir),bench/device/$(notdir $(OFFLOAD_CC))-$(OFFLOAD_ARCH)-O3),bench/solver/ours)
endif

.PHONY: bench-device
bench-device: all $(device_bench_binaries) $(DEVICE_SOLVER)
	@$(DEVICE_PREFIX) $(srcdir)/bench/device/run ./gcn-run $(device_bench_dir) $(DEVICE_SIZE) '$(DEVICE_SOLVER)' \
	  '$(DEVICE_FLOORS)' '$(DEVICE_BENCHMARKS)' '$(DEVICE_UNTUNED)'

if BUILD_DEVICE
if HAVE_OFFLOAD_FC
BENCH_TARGETS += bench-device
endif
endif
