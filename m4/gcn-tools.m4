# gcn-run, gcn-info and libgomp-shim.
AC_DEFUN([GCN_CHECK_TOOLS], [
AC_ARG_ENABLE([tools], [AS_HELP_STRING([--disable-tools], [do not build gcn-run and gcn-info])],
              [], [enable_tools=yes])
AM_CONDITIONAL([BUILD_TOOLS], [test "$enable_tools" = yes])
])
