# make fuzz: the parsers under libFuzzer, AddressSanitizer and UndefinedBehaviorSanitizer.
FUZZ_CC = clang-19
FUZZ_SECONDS = 600
FUZZ_OPTIONS = -max_total_time=$(FUZZ_SECONDS)
FUZZ_TARGETS = code-object decoder matrix-market settings cache-file
CLEAN_DIRS += fuzz
TEST_CONFIG += FUZZ_CC

fuzz_flags = -std=gnu11 -g -O1 -pthread -fsanitize=address,undefined -fno-sanitize-recover=all
fuzz_sources = $(libcommon_la_SOURCES) $(libengine_la_SOURCES) $(libmachine_la_SOURCES) $(libhsa_softgcn_la_SOURCES) \
  solver/io/matrix-market.c
fuzz_objects = $(patsubst %.c,fuzz/%.fuzz-o,$(filter %.c,$(fuzz_sources)))
.PRECIOUS: fuzz/%.fuzz-o

fuzz/%.fuzz-o: %.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && $(FUZZ_CC) $(fuzz_flags) -fsanitize=fuzzer-no-link -w -MMD -MP -MF $(@:.fuzz-o=.d) \
	  $(DEFS) -I. $(AM_CPPFLAGS) $(ELFUTILS_CFLAGS) -c $< -o $@
-include $(wildcard $(fuzz_objects:.fuzz-o=.d))

$(FUZZ_TARGETS:%=fuzz/%): fuzz/%: fuzz/testsuite/fuzz/%.fuzz-o $(fuzz_objects)
	$(AM_V_CCLD)$(FUZZ_CC) $(fuzz_flags) -fsanitize=fuzzer $^ $(ELFUTILS_LIBS) -lm -o $@

fuzz/seed-program: testsuite/tools/where.c
	$(AM_V_CCLD)$(MKDIR_P) fuzz && $(OFFLOAD_CC) -fopenacc -s -foffload=amdgcn-amdhsa -foffload-options=-march=gfx906 \
	  $(OFFLOAD_LDFLAGS) $< -o $@

.PHONY: fuzz
fuzz: $(FUZZ_TARGETS:%=fuzz/%) fuzz/seed-program
	@cd fuzz && status=0 && for target in $(FUZZ_TARGETS); do \
	  $(abs_top_srcdir)/testsuite/fuzz/run $$target $(FUZZ_OPTIONS) || status=1; \
	done; exit $$status
