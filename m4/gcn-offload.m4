# Find the compilers that offload to AMD GCN, and the architectures that they can link programs for.
#
#   OFFLOAD_CC, OFFLOAD_FC  the compilers, with conditionals HAVE_OFFLOAD_CC and HAVE_OFFLOAD_FC
#   OFFLOAD_ARCHS           every architecture that links, by its gfx name
#   OFFLOAD_ARCH            the one that the solver, examples and benchmarks are built for
#   OFFLOAD_FLAGS           selects it; pass it when compiling and linking, beside -fopenmp or -fopenacc
#   OFFLOAD_LDFLAGS         for programs: GCC 12 would put text relocations into a PIE

# _GCN_OFFLOAD_LINKS(COMPILER, FLAGS, SOURCE): a shell command that succeeds if SOURCE links with OpenMP.
AC_DEFUN([_GCN_OFFLOAD_LINKS], [AC_RUN_LOG([$1 -fopenmp $2 $OFFLOAD_LDFLAGS $3 -o conftest$ac_exeext >&2])])

AC_DEFUN([GCN_CHECK_OFFLOAD_COMPILER], [
AC_ARG_VAR([OFFLOAD_CC], [GCC with amdgcn offloading (default: gcc)])
AC_ARG_VAR([OFFLOAD_FC], [the matching gfortran])
AC_ARG_WITH([offload-arch],
  [AS_HELP_STRING([--with-offload-arch=gfxN], [build offloading code for this architecture (default: gfx906)])])
: "${OFFLOAD_CC:=gcc}"
: "${OFFLOAD_FC:=`echo "$OFFLOAD_CC" | sed 's,gcc\(@<:@^/@:>@*\)$,gfortran\1,'`}"
OFFLOAD_LDFLAGS=-no-pie

gcn_offload_flags ()
{
  echo "-foffload=amdgcn-amdhsa -foffload-options=-march=$[1]" | sed s/gfx803/fiji/
}

AC_CACHE_CHECK([which AMD architectures $OFFLOAD_CC offloads to], [gcn_cv_offload_archs], [
  cat > conftest.c <<_EOF
int main (void)
{
#pragma omp target
  ;
}
_EOF
  gcn_cv_offload_archs=
  for gcn_arch in gfx803 gfx900 gfx906 gfx908 gfx90a gfx90c gfx1030 gfx1036 gfx1100 gfx1103; do
    gcn_flags=`gcn_offload_flags $gcn_arch`
    AS_IF([_GCN_OFFLOAD_LINKS([$OFFLOAD_CC], [$gcn_flags], [conftest.c])],
          [gcn_cv_offload_archs="${gcn_cv_offload_archs:+$gcn_cv_offload_archs }$gcn_arch"])
  done
  rm -f conftest.c conftest$ac_exeext
  : "${gcn_cv_offload_archs:=none}"])

OFFLOAD_ARCHS=${gcn_cv_offload_archs#none}
AS_CASE([" $OFFLOAD_ARCHS "],
  [*" ${with_offload_arch:-gfx906} "*], [OFFLOAD_ARCH=${with_offload_arch:-gfx906}],
  [AS_IF([test -n "$with_offload_arch"],
     [AC_MSG_ERROR([$OFFLOAD_CC cannot link programs for $with_offload_arch; it can for: $gcn_cv_offload_archs])])
   OFFLOAD_ARCH=${OFFLOAD_ARCHS%% *}])

AS_IF([test -n "$OFFLOAD_ARCH"], [
  OFFLOAD_FLAGS=`gcn_offload_flags $OFFLOAD_ARCH`
  AC_CACHE_CHECK([whether $OFFLOAD_FC offloads to $OFFLOAD_ARCH], [gcn_cv_offload_fortran], [
    printf '%s\n' '!$omp target' '!$omp end target' end > conftest.f90
    AS_IF([_GCN_OFFLOAD_LINKS([$OFFLOAD_FC], [$OFFLOAD_FLAGS], [conftest.f90])],
          [gcn_cv_offload_fortran=yes], [gcn_cv_offload_fortran=no])
    rm -f conftest.f90 conftest$ac_exeext])
], [AC_MSG_WARN([$OFFLOAD_CC cannot offload to AMD GCN: install gcc-N-offload-amdgcn, or set OFFLOAD_CC])
    OFFLOAD_CC=])
AS_IF([test "$gcn_cv_offload_fortran" != yes], [OFFLOAD_FC=])

AC_SUBST([OFFLOAD_ARCHS])
AC_SUBST([OFFLOAD_ARCH])
AC_SUBST([OFFLOAD_FLAGS])
AC_SUBST([OFFLOAD_LDFLAGS])
AM_CONDITIONAL([HAVE_OFFLOAD_CC], [test -n "$OFFLOAD_CC"])
AM_CONDITIONAL([HAVE_OFFLOAD_FC], [test -n "$OFFLOAD_FC"])
GCN_SUMMARY([Offload C compiler], [${OFFLOAD_CC:-no}])
GCN_SUMMARY([Offload Fortran compiler], [${OFFLOAD_FC:-no}])
GCN_SUMMARY([Offload architecture], [${OFFLOAD_ARCH:-none} (links: $gcn_cv_offload_archs)])
])
