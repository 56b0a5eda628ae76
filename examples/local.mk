EXTRA_DIST += examples/cg.c examples/euler.f90 examples/solve.c
CLEANFILES += examples/cg

examples/cg: examples/cg.c $(wildcard $(srcdir)/solver/io/*)
	$(AM_V_CCLD)$(MKDIR_P) examples && \
	  $(or $(OFFLOAD_CC),$(error configure found no GCC that offloads to AMD GCN)) -O3 -fopenacc $(WARNING_CFLAGS) \
	  $(OFFLOAD_FLAGS) $(OFFLOAD_LDFLAGS) $(srcdir)/examples/cg.c -o $@

.PHONY: demo
demo: all examples/cg
	ACC_DEVICE_TYPE=radeon ./gcn-run examples/cg poisson:40
LINT_CPPFLAGS += -idirafter $(abs_top_srcdir)/include
