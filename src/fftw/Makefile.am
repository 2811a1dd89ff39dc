# The FFTW-MPI drop-in. It stands in front of FFTW at load time, so it is only a shared library.
# core.h says why there are two.
if HAVE_FFTW
lib_LTLIBRARIES += libwefft_fftw_core.la libwefft_fftw.la
pkgconfig_DATA += wefft_fftw.pc
endif

# The compiler's wrapper adds MPI to every link, and --as-needed takes it out again.
libwefft_fftw_la_SOURCES = \
	src/fftw/core.h \
	src/fftw/entries.h src/fftw/entries_comm.h \
	src/fftw/entries_double.c src/fftw/entries_long.c src/fftw/entries_single.c \
	src/fftw/load.c \
	src/fftw/original.c src/fftw/original.h
libwefft_fftw_la_CPPFLAGS = $(PUBLIC_CPPFLAGS) -DCORE_LIBRARY='"libwefft_fftw_core.so.0"'
libwefft_fftw_la_LDFLAGS = -shared -version-info 0:0:0 -no-undefined -Wl,--as-needed

libwefft_fftw_core_la_SOURCES = \
	src/fftw/blocks.c src/fftw/blocks.h \
	src/fftw/core.c \
	src/fftw/plan.c src/fftw/plan.h \
	src/fftw/request.h \
	src/fftw/session.c src/fftw/session.h \
	src/fftw/translate.c src/fftw/translate.h \
	src/fftw/wisdom.c src/fftw/wisdom.h
libwefft_fftw_core_la_CPPFLAGS = $(PUBLIC_CPPFLAGS)
libwefft_fftw_core_la_LIBADD = libwefft.la
libwefft_fftw_core_la_LDFLAGS = -shared -version-info 0:0:0 -no-undefined
