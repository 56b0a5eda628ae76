# The software device needs elfutils and xxHash; its JIT needs LLVM's C API.
AC_DEFUN([GCN_CHECK_DEVICE], [
AC_ARG_ENABLE([device], [AS_HELP_STRING([--disable-device], [do not build the software GCN device])],
              [], [enable_device=yes])
AC_ARG_ENABLE([jit], [AS_HELP_STRING([--disable-jit], [give the software device only its interpreter])],
              [], [AS_CASE([$host_cpu], [x86_64], [enable_jit=$enable_device], [enable_jit=no])])
AC_ARG_VAR([LLVM_CONFIG], [llvm-config of LLVM 19])
AS_IF([test "$enable_device" = yes], [
  PKG_CHECK_MODULES([ELFUTILS], [libelf libdw], [],
    [AC_MSG_ERROR([the software device needs libelf and libdw (libelf-dev, libdw-dev); or use --disable-device])])
  AC_CHECK_HEADER([xxhash.h], [],
    [AC_MSG_ERROR([the software device needs xxhash.h (libxxhash-dev); or use --disable-device])])
], [enable_jit=no])
AS_IF([test "$enable_jit" = yes], [
  AC_PATH_PROGS([LLVM_CONFIG], [llvm-config-19 llvm-config])
  AS_CASE([`${LLVM_CONFIG:-false} --version`], [19.*|2?.*], [],
    [AC_MSG_ERROR([the JIT needs LLVM 19 or later (llvm-19-dev); set LLVM_CONFIG or use --disable-jit])])
  AC_SUBST([LLVM_CPPFLAGS], ["-isystem `$LLVM_CONFIG --includedir`"])
  AC_SUBST([LLVM_LIBS], ["`$LLVM_CONFIG --ldflags --libs --link-shared | tr '\n' ' '`"])
  AC_DEFINE([HAVE_JIT], [1], [Define if the software device has its JIT.])
])
AM_CONDITIONAL([BUILD_DEVICE], [test "$enable_device" = yes])
AM_CONDITIONAL([BUILD_JIT], [test "$enable_jit" = yes])
])
