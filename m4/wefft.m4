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

dnl WEFFT_SIBLING(NAME): the wrapper that belongs to the same MPI as CC, as in mpifort.mpich.
AC_DEFUN([WEFFT_SIBLING],
    [`echo "$CC" | sed -n 's/^\(@<:@^ @:>@*\)mpicc\(@<:@^ /@:>@*\).*/\1$1\2/p'`])

dnl WEFFT_MPI_WRAPPER(VARIABLE, NAME, DESCRIPTION): empty if there is none.
AC_DEFUN([WEFFT_MPI_WRAPPER], [
AC_ARG_VAR([$1], [$3])
AC_MSG_CHECKING([for the $2 that goes with $CC])
AS_IF([test -z "$$1"], [$1=WEFFT_SIBLING([$2])])
AS_IF([test -n "$$1" && (set -- $$1; command -v "$[1]") >/dev/null], [], [$1=])
AC_MSG_RESULT([${$1:-no}])])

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
WEFFT_MPI_WRAPPER([FC], [mpifort], [MPI Fortran compiler])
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
AC_SUBST([FFTW_INCLUDEDIR], [`echo '#include <fftw3-mpi.h>' | $CC $CPPFLAGS -E - 2>/dev/null |
    sed -n 's|^# 1 "\(.*\)/fftw3-mpi.h".*|\1|p' | sed 1q`])])
