if BUILD_THUNK
# It has a directory of its own, installed or not, so that it hides the system's library only when asked to.
kmtdir = $(pkglibdir)/kmt
kmt_LTLIBRARIES = kmt/libhsakmt.la
kmt_libhsakmt_la_SOURCES = \
  device/kmt/blit.c \
  device/kmt/code.c \
  device/kmt/compute.c \
  device/kmt/driver.c \
  device/kmt/event.c \
  device/kmt/fixed.c \
  device/kmt/memory.c \
  device/kmt/queue.c \
  device/kmt/sdma.c \
  device/kmt/thunk.h \
  device/kmt/topology.c
kmt_libhsakmt_la_LIBADD = libmachine.la libengine.la libcommon.la
kmt_libhsakmt_la_LDFLAGS = -version-info 1 -Wl,--no-undefined -Wl,-z,nodelete -Wl,-Bsymbolic \
  -Wl,--version-script=$(srcdir)/device/kmt/exports.map
EXTRA_kmt_libhsakmt_la_DEPENDENCIES = device/kmt/exports.map

noinst_SCRIPTS = .libs/kmt
.libs/kmt: kmt/libhsakmt.la
	$(AM_V_GEN)$(MKDIR_P) .libs && rm -f $@ && $(LN_S) ../kmt/.libs $@
endif
EXTRA_DIST += device/kmt/exports.map
