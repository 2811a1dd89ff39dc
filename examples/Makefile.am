noinst_PROGRAMS = examples/minimal examples/soliton
example_headers = examples/example.h

examples_minimal_SOURCES = examples/minimal.c
examples_minimal_LDADD = libwefft.la
examples_soliton_SOURCES = examples/soliton.c $(example_headers)
examples_soliton_LDADD = libwefft.la
