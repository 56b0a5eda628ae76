check_PROGRAMS += test-ranges
test_ranges_SOURCES = testsuite/common/test-ranges.c
test_ranges_LDADD = libcommon.la
