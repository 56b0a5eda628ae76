# GCN_SUMMARY(LABEL, VALUE): add a line to the summary that ends configure.  VALUE may hold shell variables.
AC_DEFUN([GCN_SUMMARY], [gcn_summary="$gcn_summary$as_nl`printf '  %-28s' '$1'`$2"])

AC_DEFUN([GCN_PRINT_SUMMARY], [AC_MSG_RESULT([$as_nl$PACKAGE_STRING, to be installed in $prefix$gcn_summary$as_nl])])
