if BUILD_DEVICE
# What executes kernels; both front doors link it.
noinst_LTLIBRARIES += libengine.la
libengine_la_SOURCES = \
  device/machine/fault.h \
  device/machine/grace.c device/machine/grace.h \
  device/machine/processor.h \
  device/machine/space.c device/machine/space.h
endif
