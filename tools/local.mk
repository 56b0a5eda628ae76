if BUILD_TOOLS
tools_cppflags = $(AM_CPPFLAGS) -DPKGLIBDIR='"$(pkglibdir)"' \
  -DPKGLIBDIR_FROM_BINDIR="\"`realpath -ms --relative-to='$(bindir)' '$(pkglibdir)'`\""

noinst_LTLIBRARIES += libtools.la
libtools_la_SOURCES = \
  tools/devices.c tools/devices.h \
  tools/layout.c tools/layout.h \
  tools/program.c tools/program.h \
  tools/support.c tools/support.h \
  tools/typos.c tools/typos.h
libtools_la_CPPFLAGS = $(tools_cppflags)
libtools_la_LIBADD = libcommon.la
dist_man_MANS += tools/gcn-run.1 tools/gcn-info.1

BUILT_SOURCES += tools/setting-names.inc
CLEANFILES += tools/setting-names.inc
tools/setting-names.inc: docs/settings.md
	$(AM_V_GEN)$(MKDIR_P) tools && grep -oE '`(SOFT)?GCN_[A-Z_]+`' $< | sort -u | sed 's/`\(.*\)`/"\1",/' > $@

bin_PROGRAMS += gcn-run
gcn_run_SOURCES = \
  tools/gcn-run.c \
  tools/run-options.c tools/run-options.h \
  tools/run-rank.c tools/run-rank.h \
  tools/run-standalone.c tools/run-standalone.h
gcn_run_LDADD = libtools.la

bin_PROGRAMS += gcn-info
gcn_info_SOURCES = \
  tools/gcn-info.c \
  tools/survey-print.c tools/survey.c tools/survey.h \
  tools/toolchain.c tools/toolchain.h
gcn_info_CPPFLAGS = $(AM_CPPFLAGS) $(TOOLS_CFLAGS)
gcn_info_LDADD = libtools.la $(TOOLS_LIBS)
endif
LINT_CPPFLAGS += -DPKGLIBDIR='""' -DPKGLIBDIR_FROM_BINDIR='""'
