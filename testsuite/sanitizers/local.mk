# make check-asan and check-tsan: the tests, in build trees of those names where all our code is instrumented.
# The offloading programs are not, but they link the sanitizer's runtime.
asan_flags = -fsanitize=address,undefined
tsan_flags = -fsanitize=thread
asan_make = SOLVER_MODULES='$(filter host-generic %-$(OFFLOAD_ARCH),$(SOLVER_MODULES))'
# ThreadSanitizer cannot see how libgomp orders the solver's threads, or ROCr its own.
tsan_configure = --disable-solver --disable-thunk
asan_variants = tiered rocr
tsan_variants = tiered
CLEAN_DIRS += asan tsan

# These test builds and installations of their own.
unsanitized_tests = docs fuzz installed matrix
sanitized_tests = $(filter-out $(unsanitized_tests),$(notdir $(patsubst %/,%,$(wildcard $(srcdir)/testsuite/*/))))

asan/Makefile tsan/Makefile: %/Makefile:
	$(MKDIR_P) $* && cd $* && $(abs_top_srcdir)/configure --quiet CC='$(CC) $($*_flags)' CFLAGS='-O2 -g' \
	  CPPFLAGS='$(HSA_CPPFLAGS)' LLVM_CONFIG='$(LLVM_CONFIG)' OFFLOAD_CC='$(OFFLOAD_CC)' $($*_configure)

.PHONY: check-asan check-tsan
check-asan check-tsan: check-%: %/Makefile
	$(MAKE) $(AM_MAKEFLAGS) -C $* all $($*_make)
	cd $* && $(abs_top_srcdir)/testsuite/sanitizers/run $* $(MAKE) $(AM_MAKEFLAGS) check $($*_make) \
	  ONLY='$(or $(ONLY),$(sanitized_tests))' VARIANTS='$(or $(SANITIZER_VARIANTS),$($*_variants))' \
	  OFFLOAD_LDFLAGS='$(OFFLOAD_LDFLAGS) -Wl,--push-state,--no-as-needed,-l$*,--pop-state' \
	  TESTDATA='$(if $(TESTDATA),$(abspath $(TESTDATA)))'
