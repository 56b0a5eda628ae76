# Tests are found by looking (docs/testing.md); a directory needs a local.mk only for programs that make builds.
CLEANFILES += testsuite/site.exp

# Make variables that tests see, as $config(NAME).
TEST_CONFIG = abs_top_srcdir abs_top_builddir CC MAKE HSA_CPPFLAGS \
  OFFLOAD_CC OFFLOAD_FC OFFLOAD_ARCH OFFLOAD_ARCHS OFFLOAD_LDFLAGS
VARIANTS = interp jit
RESULTS = testsuite/results
SEED = 1
CSMITH_COUNT = 5
DEBIAN13 = $(abs_builddir)/debian13
# TEST_WRAPPER is a command to run the harness under; TEST_OVERRIDES is a Tcl list of replacements for TEST_CONFIG.
RUN_TESTS = ARCH='$(ARCH)' ONLY='$(ONLY)' JOBS='$(JOBS)' SEED='$(SEED)' DEBIAN13='$(DEBIAN13)' \
  CSMITH_COUNT='$(CSMITH_COUNT)' TESTDATA='$(TESTDATA)' RUNTESTFLAGS='$(RUNTESTFLAGS)' \
  TEST_OVERRIDES='$(TEST_OVERRIDES)' $(TEST_WRAPPER) $(srcdir)/testsuite/run-tests

# Always written anew, as make's command line may change the variables.
.PHONY: testsuite/site.exp
testsuite/site.exp:
	$(AM_V_at)$(MKDIR_P) testsuite && { \
	  $(foreach name,build host target,echo 'set $(name)_triplet $(host_triplet)';) \
	  $(foreach name,$(TEST_CONFIG),echo 'set config($(name)) {$($(name))}';) } > $@

check-local: testsuite/site.exp $(check_PROGRAMS) $(check_LTLIBRARIES)
	@VARIANTS='$(VARIANTS)' $(RUN_TESTS) $(RESULTS) --tool gcn \
	  --srcdir $(abs_top_srcdir)/testsuite all.exp

CLEAN_DIRS += testsuite/results testsuite/cache

# As tests are not listed anywhere, distribute whatever is not a product of a build in the source tree.
dist-hook:
	tar -C $(srcdir) -c --exclude='results*' --exclude=cache --exclude='gcc-source*' --exclude=site.exp --exclude='.*' \
	  --exclude='*.o' --exclude='*.l[oa]' --exclude='*~' testsuite | tar -C $(distdir) -x

include testsuite/gcc-suite/local.mk
include testsuite/common/local.mk
include testsuite/isa/local.mk
include testsuite/matrix/local.mk
include testsuite/sanitizers/local.mk
include testsuite/hsa/local.mk
include testsuite/tools/local.mk
include testsuite/plugin/local.mk
include testsuite/solver/local.mk
include testsuite/petsc/local.mk
include testsuite/fuzz/local.mk
include testsuite/injection/local.mk
include testsuite/load/local.mk
include testsuite/installed/local.mk
include testsuite/hardware/local.mk
