# gcn-run and gcn-info; libgomp-shim.
AC_DEFUN([GCN_CHECK_TOOLS], [
AC_ARG_ENABLE([tools], [AS_HELP_STRING([--disable-tools], [do not build gcn-run and gcn-info])],
              [], [enable_tools=yes])
AC_ARG_ENABLE([shim], [AS_HELP_STRING([--disable-shim], [do not build libgomp-shim])], [], [enable_shim=yes])
AS_IF([test "$enable_tools" = yes], [
  PKG_CHECK_MODULES([TOOLS], [jansson], [],
    [AC_MSG_ERROR([gcn-info needs Jansson (libjansson-dev); or use --disable-tools])])])
AS_IF([test "$enable_shim" = yes], [
  PKG_CHECK_MODULES([SHIM], [libdw jansson >= 2.11], [],
    [AC_MSG_ERROR([libgomp-shim needs libdw and Jansson (libdw-dev, libjansson-dev); or use --disable-shim])])
  AC_CHECK_HEADER([xxhash.h], [], [AC_MSG_ERROR([libgomp-shim needs xxhash.h (libxxhash-dev); or use --disable-shim])])])
AC_CONFIG_FILES([gomp-shim.pc:libgomp-shim/gomp-shim.pc.in])
AM_CONDITIONAL([BUILD_TOOLS], [test "$enable_tools" = yes])
AM_CONDITIONAL([BUILD_SHIM], [test "$enable_shim" = yes])
GCN_SUMMARY([gcn-run and gcn-info], [$enable_tools])
GCN_SUMMARY([libgomp-shim], [$enable_shim])
])
