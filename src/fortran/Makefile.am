# The Fortran module. A .mod file belongs to one compiler, so it goes with the libraries.
AM_FCFLAGS = $(FORTRAN_WARNINGS)
moduledir = $(pkglibdir)

if HAVE_FORTRAN
lib_LTLIBRARIES += libwefft_fortran.la
pkgconfig_DATA += wefft_fortran.pc
module_DATA = wefft.mod
endif

libwefft_fortran_la_SOURCES = src/fortran/bridge.c src/fortran/wefft.f90
libwefft_fortran_la_LIBADD = libwefft.la
libwefft_fortran_la_LDFLAGS = -version-info 0:0:0 -no-undefined
EXTRA_DIST += src/fortran/types.inc

src/fortran/wefft.lo: src/fortran/types.inc
wefft.mod: src/fortran/wefft.lo
	@:
CLEANFILES += wefft.mod

if HAVE_FORTRAN
noinst_PROGRAMS += examples/derivative
endif
examples_derivative_SOURCES = examples/derivative.f90
examples_derivative_LDADD = libwefft_fortran.la libwefft.la
examples/derivative.$(OBJEXT): src/fortran/wefft.lo
