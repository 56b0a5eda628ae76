check_PROGRAMS += print-archs
print_archs_SOURCES = testsuite/matrix/print-archs.c
print_archs_LDADD = libcommon.la

# make check-releases: detection of the released libgomps that no Debian system here loads, from conda-forge.
MICROMAMBA = micromamba
CLEAN_DIRS += testsuite/releases

testsuite/releases/libgomp/%/lib/libgomp.so:
	$(AM_V_GEN)$(MICROMAMBA) create --quiet --yes --no-deps --override-channels --channel conda-forge \
	  --prefix $(abs_builddir)/testsuite/releases/libgomp/$* libgomp=$*

.PHONY: check-releases
check-releases: $(foreach gcc,13 15 16,testsuite/releases/libgomp/$(gcc)/lib/libgomp.so)
	@$(MAKE) $(AM_MAKEFLAGS) check ONLY=plugin/generations.exp TESTDATA=testsuite/releases RESULTS=$(matrix_results)/releases

# make check-matrix: this very build under Debian 13's libgomp 14, with code from GCC 12, 13 and 14; then a native
# build there.  Takes root's rights.  Each part is also a target of its own.
ROOTS = $(abs_builddir)/roots
MATRIX_TESTS = offload plugin faults check matrix/libgomp.exp matrix/mixed.exp user-cases hsa/unified.exp
MATRIX_ARCHS = gfx90a gfx900 gfx908 gfx1030 gfx1100
matrix_results = $(abs_builddir)/testsuite/results-matrix
native_build = debian13-build
CLEAN_DIRS += testsuite/results-matrix $(native_build) libgomp-13

enter = $(abs_top_srcdir)/testsuite/matrix/enter
in_gcc_14 = $(enter) $(ROOTS)/gcc-14

# Everything runs in GCC 14's system, and reaches the older compilers through the outer one.
cc_12 = $(enter) /outer $(OFFLOAD_CC)
fc_12 = $(enter) /outer $(OFFLOAD_FC)
cc_13 = $(enter) /outer $(enter) $(ROOTS)/gcc-13 gcc-13
fc_13 = $(enter) /outer $(enter) $(ROOTS)/gcc-13 gfortran-13
cc_14 = gcc-14
fc_14 = gfortran-14
config_14 = OFFLOAD_ARCHS {gfx906 $(MATRIX_ARCHS) gfx90c gfx1036 gfx1103} OLDER_CC {$(cc_12)}
libgomp = 14
with_gcc = TEST_WRAPPER='$(in_gcc_14)' \
  TEST_OVERRIDES='LIBGOMP $(libgomp) OFFLOAD_CC {$(cc_$(1))} OFFLOAD_FC {$(fc_$(1))} $(config_$(1))'

$(ROOTS)/gcc-13.made:
	$(srcdir)/testsuite/matrix/make-root $(ROOTS)/gcc-13 13 gcc-13-source
	touch $@

$(ROOTS)/gcc-14.made: $(srcdir)/bootstrap
	$(srcdir)/testsuite/matrix/make-root $(ROOTS)/gcc-14 14 gcc-14-source xz-utils
	$(in_gcc_14) $(abs_top_srcdir)/bootstrap packages
	touch $@

matrix_versions = 12 13 14
matrix_parts = $(addprefix check-matrix-,$(matrix_versions) libgomp-13 gcc $(matrix_versions:%=solver-%) native bench)
.PHONY: check-matrix $(matrix_parts)
$(matrix_parts): $(ROOTS)/gcc-14.made
check-matrix-13 check-matrix-solver-13: | $(ROOTS)/gcc-13.made

check-matrix:
	@status=0; for part in $(matrix_parts); do \
	  echo "== $$part"; $(MAKE) $(AM_MAKEFLAGS) $$part || status=1; \
	done; $(srcdir)/testsuite/matrix/table $(matrix_results)/*; exit $$status

$(matrix_versions:%=check-matrix-%): check-matrix-%:
	@$(MAKE) $(AM_MAKEFLAGS) check ONLY='$(or $(ONLY),$(MATRIX_TESTS))' RESULTS=$(matrix_results)/libgomp-$(libgomp)-gcc-$* \
	  $(call with_gcc,$*)

# No Debian release has libgomp 13, whose calls to a plugin are like no other's.
libgomp_13 = $(abs_builddir)/libgomp-13/build/.libs/libgomp.so.1
$(libgomp_13): | $(ROOTS)/gcc-13.made
	rm -rf libgomp-13 && $(MKDIR_P) libgomp-13/build
	tar -C libgomp-13 -xf $(ROOTS)/gcc-13/usr/src/gcc-13/gcc-13*.tar.* --strip-components=1 --wildcards \
	  --no-wildcards-match-slash '*/libgomp' '*/include' '*/config*' '*/install-sh' '*/ltmain.sh' '*/depcomp' '*/missing' \
	  '*/gcc/BASE-VER'
	cd libgomp-13/build && unset MAKEFLAGS && ../libgomp/configure --quiet --disable-multilib --disable-static \
	  --disable-werror --enable-offload-targets=amdgcn-amdhsa CFLAGS=-O1 && make -s libgomp.la >/dev/null

check-matrix-libgomp-13: $(libgomp_13)
	@status=0; $(foreach gcc,12 13,ROOT_LIBGOMP=$(libgomp_13) $(MAKE) $(AM_MAKEFLAGS) check-matrix-$(gcc) \
	  libgomp=13 || status=1;) exit $$status

# The first architecture in full and a fifth of the suite for the others, unless SAMPLE says otherwise.
check-matrix-gcc: VARIANTS = tiered stock
check-matrix-gcc: SAMPLE =
check-matrix-gcc:
	@status=0; for arch in $(or $(ARCH),$(MATRIX_ARCHS)); do \
	  sample=20; test $$arch != $(firstword $(MATRIX_ARCHS)) || sample=100; \
	  $(MAKE) $(AM_MAKEFLAGS) check-gcc ARCH=$$arch SAMPLE=$(or $(SAMPLE),$$sample) VARIANTS='$(VARIANTS)' \
	    GCC_TARBALL="`ls $(ROOTS)/gcc-14/usr/src/gcc-14/gcc-14*.tar.*`" GCC_SOURCE=testsuite/gcc-source-14 \
	    GCC_RESULTS=$(matrix_results) $(call with_gcc,14) || status=1; \
	done; exit $$status

$(native_build)/Makefile: | $(ROOTS)/gcc-14.made
	$(MKDIR_P) $(@D) && $(in_gcc_14) env -C $(@D) $(abs_top_srcdir)/configure --config-cache --enable-werror

native_make = $(in_gcc_14) make -C $(native_build) $(AM_MAKEFLAGS)

check-matrix-native: $(native_build)/Makefile
	$(native_make) check RESULTS=$(matrix_results)/native

check-matrix-bench: $(native_build)/Makefile
	$(native_make) all bench-plugin

# The solver needs that system's libraries, so it is tested in the native build.  Another compiler's kernels must be
# built afresh, and must not stay.
forget_kernels = test $* = 14 || (cd $(native_build) && rm -rf solver/objects/acc* solver/objects/omp* .libs/*/*-gfx*.so)
$(matrix_versions:%=check-matrix-solver-%): check-matrix-solver-%: $(native_build)/Makefile
	@$(forget_kernels); status=0; for arch in $(or $(ARCH),gfx906 $(if $(filter 14,$*),$(MATRIX_ARCHS))); do \
	  $(native_make) check ONLY='$(or $(ONLY),solver)' OFFLOAD_CC='$(cc_$*)' OFFLOAD_ARCH=$$arch \
	    ARCH=$$arch SOLVER_MODULES="$(filter host-%,$(SOLVER_MODULES)) acc-$$arch omp-$$arch" \
	    RESULTS=$(matrix_results)/solver-gcc-$*-$$arch || status=1; \
	done; $(forget_kernels); exit $$status
