# libgomp opens the plugin by the name libgomp-plugin-gcn.so.1.
pkglib_LTLIBRARIES += libgomp-plugin-gcn.la
libgomp_plugin_gcn_la_SOURCES = \
  plugin/buffer.c plugin/buffer.h \
  plugin/console.c plugin/console.h \
  plugin/copy.c plugin/copy.h \
  plugin/device.c plugin/device.h \
  plugin/ending.c plugin/ending.h \
  plugin/entry.h \
  plugin/entry-device.c \
  plugin/entry-interop.c \
  plugin/entry-launch.c \
  plugin/entry-memory.c \
  plugin/entry-shared.c \
  plugin/entry-stream.c \
  plugin/executable.c plugin/executable.h \
  plugin/fault.c plugin/fault.h \
  plugin/fence.c plugin/fence.h \
  plugin/fit.c plugin/fit.h \
  plugin/fortran.c plugin/fortran.h \
  plugin/grid.c plugin/grid.h \
  plugin/hsa-calls.def \
  plugin/image.c plugin/image.h \
  plugin/launch.c plugin/launch.h \
  plugin/libgomp.c plugin/libgomp.h \
  plugin/memory.c plugin/memory.h \
  plugin/observe.c plugin/observe.h \
  plugin/options.c plugin/options.h \
  plugin/queue.c plugin/queue.h \
  plugin/rectangle.c plugin/rectangle.h \
  plugin/region.c plugin/region.h \
  plugin/relay.c plugin/relay.h \
  plugin/report.c plugin/report.h \
  plugin/rpc-libc.c plugin/rpc-libc.h \
  plugin/rpc-port.c plugin/rpc-port.h \
  plugin/rpc-printf.c plugin/rpc-printf.h \
  plugin/runtime.c plugin/runtime.h \
  plugin/service.c \
  plugin/spans.c plugin/spans.h \
  plugin/standalone.c \
  plugin/stream.c plugin/stream.h \
  plugin/work.c plugin/work.h \
  plugin/worker-count.c plugin/worker-count.h \
  plugin/workspace.c plugin/workspace.h
libgomp_plugin_gcn_la_LIBADD = libcommon.la
libgomp_plugin_gcn_la_LDFLAGS = -module -version-info 1:0:0 -no-undefined -Wl,--no-undefined -Wl,--as-needed \
  -Wl,--version-script=$(srcdir)/plugin/exports.map
EXTRA_libgomp_plugin_gcn_la_DEPENDENCIES = plugin/exports.map
EXTRA_DIST += plugin/exports.map
