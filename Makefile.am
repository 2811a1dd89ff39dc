ACLOCAL_AMFLAGS = -I m4

PUBLIC_CPPFLAGS = -I$(srcdir)/include -D_GNU_SOURCE
AM_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/src -DCL_TARGET_OPENCL_VERSION=120
AM_CFLAGS = -std=c11 -Wall -Wextra -fvisibility=hidden

include_HEADERS = include/wefft.h include/wefft_cl.h include/wefft_types.h
pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = wefft.pc
cmakedir = $(libdir)/cmake/wefft
cmake_DATA = wefft-config.cmake wefft-config-version.cmake
dist_man_MANS = doc/wefft.1

EXTRA_DIST = NEWS README.md doc quickstart MANIFEST.in pyproject.toml python setup.py
CLEANFILES =

# The manual as a website. doc/requirements.txt lists what that needs. A broken link is an error.
SPHINX_BUILD = sphinx-build
html-local:
	$(SPHINX_BUILD) --quiet --fresh-env --fail-on-warning $(srcdir)/doc html

include src/Makefile.am
include examples/Makefile.am
include src/fftw/Makefile.am
include src/fortran/Makefile.am
include bench/Makefile.am
include tests/Makefile.am
