# make check-hardware: the suites and benchmarks on a real GPU, in one report.
HARDWARE_TESTS = offload arithmetic csmith plugin shim solver user-cases
HARDWARE_BENCHMARKS = bench-plugin $(filter bench-shim bench-solver,$(BENCH_TARGETS))
DISTCLEANFILES += hardware-report.txt rehearsal-report.txt
CLEAN_DIRS += testsuite/results-hardware

.PHONY: check-hardware
check-hardware: all examples/cg
	@MAKE='$(MAKE)' REHEARSAL='$(REHEARSAL)' JOBS='$(JOBS)' GCC_TARBALL='$(GCC_TARBALL)' \
	  $(srcdir)/testsuite/hardware/report $(OFFLOAD_ARCH) '$(HARDWARE_TESTS)' '$(HARDWARE_BENCHMARKS)'
