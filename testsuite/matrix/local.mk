# make check-matrix: this very build under Debian 13's libgomp 14, with programs from GCC 12, 13 and 14; then a native
# build there.  Takes root's rights.  Each part is also a target of its own.
ROOTS = $(abs_builddir)/roots
MATRIX_TESTS = offload plugin matrix user-cases hsa/unified.exp
MATRIX_ARCHS = gfx90a gfx900 gfx908 gfx1030 gfx1100
CLEAN_DIRS += testsuite/results-matrix debian13-build

enter = $(abs_top_srcdir)/testsuite/matrix/enter
in_gcc_14 = $(enter) $(ROOTS)/gcc-14

# The harness runs in GCC 14's system, and reaches the older compilers through the outer one.
compilers_12 = OFFLOAD_CC {$(enter) /outer $(OFFLOAD_CC)} OFFLOAD_FC {$(enter) /outer $(OFFLOAD_FC)}
compilers_13 = OFFLOAD_CC {$(enter) /outer $(enter) $(ROOTS)/gcc-13 gcc-13} \
  OFFLOAD_FC {$(enter) /outer $(enter) $(ROOTS)/gcc-13 gfortran-13}
compilers_14 = OFFLOAD_CC gcc-14 OFFLOAD_FC gfortran-14 OFFLOAD_ARCHS {gfx906 $(MATRIX_ARCHS)} \
  OLDER_CC {$(enter) /outer $(OFFLOAD_CC)}

$(ROOTS)/gcc-13/usr/bin/gcc-13:
	$(srcdir)/testsuite/matrix/make-root $(ROOTS)/gcc-13 13

$(ROOTS)/gcc-14/usr/bin/gcc-14:
	$(srcdir)/testsuite/matrix/make-root $(ROOTS)/gcc-14 14 gcc-14-source xz-utils
	$(in_gcc_14) $(abs_top_srcdir)/bootstrap packages

matrix_parts = check-matrix-12 check-matrix-13 check-matrix-14 check-matrix-gcc check-matrix-native check-matrix-bench
.PHONY: check-matrix $(matrix_parts)
$(matrix_parts): $(ROOTS)/gcc-13/usr/bin/gcc-13 $(ROOTS)/gcc-14/usr/bin/gcc-14

check-matrix:
	@status=0; for part in $(matrix_parts); do \
	  echo "== $$part"; $(MAKE) $(AM_MAKEFLAGS) $$part || status=1; \
	done; exit $$status

check-matrix-12 check-matrix-13 check-matrix-14:
	@$(MAKE) $(AM_MAKEFLAGS) check ONLY='$(or $(ONLY),$(MATRIX_TESTS))' RESULTS=testsuite/results-matrix/$(@:check-matrix-%=gcc-%) \
	  TEST_WRAPPER='$(in_gcc_14)' TEST_OVERRIDES='$(compilers_$(@:check-matrix-%=%))'

# The first architecture in full and a fifth of the suite for the others, unless SAMPLE says otherwise.
check-matrix-gcc: VARIANTS = tiered stock
check-matrix-gcc: SAMPLE =
check-matrix-gcc:
	@status=0; sample=100; for arch in $(or $(ARCH),$(MATRIX_ARCHS)); do \
	  $(MAKE) $(AM_MAKEFLAGS) check-gcc ARCH=$$arch SAMPLE=$(or $(SAMPLE),$$sample) VARIANTS='$(VARIANTS)' \
	    GCC_TARBALL="`ls $(ROOTS)/gcc-14/usr/src/gcc-14/gcc-14*.tar.*`" GCC_SOURCE=testsuite/gcc-source-14 \
	    GCC_RESULTS=testsuite/results-matrix TEST_WRAPPER='$(in_gcc_14)' TEST_OVERRIDES='$(compilers_14)' || status=1; \
	  sample=20; \
	done; exit $$status

debian13-build/Makefile: | $(ROOTS)/gcc-14/usr/bin/gcc-14
	$(MKDIR_P) debian13-build && $(in_gcc_14) env -C debian13-build $(abs_top_srcdir)/configure --enable-werror

check-matrix-native: debian13-build/Makefile
	$(in_gcc_14) make -C debian13-build $(AM_MAKEFLAGS) check

check-matrix-bench: debian13-build/Makefile
	$(in_gcc_14) make -C debian13-build $(AM_MAKEFLAGS) all bench-plugin
