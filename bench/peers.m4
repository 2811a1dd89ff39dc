dnl WEFFT_PEER(NAME, HEADER, PREAMBLE, CALL, CPPFLAGS, LIBS)
dnl Looks for a library that "make bench" compares wefft with. An empty CALL only finds the header.
AC_DEFUN([WEFFT_PEER], [
    wefft_cppflags=$CPPFLAGS wefft_libs=$LIBS
    CPPFLAGS="$CPPFLAGS -DCL_TARGET_OPENCL_VERSION=120 $5" LIBS="$6 $LIBS"
    AC_MSG_CHECKING([for $2, to compare with])
    m4_ifval([$4], [AC_LINK_IFELSE], [AC_PREPROC_IFELSE])([AC_LANG_PROGRAM([[$3
#include <$2>]], [[$4]])],
        [wefft_found=yes PEER_CPPFLAGS="$PEER_CPPFLAGS -DHAVE_$1 $5" PEER_LIBS="$PEER_LIBS $6"],
        [wefft_found=no])
    AC_MSG_RESULT([$wefft_found])
    AM_CONDITIONAL([HAVE_$1], [test "$wefft_found" = yes])
    CPPFLAGS=$wefft_cppflags LIBS=$wefft_libs])

AC_DEFUN([WEFFT_PEERS], [
    AC_ARG_VAR([CUDA_HOME], [where "make bench" finds cuFFT (default /usr/local/cuda)])
    wefft_cuda=${CUDA_HOME:-/usr/local/cuda}
    WEFFT_PEER([CUFFT], [cufft.h], [], [cufftDestroy(0);], [-isystem $wefft_cuda/include],
        [$wefft_cuda/lib64/libcufft.so $wefft_cuda/lib64/libcudart.so -Wl,-rpath,$wefft_cuda/lib64])
    WEFFT_PEER([VKFFT], [vkFFT.h], [#define VKFFT_BACKEND 3])
    WEFFT_PEER([CLFFT], [clFFT.h], [], [clfftTeardown();], [], [-lclFFT])
    WEFFT_PEER([FFTW_MPI], [fftw3-mpi.h], [], [fftw_mpi_init(); fftwf_mpi_init();], [],
        [-lfftw3_mpi -lfftw3f_mpi -lfftw3 -lfftw3f])
    AC_SUBST([PEER_CPPFLAGS])
    AC_SUBST([PEER_LIBS])])
