AC_PREREQ([2.69])
AC_INIT([gomp-gcn], [0.2.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.15 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AM_PROG_AR
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat compiler warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

GCN_CHECK_HSA
GCN_CHECK_OFFLOAD_COMPILER
GCN_CHECK_DEVICE
GCN_SUMMARY([Software device], [$enable_device])
GCN_SUMMARY([Its JIT], [$enable_jit])
GCN_CHECK_THUNK
GCN_CHECK_TOOLS
GCN_CHECK_SOLVER
GCN_CHECK_PETSC

m4_foreach_w([part], [DEVICE JIT THUNK TOOLS SHIM SOLVER],
  [AM_COND_IF([BUILD_]part, [], [DISABLED_PARTS="$DISABLED_PARTS part"])
])
AC_SUBST([DISABLED_PARTS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
GCN_PRINT_SUMMARY
