ACLOCAL_AMFLAGS = -I m4
AM_MAKEFLAGS = --no-print-directory
AM_CPPFLAGS = -include config.h -I$(top_srcdir) $(HSA_CPPFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -fvisibility=hidden $(WARNING_CFLAGS)

pkgconfigdir = $(libdir)/pkgconfig

# Each directory's local.mk adds to these.
bin_PROGRAMS =
check_PROGRAMS =
noinst_PROGRAMS =
lib_LTLIBRARIES =
pkglib_LTLIBRARIES =
noinst_LTLIBRARIES =
check_LTLIBRARIES =
include_HEADERS =
pkginclude_HEADERS =
pkgconfig_DATA =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
DISTCLEANFILES =
CLEAN_DIRS =
EXTRA_DIST = LICENSE bootstrap docs $(notdir $(wildcard $(srcdir)/*.md))
LINT_CPPFLAGS =

include common/local.mk
include include/local.mk
include plugin/local.mk
include libgomp-shim/local.mk
include device/local.mk
include device/hsa/local.mk
include device/kmt/local.mk
include solver/local.mk
include solver/petsc/local.mk
include tools/local.mk
include examples/local.mk
include bench/local.mk
include testsuite/local.mk
include scripts/local.mk

clean-local:
	rm -rf $(CLEAN_DIRS)
