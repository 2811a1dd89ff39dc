noinst_PROGRAMS = examples/channel examples/minimal examples/navier_stokes examples/poisson \
	examples/soliton examples/turbulence
example_headers = examples/example.h
EXTRA_DIST += examples/inverse_flow.py examples/neural_operator.py
EXTRA_DIST += examples/navier_stokes.py examples/particle_mesh.py

examples_channel_SOURCES = examples/channel.c $(example_headers)
examples_channel_LDADD = libwefft.la
examples_minimal_SOURCES = examples/minimal.c
examples_minimal_LDADD = libwefft.la
examples_poisson_SOURCES = examples/poisson.c $(example_headers)
examples_poisson_LDADD = libwefft.la
examples_soliton_SOURCES = examples/soliton.c $(example_headers)
examples_soliton_LDADD = libwefft.la
examples_turbulence_SOURCES = examples/turbulence.c examples/picture.h $(example_headers)
examples_turbulence_LDADD = $(picture_libs)
examples_turbulence_CPPFLAGS = $(picture_flags)
examples_navier_stokes_SOURCES = examples/navier_stokes.c examples/picture.h $(example_headers)
examples_navier_stokes_LDADD = $(picture_libs)
examples_navier_stokes_CPPFLAGS = $(picture_flags)

picture_libs = libwefft.la
picture_flags = $(PUBLIC_CPPFLAGS)
if HAVE_PNG
picture_libs += $(PNG_LIBS)
picture_flags += $(PNG_CFLAGS) -DHAVE_PNG
endif

if HAVE_NVCC
noinst_PROGRAMS += examples/heat
endif
examples_heat_SOURCES = examples/heat.cu
examples_heat_LDADD = libwefft.la $(NVCC_LIBS)
examples_heat_LINK = $(LINK)
examples/heat.$(OBJEXT): $(include_HEADERS)
.cu.o:
	$(AM_V_GEN)$(NVCC_COMPILE) -I$(srcdir)/include $(CPPFLAGS) -c -o $@ $<

noinst_PROGRAMS += examples/tutorial/single examples/tutorial/ranks examples/tutorial/device \
	examples/tutorial/fused
examples_tutorial_single_LDADD = libwefft.la
examples_tutorial_ranks_LDADD = libwefft.la
examples_tutorial_device_LDADD = libwefft.la
examples_tutorial_fused_LDADD = libwefft.la
EXTRA_DIST += examples/tutorial/tutorial.h examples/tutorial/single.py examples/tutorial/ranks.py \
	examples/tutorial/device.py examples/tutorial/fused.py examples/tutorial/recipes.py
