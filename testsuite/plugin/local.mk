# -rpath makes libtool build a shared library, though this one is never installed.
check_LTLIBRARIES += libhsa-layer.la
libhsa_layer_la_SOURCES = testsuite/plugin/layer.c testsuite/plugin/layer.h
libhsa_layer_la_LDFLAGS = -module -avoid-version -rpath /nonexistent

check_PROGRAMS += test-spans
test_spans_SOURCES = testsuite/plugin/spans.c plugin/spans.c
test_spans_CFLAGS = $(AM_CFLAGS)
