noinst_LTLIBRARIES += libcommon.la
libcommon_la_SOURCES = \
  common/arch.c common/arch.h \
  common/check.c common/check.h \
  common/clock.h \
  common/error.c common/error.h \
  common/hsa-api.h \
  common/hsa-library.c common/hsa-library.h \
  common/images.c common/images.h \
  common/json-text.h \
  common/libgomp-file.c common/libgomp-file.h \
  common/paths.c common/paths.h \
  common/ranges.c common/ranges.h \
  common/rank.c common/rank.h \
  common/settings.c common/settings.h \
  common/shim-hooks.h \
  common/stamp.h \
  common/standalone.h \
  common/thread.h
