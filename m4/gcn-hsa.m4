# Find the HSA headers.
AC_DEFUN([GCN_CHECK_HSA], [AC_CHECK_HEADERS([hsa/hsa.h])])
