AC_PREREQ([2.69])
AC_INIT([wefft], [0.2.0])
AC_CONFIG_SRCDIR([include/wefft.h])
AC_CONFIG_AUX_DIR([m4])
AC_CONFIG_MACRO_DIR([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects -Wall])
AM_SILENT_RULES([yes])

m4_pattern_forbid([^AX_PROG_CC_MPI$], [install autoconf-archive])
AX_PROG_CC_MPI([], [], [AC_MSG_ERROR([MPI is needed; name its compiler with CC=mpicc])])
WEFFT_FORTRAN
AM_PROG_AR
LT_INIT
PKG_PROG_PKG_CONFIG
AC_CHECK_TOOL([OBJCOPY], [objcopy], [false])

dnl The library needs only these.
AC_CHECK_HEADER([CL/cl.h], [],
    [AC_MSG_ERROR([the OpenCL headers are needed; add their folder to CPPFLAGS])],
    [#define CL_TARGET_OPENCL_VERSION 120])
AC_SEARCH_LIBS([clGetPlatformIDs], [OpenCL], [],
    [AC_MSG_ERROR([the OpenCL ICD loader is needed; add its folder to LDFLAGS])])
WEFFT_OPENCL_FOLDERS
AC_SEARCH_LIBS([sinl], [m])
AC_SEARCH_LIBS([dlopen], [dl])
AC_SEARCH_LIBS([pthread_once], [pthread])

WEFFT_OPTIONAL([png], [HAVE_PNG], [the picture of the turbulence example], [libpng],
    [PKG_CHECK_MODULES([PNG], [libpng >= 1.6], [have_png=yes], [:])])
WEFFT_FFTW_MPI
WEFFT_MPI_WRAPPER([MPICXX], [mpicxx], [CC], [MPI C++ compiler, for the tests and the CUDA example])
WEFFT_NVCC

dnl The tests need Check, and FFTW as their reference.
PKG_CHECK_MODULES([TEST], [check fftw3l], [have_tests=yes], [have_tests=no])
AM_CONDITIONAL([HAVE_TESTS], [test "$have_tests" = yes])
AC_ARG_VAR([MPIRUN], [how the tests start an MPI job, up to the -n option])
AS_IF([test -z "$MPIRUN"], [MPIRUN=mpirun])

m4_include([bench/peers.m4])
WEFFT_PEERS

AC_CONFIG_FILES([Makefile wefft.pc
    wefft_fftw.pc:src/fftw/wefft_fftw.pc.in
    wefft_fortran.pc:src/fortran/wefft_fortran.pc.in
    wefft-config.cmake:cmake/wefft-config.cmake.in
    wefft-config-version.cmake:cmake/wefft-config-version.cmake.in])
AC_OUTPUT

AC_MSG_NOTICE([FFTW-MPI drop-in: $have_fftw; Fortran module: $have_fortran; pictures: $have_png; CUDA example: $have_nvcc])
AS_IF([test "$have_fortran/$enable_fortran" = no/],
    [AC_MSG_WARN([no Fortran module: name a compiler that has mpi_f08 with FC=...])])
AS_IF([test "$have_tests" = no],
    [AC_MSG_NOTICE([Check or long-double FFTW is missing, so "make check" cannot run])])
