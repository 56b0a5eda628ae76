noinst_LTLIBRARIES += libcommon.la
libcommon_la_SOURCES = \
  common/arch.c common/arch.h \
  common/error.c common/error.h \
  common/hsa-api.h \
  common/settings.c common/settings.h
