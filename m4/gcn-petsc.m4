# libgcnpetsc, for the PETSc that GCN_CHECK_SOLVER found.  It uses private headers, so it serves that build alone.
AC_DEFUN([GCN_CHECK_PETSC], [
AC_ARG_WITH([petsc], [AS_HELP_STRING([--with-petsc],
  [build the plug-in for the PETSc that pkg-config finds (default: if there is one that suits)])], [], [with_petsc=auto])
AS_CASE([$with_petsc], [yes|no|auto], [],
  [AC_MSG_ERROR([--with-petsc takes no directory; put PETSc's lib/pkgconfig on PKG_CONFIG_PATH instead])])
PETSC_CPPFLAGS=`echo " $PETSC_CFLAGS" | sed 's/ -I/ -isystem /g'`
AC_SUBST([PETSC_CPPFLAGS])
gcn_obstacle=
AS_IF([test "$with_petsc" = no], [gcn_obstacle="--without-petsc"],
      [test "$enable_solver" != yes], [gcn_obstacle="it needs the solver"],
      [test "$gcn_have_petsc" != yes], [gcn_obstacle="pkg-config does not find PETSc and mpi (libpetsc-real-dev)"],
  [gcn_saved_cppflags=$CPPFLAGS
   CPPFLAGS="$CPPFLAGS $PETSC_CPPFLAGS"
   GCN_PETSC_NEEDS([PETSC_VERSION_GE (3, 18, 0) && PETSC_VERSION_LT (3, 23, 0)], [PETSc 3.18 to 3.22])
   GCN_PETSC_NEEDS([defined PETSC_USE_REAL_DOUBLE && !defined PETSC_USE_COMPLEX], [a PETSc with real, double scalars])
   GCN_PETSC_NEEDS([!defined PETSC_USE_64BIT_INDICES], [a PETSc with 32-bit indices])
   GCN_PETSC_NEEDS([defined PETSC_USE_SHARED_LIBRARIES], [a PETSc with shared libraries])
   CPPFLAGS=$gcn_saved_cppflags
   AC_CHECK_HEADER([xxhash.h], [], [: "${gcn_obstacle:=it needs xxhash.h (libxxhash-dev)}"])])
AS_IF([test "$with_petsc" = yes && test -n "$gcn_obstacle"],
      [AC_MSG_ERROR([cannot build the PETSc plug-in: $gcn_obstacle])])
AM_CONDITIONAL([BUILD_PETSC], [test -z "$gcn_obstacle"])
AS_IF([test -z "$gcn_obstacle"], [gcn_petsc_summary=yes], [gcn_petsc_summary="no: $gcn_obstacle"])
GCN_SUMMARY([PETSc plug-in], [$gcn_petsc_summary])
])

# GCN_PETSC_NEEDS(CONDITION, WHAT): name the first thing that is missing in gcn_obstacle.
AC_DEFUN([GCN_PETSC_NEEDS], [
AC_PREPROC_IFELSE([AC_LANG_SOURCE([[#include <petscversion.h>
#if !($1)
#error unsuitable
#endif]])], [], [: "${gcn_obstacle:=it needs $2}"])])
