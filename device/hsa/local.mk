if BUILD_DEVICE
# What both front doors put around the engine.
noinst_LTLIBRARIES += libmachine.la
libmachine_la_SOURCES = \
  device/check/check.h \
  device/check/instrument.c device/check/instrument.h \
  device/check/propagate.c device/check/propagate.h \
  device/check/place.c \
  device/check/races.c \
  device/check/undefined.c \
  device/check/waits.c \
  device/check/watch.c device/check/watch.h \
  device/machine/aql.c device/machine/aql.h \
  device/machine/bell.c device/machine/bell.h \
  device/machine/block.c device/machine/block.h \
  device/machine/dma.c device/machine/dma.h \
  device/machine/ending.c device/machine/ending.h \
  device/machine/gpu.c device/machine/gpu.h \
  device/machine/interrupt.c device/machine/interrupt.h \
  device/machine/launch-log.c device/machine/launch-log.h \
  device/machine/report.c device/machine/report.h \
  device/machine/scheduler.c device/machine/scheduler.h \
  device/machine/source.c device/machine/source.h \
  device/machine/unified.c device/machine/unified.h \
  device/machine/window.c device/machine/window.h
libmachine_la_CPPFLAGS = $(AM_CPPFLAGS) $(ELFUTILS_CFLAGS)
# The checker's loops over lanes must vectorise.
libmachine_la_CFLAGS = $(AM_CFLAGS) -ftree-vectorize
libmachine_la_LIBADD = $(ELFUTILS_LIBS)

pkglib_LTLIBRARIES += libhsa-softgcn.la
libhsa_softgcn_la_SOURCES = \
  device/hsa/agent.c \
  device/hsa/copy.c \
  device/hsa/door.h \
  device/hsa/event.c \
  device/hsa/executable.c \
  device/hsa/loader.c device/hsa/loader.h \
  device/hsa/pool.c \
  device/hsa/queue.c \
  device/hsa/runtime.c \
  device/hsa/signal.c
libhsa_softgcn_la_CPPFLAGS = $(AM_CPPFLAGS) $(ELFUTILS_CFLAGS)
# The version script alone decides what is exported.
libhsa_softgcn_la_CFLAGS = $(AM_CFLAGS) -fvisibility=default -fno-semantic-interposition
libhsa_softgcn_la_LIBADD = libmachine.la libengine.la libcommon.la
libhsa_softgcn_la_LDFLAGS = -version-info 1 -Wl,--no-undefined -Wl,-z,nodelete -Wl,-Bsymbolic \
  -Wl,--version-script=$(srcdir)/device/hsa/exports.map
EXTRA_libhsa_softgcn_la_DEPENDENCIES = device/hsa/exports.map
endif
EXTRA_DIST += device/hsa/exports.map
