# The Fortran module. A .mod file belongs to one compiler, so it goes with the libraries.
AM_FCFLAGS = $(FORTRAN_WARNINGS)
moduledir = $(pkglibdir)

if HAVE_FORTRAN
lib_LTLIBRARIES += libwefft_fortran.la
pkgconfig_DATA += wefft_fortran.pc
module_DATA = wefft.mod
endif

# Like the inline wrappers of wefft.h, the module passes on the sizes of the structs, which must be
# those that the program was built with. So it is always linked statically.
libwefft_fortran_la_SOURCES = src/fortran/bridge.c src/fortran/wefft.f90
libwefft_fortran_la_LIBADD = libwefft.la
libwefft_fortran_la_CFLAGS = $(AM_CFLAGS) -prefer-pic
libwefft_fortran_la_FCFLAGS = $(AM_FCFLAGS) -prefer-pic
libwefft_fortran_la_LDFLAGS = -static
module_parts = src/fortran/operators.inc src/fortran/solvers.inc src/fortran/types.inc
EXTRA_DIST += $(module_parts)

module_object = src/fortran/libwefft_fortran_la-wefft.lo
$(module_object): $(module_parts)
wefft.mod: $(module_object)
	@:
CLEANFILES += wefft.mod

if HAVE_FORTRAN
noinst_PROGRAMS += examples/derivative examples/projection
endif
examples_derivative_SOURCES = examples/derivative.f90
examples_derivative_LDADD = libwefft_fortran.la libwefft.la
examples_projection_SOURCES = examples/projection.f90
examples_projection_LDADD = libwefft_fortran.la libwefft.la
examples/derivative.$(OBJEXT) examples/projection.$(OBJEXT): $(module_object)
