if BUILD_SHIM
lib_LTLIBRARIES += libgomp-shim.la
libgomp_shim_la_SOURCES = \
  libgomp-shim/abi.h \
  libgomp-shim/acc-copies.c libgomp-shim/acc-data.c libgomp-shim/acc-devices.c libgomp-shim/acc-directives.c \
  libgomp-shim/acc-queues.c libgomp-shim/acc-shutdown.c libgomp-shim/acc.h \
  libgomp-shim/backlog.c libgomp-shim/backlog.h \
  libgomp-shim/check/check.c libgomp-shim/check/check.h \
  libgomp-shim/check/clauses.c libgomp-shim/check/clauses.h \
  libgomp-shim/check/contents.c \
  libgomp-shim/check/declared.c \
  libgomp-shim/check/findings.c \
  libgomp-shim/check/items.c libgomp-shim/check/items.h \
  libgomp-shim/check/names.c libgomp-shim/check/names.h \
  libgomp-shim/check/queues.c \
  libgomp-shim/check/report.c libgomp-shim/check/report.h \
  libgomp-shim/check/tasks.c \
  libgomp-shim/check/turns.c libgomp-shim/check/turns.h \
  libgomp-shim/deferred.c libgomp-shim/deferred.h \
  libgomp-shim/directive.c libgomp-shim/directive.h \
  libgomp-shim/explain.c libgomp-shim/explain.h \
  libgomp-shim/fallback.c libgomp-shim/fallback.h \
  libgomp-shim/journal.c libgomp-shim/journal.h \
  libgomp-shim/libgomp.c libgomp-shim/libgomp.def libgomp-shim/libgomp.h \
  libgomp-shim/observe.c libgomp-shim/observe.h \
  libgomp-shim/omp-async.c libgomp-shim/omp-directives.c libgomp-shim/omp-memory.c \
  libgomp-shim/plugin.c libgomp-shim/plugin.h \
  libgomp-shim/present.c libgomp-shim/present.h \
  libgomp-shim/profile.c libgomp-shim/profile.h \
  libgomp-shim/registry.c libgomp-shim/registry.h \
  libgomp-shim/routine.c libgomp-shim/routine.h \
  libgomp-shim/site.c libgomp-shim/site.h \
  libgomp-shim/source.c libgomp-shim/source.h \
  libgomp-shim/support.c libgomp-shim/support.h \
  libgomp-shim/text.c libgomp-shim/text.h \
  libgomp-shim/timeline.c libgomp-shim/timeline.h \
  libgomp-shim/trace.c libgomp-shim/trace.h
libgomp_shim_la_CPPFLAGS = $(AM_CPPFLAGS) $(SHIM_CFLAGS)
libgomp_shim_la_LIBADD = libcommon.la $(SHIM_LIBS)
# Its calls to its own routines must not reach a libgomp that was loaded first; and the plugin keeps pointers into it.
libgomp_shim_la_LDFLAGS = -no-undefined -Wl,--no-undefined -Wl,-Bsymbolic-functions -Wl,-z,nodelete
pkginclude_HEADERS += include/omp-shim.h
pkgconfig_DATA += gomp-shim.pc

if HAVE_OFFLOAD_FC
libgomp_shim_la_SOURCES += libgomp-shim/fortran.c libgomp-shim/fortran-attach.c
shim_modulesdir = $(pkgincludedir)
shim_modules_DATA = libgomp-shim/openacc.mod libgomp-shim/omp_lib_shim.mod
CLEANFILES += $(shim_modules_DATA) libgomp-shim/openacc_of_gcc.mod

# gfortran does not touch a module file whose contents stay the same.
make_shim_module = $(MKDIR_P) $(@D) && $(OFFLOAD_FC) -fsyntax-only -ffree-line-length-none -J$(@D) $< && touch $@
libgomp-shim/openacc.mod: libgomp-shim/openacc.F90 libgomp-shim/fortran-pointers.def
	$(AM_V_GEN)$(make_shim_module)
libgomp-shim/omp_lib_shim.mod: libgomp-shim/omp_lib_shim.F90
	$(AM_V_GEN)$(make_shim_module)
endif
endif
EXTRA_DIST += libgomp-shim/fortran-pointers.def libgomp-shim/openacc.F90 libgomp-shim/omp_lib_shim.F90
