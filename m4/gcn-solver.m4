# The driver compiles this PTX for any card from Turing on.  The assembler would check it with the toolkit's ptxas, which
# may no longer know the architecture of GCC's own libraries.
AC_DEFUN([_GCN_CHECK_NVPTX], [
: "${NVPTX_CC:=${OFFLOAD_CC:-gcc}}" "${CUDA_HOME:=/usr/local/cuda}"
NVPTX_FLAGS="-foffload-options=nvptx-none=-misa=sm_75 -foffload-options=nvptx-none=-Wa,--no-verify"
AC_MSG_CHECKING([whether $NVPTX_CC offloads to nvptx])
printf '%s\n' 'int main (void) {' '#pragma acc parallel' ';}' > conftest.c
AS_IF([AC_RUN_LOG([$NVPTX_CC -fopenacc -foffload=nvptx-none $NVPTX_FLAGS $OFFLOAD_LDFLAGS conftest.c -o conftest$ac_exeext >&2])],
      [AC_MSG_RESULT([yes])],
      [AC_MSG_ERROR([$NVPTX_CC cannot offload to nvptx: install gcc-N-offload-nvptx, or set NVPTX_CC])])
rm -f conftest.c conftest$ac_exeext
SOLVER_MODULES="$SOLVER_MODULES acc-nvptx"
gcn_have_nvptx=1
AS_IF([test -f "$CUDA_HOME/include/cusparse.h"], [gcn_have_cusparse=yes])
GCN_SUMMARY([cuSPARSE for make bench], [$gcn_have_cusparse])
])

# libgcnsolve, its kernel modules and Fortran module, gcn-solve, and the peer of their benchmark.
AC_DEFUN([GCN_CHECK_SOLVER], [
AC_ARG_ENABLE([solver], [AS_HELP_STRING([--disable-solver], [do not build libgcnsolve and gcn-solve])],
              [], [enable_solver=yes])
AC_ARG_ENABLE([nvptx], [AS_HELP_STRING([--enable-nvptx], [build the solver for NVIDIA GPUs too])], [], [enable_nvptx=no])
AC_ARG_VAR([NVPTX_CC], [GCC with nvptx offloading, for --enable-nvptx (default: OFFLOAD_CC)])
AC_ARG_VAR([CUDA_HOME], [the CUDA toolkit, for the peer in make bench-solver-gpu (default: /usr/local/cuda)])
AC_ARG_VAR([FC], [gfortran, for the solver's Fortran module (default: OFFLOAD_FC)])
AC_ARG_VAR([FCFLAGS], [its flags])
: "${FC:=$OFFLOAD_FC}" "${FCFLAGS=-g -O2}"
AC_CHECK_PROGS([FC], [gfortran])
SOLVER_MODULES=
gcn_have_petsc=no
gcn_have_cusparse=no
gcn_have_nvptx=0
AS_IF([test "$enable_solver" = yes], [
  PKG_CHECK_MODULES([GCN_SOLVE], [libarchive jansson >= 2.8], [],
    [AC_MSG_ERROR([gcn-solve needs libarchive and Jansson (libarchive-dev, libjansson-dev); or use --disable-solver])])
  AC_CHECK_HEADER([suitesparse/klu.h], [],
    [AC_MSG_ERROR([the solver needs KLU (libsuitesparse-dev); or use --disable-solver])])
  PKG_CHECK_MODULES([PETSC], [PETSc mpi], [gcn_have_petsc=yes], [:])

  SOLVER_MODULES=host-generic
  AS_CASE([$host_cpu], [x86_64], [SOLVER_MODULES="$SOLVER_MODULES host-avx2 host-avx512"])
  for gcn_arch in $OFFLOAD_ARCHS; do
    SOLVER_MODULES="$SOLVER_MODULES acc-$gcn_arch omp-$gcn_arch"
  done
  # GCC 12 and 13 have no device libgomp for these, which OpenACC can do without.
  AC_CACHE_CHECK([which further architectures $OFFLOAD_CC links OpenACC for], [gcn_cv_openacc_archs], [
    printf '%s\n' 'int main (void) {' '#pragma acc parallel' ';}' > conftest.c
    gcn_cv_openacc_archs=
    for gcn_arch in ${OFFLOAD_CC:+gfx908 gfx90a}; do
      AS_CASE([" $OFFLOAD_ARCHS "], [*" $gcn_arch "*], [continue])
      gcn_flags=`gcn_offload_flags $gcn_arch`
      AS_IF([AC_RUN_LOG([$OFFLOAD_CC -fopenacc $gcn_flags $OFFLOAD_LDFLAGS conftest.c -o conftest$ac_exeext >&2])],
            [gcn_cv_openacc_archs="$gcn_cv_openacc_archs $gcn_arch"])
    done
    rm -f conftest.c conftest$ac_exeext])
  for gcn_arch in $gcn_cv_openacc_archs; do
    SOLVER_MODULES="$SOLVER_MODULES acc-$gcn_arch"
  done
  AS_IF([test "$enable_nvptx" = yes], [_GCN_CHECK_NVPTX])
  AC_CONFIG_FILES([gcnsolve.pc:solver/gcnsolve.pc.in gcnsolve-fortran.pc:solver/gcnsolve-fortran.pc.in])])
AC_SUBST([SOLVER_MODULES])
AC_SUBST([NVPTX_FLAGS])
AC_DEFINE_UNQUOTED([SOLVER_HAS_NVPTX], [$gcn_have_nvptx], [1 if the solver has kernels for NVIDIA GPUs, else 0.])
AM_CONDITIONAL([HAVE_CUSPARSE], [test "$gcn_have_cusparse" = yes])
AM_CONDITIONAL([BUILD_SOLVER], [test "$enable_solver" = yes])
AM_CONDITIONAL([BUILD_SOLVER_FORTRAN], [test "$enable_solver" = yes && test -n "$FC"])
AM_CONDITIONAL([HAVE_PETSC], [test "$gcn_have_petsc" = yes])
GCN_SUMMARY([Solver modules], [${SOLVER_MODULES:-no}])
GCN_SUMMARY([Fortran module built with], [${FC:-no}])
GCN_SUMMARY([PETSc for make bench], [$gcn_have_petsc])
])
