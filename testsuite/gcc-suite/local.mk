# make check-gcc: the offloading tests of GCC's own libgomp suite, unpacked from the distribution's source package.
GCC_MAJOR = $(shell $(OFFLOAD_CC) -dumpversion | cut -d. -f1)
GCC_TARBALL = $(firstword $(wildcard /usr/src/gcc-$(GCC_MAJOR)/gcc-$(GCC_MAJOR)*.tar.*))
SAMPLE = 100
# The device libraries' debugging information is half of an image, and carrying it along takes most of a link's time.
GCC_SUITE_FLAGS = -foffload-options=-Wl,--strip-debug
GCC_SOURCE = testsuite/gcc-source
GCC_RESULTS = testsuite/results-gcc
CLEAN_DIRS += testsuite/gcc-source* $(GCC_RESULTS)

$(GCC_SOURCE):
	@test -f '$(GCC_TARBALL)' || { \
	  echo "GCC's sources were not found: install gcc-$(GCC_MAJOR)-source, or set GCC_TARBALL" >&2; exit 1; }
	$(AM_V_GEN)rm -rf $@.tmp && $(MKDIR_P) $@.tmp && tar -C $@.tmp -xf '$(GCC_TARBALL)' --strip-components=1 \
	  --wildcards --no-wildcards-match-slash '*/libgomp' '*/include' '*/gcc/testsuite/lib' \
	  '*/gcc/testsuite/*/goacc' '*/gcc/testsuite/gfortran.fortran-torture' && mv $@.tmp $@

.PHONY: check-gcc
check-gcc: VARIANTS = tiered
check-gcc: all testsuite/site.exp | $(GCC_SOURCE)
	@status=0; for variant in $(VARIANTS); do \
	  echo "GCC's suite for $(or $(ARCH),$(OFFLOAD_ARCH)), variant $$variant"; \
	  VARIANTS=$$variant SAMPLE='$(SAMPLE)' GCC_SUITE_FLAGS='$(GCC_SUITE_FLAGS)' $(RUN_TESTS) \
	    $(GCC_RESULTS)/$(or $(ARCH),$(OFFLOAD_ARCH))-$$variant --tool libgomp \
	    --srcdir $(abs_top_builddir)/$(GCC_SOURCE)/libgomp/testsuite \
	    --global_init $(abs_top_srcdir)/testsuite/gcc-suite/settings.exp || status=1; \
	done; exit $$status
