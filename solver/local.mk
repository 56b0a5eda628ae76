kernel_sources = \
  solver/kernels/double.c solver/kernels/factor.h solver/kernels/interface.h solver/kernels/invert.h \
  solver/kernels/iterate.h solver/kernels/module.c solver/kernels/openacc.c solver/kernels/openmp.c \
  solver/kernels/pack.h solver/kernels/queue.c solver/kernels/queue.h solver/kernels/refine.h \
  solver/kernels/single.c solver/kernels/slices.h solver/kernels/target.h solver/kernels/target-amdgcn.h \
  solver/kernels/target-host.h solver/kernels/target-nvptx.h solver/kernels/vectorised.h
EXTRA_DIST += $(kernel_sources) solver/gcnsolve.f90

if BUILD_SOLVER
# Threads on the host, with no image for any device.
HOST_OPENMP = -fopenmp -foffload=disable

lib_LTLIBRARIES += libgcnsolve.la
include_HEADERS += include/gcnsolve.h
pkgconfig_DATA += gcnsolve.pc
libgcnsolve_la_SOURCES = \
  solver/aggregate.c solver/aggregate.h \
  solver/api.c \
  solver/context.c solver/context.h \
  solver/device.c solver/device.h \
  solver/direct.c solver/direct.h \
  solver/input.c solver/input.h \
  solver/matrix.h solver/merge.c \
  solver/krylov.c solver/krylov.h \
  solver/layout.c solver/layout.h \
  solver/level.c solver/level.h \
  solver/multigrid.c solver/multigrid.h \
  solver/ordering.c solver/ordering.h \
  solver/refine.c solver/solver.h solver/strategy.c \
  solver/sums.c solver/sums.h \
  solver/survey.c solver/survey.h \
  solver/system.c solver/system.h
libgcnsolve_la_CFLAGS = $(AM_CFLAGS) $(HOST_OPENMP)
libgcnsolve_la_LDFLAGS = -no-undefined -version-info 0:0:0 -Wc,-foffload=disable
libgcnsolve_la_LIBADD = libcommon.la -lklu -lm
EXTRA_libgcnsolve_la_DEPENDENCIES = $(solver_modules)

noinst_LTLIBRARIES += libsolverio.la
libsolverio_la_SOURCES = \
  solver/io/decimal.h solver/io/lines.h solver/io/matrix-market.c solver/io/matrix-market.h \
  solver/io/euler.c solver/io/poisson.c solver/io/problems.c solver/io/problems.h solver/io/tetrahedra.h \
  solver/io/room.h solver/io/sparse.h solver/io/triplets.h
libsolverio_la_CFLAGS = $(AM_CFLAGS) $(HOST_OPENMP)
libsolverio_la_LIBADD = -lgomp -lm

bin_PROGRAMS += gcn-solve
dist_man_MANS += tools/gcn-solve.1
gcn_solve_SOURCES = \
  tools/gcn-solve.c tools/gcn-solve.h \
  tools/gcn-solve-input.c tools/gcn-solve-options.c tools/gcn-solve-output.c tools/gcn-solve-plot.c
gcn_solve_CPPFLAGS = $(AM_CPPFLAGS) $(GCN_SOLVE_CFLAGS)
gcn_solve_LDADD = libgcnsolve.la libsolverio.la libcommon.la $(GCN_SOLVE_LIBS)

# Kernel modules.  The library finds them in a directory beside itself, here as where it is installed.
solver_modules = $(SOLVER_MODULES:%=.libs/$(PACKAGE)/gcnsolve-%.so)
solver_moduledir = $(pkglibdir)
solver_module_DATA = $(solver_modules)
CLEAN_DIRS += solver/objects .libs/$(PACKAGE)

# Sums and division vectorise only if they may be rearranged.  -ffast-math would also hide NaNs.
KERNEL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -O3 -fPIC -fvisibility=hidden -fno-tree-loop-distribute-patterns \
  -fassociative-math -freciprocal-math -fno-signed-zeros -fno-trapping-math $(WARNING_CFLAGS)
# When it follows jumps, CSE in GCC 12 and 13 takes a vector comparison for true in all lanes once it is true in any.
AMDGCN_KERNEL_FLAGS = -foffload=amdgcn-amdhsa -DFOR_AMDGCN -fno-cse-follow-jumps
kernel_cc_acc = $(OFFLOAD_CC) -fopenacc $(AMDGCN_KERNEL_FLAGS)
kernel_cc_omp = $(OFFLOAD_CC) -fopenmp $(AMDGCN_KERNEL_FLAGS)
kernel_cc_nvptx = $(NVPTX_CC) -fopenacc -foffload=nvptx-none -DFOR_NVPTX
kernel_cc_generic = $(CC) $(CFLAGS) $(HOST_OPENMP)
kernel_cc_avx2 = $(kernel_cc_generic) -mavx2 -mfma
kernel_cc_avx512 = $(kernel_cc_avx2) -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512
kernel_units_acc = queue openacc
kernel_units_omp = queue openmp
kernel_units_nvptx = $(kernel_units_acc)
kernel_objects = $(foreach unit,single double module $(kernel_units_$(1)),solver/objects/$(1)/$(unit).o)
.SECONDARY: $(foreach flavour,acc omp nvptx generic avx2 avx512,$(call kernel_objects,$(flavour)))

solver/objects/%.o: $(kernel_sources)
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	  $(kernel_cc_$(*D)) $(KERNEL_CFLAGS) -c $(srcdir)/solver/kernels/$(*F).c -o $@

# An object holds no GCN code yet, so it serves every architecture.  The vectoriser's report is kept for the tests.
# GCC 12's offload tables need text relocations.
link_offload_module = $(MKDIR_P) $(@D) && rm -f solver/objects/$(@F).vectorised && \
  $(kernel_cc_$(1)) $(KERNEL_CFLAGS) -shared -Wl,-z,notext $(LDFLAGS) $^ -o $@ \
  -foffload-options='-march=$(subst gfx803,fiji,$*) -fopt-info-vec-optimized=solver/objects/$(@F).vectorised'

.libs/$(PACKAGE)/gcnsolve-acc-%.so: $(call kernel_objects,acc)
	$(AM_V_CCLD)$(call link_offload_module,acc)
.libs/$(PACKAGE)/gcnsolve-omp-%.so: $(call kernel_objects,omp)
	$(AM_V_CCLD)$(call link_offload_module,omp)
.libs/$(PACKAGE)/gcnsolve-acc-nvptx.so: $(call kernel_objects,nvptx)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && \
	  $(kernel_cc_nvptx) $(KERNEL_CFLAGS) -shared -Wl,-z,notext $(LDFLAGS) $^ -o $@ $(NVPTX_FLAGS)
.libs/$(PACKAGE)/gcnsolve-host-%.so: $(call kernel_objects,%)
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(kernel_cc_$*) -shared $(LDFLAGS) $^ -lm -o $@
endif

# The Fortran wrapper is static: like its module file, it suits only the compiler that built it.
if BUILD_SOLVER_FORTRAN
lib_LIBRARIES = libgcnsolve-fortran.a
libgcnsolve_fortran_a_SOURCES =
libgcnsolve_fortran_a_AR = $(AR) cr
libgcnsolve_fortran_a_LIBADD = solver/objects/gcnsolve.o
pkgconfig_DATA += gcnsolve-fortran.pc
solver_fortrandir = $(pkglibdir)/fortran
solver_fortran_DATA = solver/objects/gcnsolve.mod

solver/objects/gcnsolve.mod: solver/objects/gcnsolve.o ;
solver/objects/gcnsolve.o: solver/gcnsolve.f90
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	  $(FC) -std=f2018 -fPIC -frecursive -Wall -Wextra $(filter -Werror,$(WARNING_CFLAGS)) $(FCFLAGS) -J$(@D) -c $< -o $@
endif
