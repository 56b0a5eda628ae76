if BUILD_DEVICE
check_PROGRAMS += isa-decode isa-run
isa_decode_SOURCES = testsuite/isa/decode.c
isa_decode_LDADD = libengine.la libcommon.la
isa_run_SOURCES = testsuite/isa/run.c
isa_run_LDADD = libengine.la libcommon.la
endif
TEST_CONFIG += LLVM_CONFIG
