# Find hsa.h, which stands in an hsa/ directory or not, among the system's headers or under a ROCm prefix.
# Sets HSA_CPPFLAGS, and HAVE_HSA_HSA_H for common/hsa-api.h.
AC_DEFUN([GCN_CHECK_HSA], [
AC_ARG_WITH([rocm], [AS_HELP_STRING([--with-rocm=DIR],
  [take the HSA headers from DIR (default: the system's, then $ROCM_PATH, then /opt/rocm)])])
AS_CASE([$with_rocm],
  ['' | yes], [set system "${ROCM_PATH:-/opt/rocm}" /opt/rocm],
  [no], [set system],
  [set -- "$with_rocm"])

AC_MSG_CHECKING([for the HSA headers])
gcn_hsa_header=
gcn_saved_cppflags=$CPPFLAGS
for gcn_root; do
  for gcn_subdir in hsa/ ''; do
    AS_IF([test "$gcn_root" = system], [HSA_CPPFLAGS=],
          [test -f "$gcn_root/include/${gcn_subdir}hsa.h"], [HSA_CPPFLAGS="-isystem $gcn_root/include"],
          [continue])
    CPPFLAGS="$HSA_CPPFLAGS $gcn_saved_cppflags"
    AC_COMPILE_IFELSE([AC_LANG_PROGRAM([[#include <${gcn_subdir}hsa.h>
#include <${gcn_subdir}hsa_ext_amd.h>]], [[hsa_amd_memory_pool_t pool;]])], [gcn_hsa_header=${gcn_subdir}hsa.h])
    test -z "$gcn_hsa_header" || break 2
  done
done
CPPFLAGS=$gcn_saved_cppflags
AC_MSG_RESULT([${gcn_hsa_header:-no}])

AS_CASE([$gcn_hsa_header],
  [''], [AC_MSG_ERROR([hsa.h and hsa_ext_amd.h were not found; install libhsa-runtime-dev, or name a ROCm
installation with --with-rocm=DIR])],
  [hsa/*], [AC_DEFINE([HAVE_HSA_HSA_H], [1], [Define if the HSA headers stand in an hsa/ directory.])])
AC_SUBST([HSA_CPPFLAGS])
GCN_SUMMARY([HSA headers], [<$gcn_hsa_header> ($gcn_root)])
])
