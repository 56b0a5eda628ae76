# The stand-in for libhsakmt, which puts AMD's runtime on the software device, needs that library's headers.
AC_DEFUN([GCN_CHECK_THUNK], [
AC_ARG_ENABLE([thunk], [AS_HELP_STRING([--disable-thunk], [do not build the driver stand-in behind gcn-run --rocr])])
gcn_thunk=no
AS_IF([test "$enable_device" = yes && test "$enable_thunk" != no], [
  gcn_saved_cppflags=$CPPFLAGS
  CPPFLAGS="$HSA_CPPFLAGS $CPPFLAGS"
  AC_CHECK_HEADERS([hsakmt/hsakmt.h hsakmt.h], [gcn_thunk=yes; break], [gcn_thunk="no (needs libhsakmt-dev)"])
  CPPFLAGS=$gcn_saved_cppflags])
AS_IF([test "$enable_thunk" = yes && test "$gcn_thunk" != yes],
      [AC_MSG_ERROR([--enable-thunk needs the software device and hsakmt.h (libhsakmt-dev)])])
AM_CONDITIONAL([BUILD_THUNK], [test "$gcn_thunk" = yes])
GCN_SUMMARY([ROCr on it], [$gcn_thunk])
])
