# make check-tsan: the tests of async queues and host threads, on a plugin and device built with ThreadSanitizer.
TSAN_TESTS = hsa faults offload/*-data.c plugin/*async* plugin/*thread*
TSAN_GCC_TESTS = *async* *wait* *thread* *task* */lib-7? */lib-8? */target-3[2-4].c
CLEAN_DIRS += tsan

tsan/Makefile:
	$(MKDIR_P) tsan && cd tsan && $(abs_top_srcdir)/configure --quiet CC='$(CC)' CFLAGS='-O2 -g -fsanitize=thread' \
	  CPPFLAGS='$(HSA_CPPFLAGS)' LLVM_CONFIG='$(LLVM_CONFIG)' OFFLOAD_CC=false \
	  --disable-solver --disable-shim --disable-thunk

.PHONY: check-tsan
check-tsan: tsan/Makefile
	$(MAKE) $(AM_MAKEFLAGS) -C tsan all hsa-client
	$(MAKE) $(AM_MAKEFLAGS) check VARIANTS=tsan ONLY='$(TSAN_TESTS)'
	$(MAKE) $(AM_MAKEFLAGS) check-gcc VARIANTS=tsan ONLY='$(TSAN_GCC_TESTS)'
