dnl The optional parts. Each is built if its tools are found; --enable-PART makes their absence an
dnl error, and --disable-PART leaves it out.

dnl WEFFT_OPTIONAL(PART, CONDITIONAL, DESCRIPTION, NEEDS, TEST): TEST may set have_PART to yes.
AC_DEFUN([WEFFT_OPTIONAL], [
m4_pushdef([part], [AS_TR_SH([$1])])dnl
AC_ARG_ENABLE([$1], [AS_HELP_STRING([--disable-$1], [leave out $3])])
have_[]part=no
AS_IF([test "$enable_[]part" != no], [$5])
AS_IF([test "$enable_[]part/$have_[]part" = yes/no], [AC_MSG_ERROR([$3 needs $4])])
AM_CONDITIONAL([$2], [test "$have_[]part" = yes])
m4_popdef([part])])

dnl WEFFT_MPI_WRAPPER(VARIABLE, NAME, CRAY_NAME, DESCRIPTION): the wrapper that belongs to the same
dnl MPI as CC, as mpifort.mpich does to mpicc.mpich, and ftn to Cray's cc. Empty if there is none.
AC_DEFUN([WEFFT_MPI_WRAPPER], [
AC_ARG_VAR([$1], [$4])
AC_MSG_CHECKING([for the $2 that goes with $CC])
AS_IF([test -z "$$1"], [$1=`echo "$CC" | sed -n -e 's/ .*//' \
    -e 's/^\(.*\)mpicc\(@<:@^/@:>@*\)$/\1$2\2/p' -e 's|^\(.*/\)\{0,1\}cc$|\1$3|p'`])
AS_IF([test -n "$$1" && (set -- $$1; command -v "$[1]") >/dev/null], [], [$1=])
AC_MSG_RESULT([${$1:-no}])])

dnl WEFFT_HEADER_FOLDER(VARIABLE, HEADER): where the compiler finds it.
AC_DEFUN([WEFFT_HEADER_FOLDER], [
$1=`echo '@%:@include <$2>' | $CC $CPPFLAGS -E - 2>/dev/null |
    sed -n 's|^@%:@ 1 "\(.*\)/$2".*|\1|p' | sed 1q`
AS_IF([test -n "$$1"], [$1=`cd "$$1" && pwd`])
AC_SUBST([$1])])

dnl wefft.h includes OpenCL's header, and programs call OpenCL, so they need the folders that
dnl configure was given for it.
AC_DEFUN([WEFFT_OPENCL_FOLDERS], [
WEFFT_HEADER_FOLDER([OPENCL_INCLUDEDIR], [CL/cl.h])
AS_CASE([$OPENCL_INCLUDEDIR], [''|/usr/include], [], [OPENCL_CFLAGS=-I$OPENCL_INCLUDEDIR])
for wefft_word in $LDFLAGS $LIBS; do
    AS_IF([test -z "$OPENCL_LIBDIR" && test -e "${wefft_word@%:@-L}/libOpenCL.so"],
        [OPENCL_LIBDIR=`cd "${wefft_word@%:@-L}" && pwd`; OPENCL_LDFLAGS=-L$OPENCL_LIBDIR])
done
AC_SUBST([OPENCL_CFLAGS])
AC_SUBST([OPENCL_LIBDIR])
AC_SUBST([OPENCL_LDFLAGS])])

dnl Comes before LT_INIT, which must know the compiler. To libtool, "no" means none.
AC_DEFUN([WEFFT_FORTRAN], [
AC_REQUIRE([WEFFT_FORTRAN_COMPILER])
AC_REQUIRE([AC_PROG_FC])
WEFFT_OPTIONAL([fortran], [HAVE_FORTRAN], [the Fortran module],
    [a compiler with mpi_f08; name it with FC=mpifort], [
    AC_MSG_CHECKING([whether Fortran programs can use mpi_f08])
    AC_LANG_PUSH([Fortran])
    ac_ext=f90
    AC_LINK_IFELSE([AC_LANG_PROGRAM([], [[
      use mpi_f08
      call MPI_Init()]])], [have_fortran=yes])
    AC_LANG_POP([Fortran])
    AC_MSG_RESULT([$have_fortran])])
AS_IF([test "$have_fortran" = no], [FC=no])
AS_IF([test "$ac_cv_fc_compiler_gnu" = yes], [FORTRAN_WARNINGS='-std=f2008 -Wall -Wextra'])
AC_SUBST([FORTRAN_WARNINGS])])

AC_DEFUN([WEFFT_FORTRAN_COMPILER], [
AS_IF([test "$enable_fortran" = no], [FC=no])
WEFFT_MPI_WRAPPER([FC], [mpifort], [ftn], [MPI Fortran compiler])
: "${FC:=no}"])

dnl The drop-in needs only FFTW's headers. Its tests need FFTW-MPI, built with the MPI of CC.
AC_DEFUN([WEFFT_FFTW_MPI], [
WEFFT_OPTIONAL([fftw], [HAVE_FFTW], [the FFTW-MPI drop-in],
    [shared libraries, and fftw3-mpi.h; add its folder to CPPFLAGS], [
    AS_IF([test "$enable_shared" = yes], [AC_CHECK_HEADER([fftw3-mpi.h], [have_fftw=yes])])])
AC_SUBST([FFTW_MPI_LIBS], ['-lfftw3_mpi -lfftw3f_mpi -lfftw3l_mpi -lfftw3 -lfftw3f -lfftw3l'])
AC_MSG_CHECKING([for an FFTW-MPI to compare the drop-in with])
can_compare=no
wefft_save_LIBS=$LIBS
LIBS="$FFTW_MPI_LIBS $LIBS"
AC_LINK_IFELSE([AC_LANG_PROGRAM([[#include <fftw3-mpi.h>]],
        [[MPI_Init(0, 0); fftw_mpi_init(); fftwf_mpi_init();]])],
    [test "`ldd ./conftest$EXEEXT 2>/dev/null | grep -Ec 'libmpi(ch)?\.so'`" -gt 1 ||
        can_compare=$have_fftw])
LIBS=$wefft_save_LIBS
AC_MSG_RESULT([$can_compare])
AM_CONDITIONAL([CAN_RUN_FFTW_MPI], [test "$can_compare" = yes])
WEFFT_HEADER_FOLDER([FFTW_INCLUDEDIR], [fftw3-mpi.h])])

dnl For the example in CUDA C++. nvcc compiles it over MPI's C++ wrapper, and CC links it.
AC_DEFUN([WEFFT_NVCC], [
AC_ARG_VAR([NVCC], [CUDA compiler, for an example])
WEFFT_OPTIONAL([nvcc], [HAVE_NVCC], [the example in CUDA C++], [nvcc and an MPI C++ compiler], [
    AC_PATH_PROG([NVCC], [nvcc], [], [$PATH:${CUDA_HOME:-/usr/local/cuda}/bin])
    NVCC_COMPILE="$NVCC -ccbin '$MPICXX' -DOMPI_SKIP_MPICXX -DMPICH_SKIP_MPICXX -O2"
    NVCC_LIBS="`$NVCC --dryrun conftest.o 2>&1 | sed -n 's/^@%:@. LIBRARIES=//p' | tr -d '\042' | xargs`"
    NVCC_LIBS="$NVCC_LIBS -lcudart_static -lstdc++ -lrt"
    echo '@%:@include <mpi.h>
int main() { return cudaFree(0); }' >conftest.cu
    AS_IF([test -n "$NVCC" && (eval "$NVCC_COMPILE -c conftest.cu" &&
        $CC $LDFLAGS -o conftest conftest.o $NVCC_LIBS $LIBS) >&AS_MESSAGE_LOG_FD 2>&1], [have_nvcc=yes])
    rm -f conftest conftest.cu conftest.o])
AC_SUBST([NVCC_COMPILE])
AC_SUBST([NVCC_LIBS])])
