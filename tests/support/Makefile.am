# What the suites share.
AM_CPPFLAGS += -I$(srcdir)/tests/support
AM_CFLAGS += $(TEST_CFLAGS)
EXTRA_DIST += tests/support/idle.c tests/support/leaks.h tests/support/leaks.supp tests/support/script.sh

if HAVE_TESTS
check_LTLIBRARIES += tests/support/libdraw.la tests/support/libharness.la tests/support/libfault.la
check_LTLIBRARIES += tests/support/libstand_in.la
endif

tests_support_libdraw_la_SOURCES = tests/support/draw.c tests/support/draw.h
tests_support_libdraw_la_LIBADD = $(TEST_LIBS)
tests_support_libharness_la_SOURCES = \
	tests/support/arrays.c tests/support/arrays.h \
	tests/support/features_seen.c tests/support/features_seen.h \
	tests/support/harness.c tests/support/harness.h \
	tests/support/low_memory.c tests/support/low_memory.h \
	tests/support/operators.c tests/support/operators.h \
	tests/support/placement.c tests/support/placement.h \
	tests/support/problems.c tests/support/problems.h \
	tests/support/reference.c tests/support/reference.h \
	tests/support/runtimes.c tests/support/runtimes.h tests/support/cuda_extras.h \
	tests/support/samples.c tests/support/samples.h \
	tests/support/shares.c tests/support/shares.h \
	tests/support/trial.c tests/support/trial.h
tests_support_libharness_la_LIBADD = tests/support/libdraw.la

# What an MPI suite is linked with.
LDADD = tests/support/libharness.la src/libinside.la

# The same with faults: the linker sends each call for which fault.c has a wrapper to that wrapper.
tests_support_libfault_la_SOURCES = tests/support/fault.c tests/support/fault.h
wrapped = $(LDADD) tests/support/libfault.la
wrap_flags = tests/support/fault.flags
$(wrap_flags): tests/support/libfault.la
	$(AM_V_GEN)$(NM) tests/support/.libs/libfault.a | sed -n 's/.* T __wrap_/--wrap=/p' >$@
CLEANFILES += $(wrap_flags)

# Makes libtool build a library that is never installed as a shared one.
loadable = -module -avoid-version -rpath /nowhere

# This is preloaded into every program, so it is built without the CFLAGS, which may name a sanitizer.
check_DATA = tests/support/idle.so
tests/support/idle.so: tests/support/idle.c src/base/clock.h
	$(AM_V_CC)$(MKDIR_P) $(@D) && \
	$(CC) -std=c11 -D_GNU_SOURCE -I$(srcdir)/src -O2 -fPIC -shared -Wl,--as-needed -o $@ $< $(LIBS)
CLEANFILES += $(check_DATA)

# The stand-in for CUDA's driver, NVRTC and NCCL. tests/run-case gives it their names.
tests_support_libstand_in_la_SOURCES = tests/support/stand_in/devices.c \
	tests/support/stand_in/flags.c tests/support/stand_in/graphs.c \
	tests/support/stand_in/kernel_abi.h tests/support/stand_in/kernels.c \
	tests/support/stand_in/memory.c tests/support/stand_in/nccl.c tests/support/stand_in/nvrtc.c \
	tests/support/stand_in/stand_in.h tests/support/stand_in/streams.c \
	tests/support/stand_in/streams.h
tests_support_libstand_in_la_LDFLAGS = $(loadable)
EXTRA_DIST += tests/support/stand_in/built_ins.cpp tests/support/stand_in/compile
