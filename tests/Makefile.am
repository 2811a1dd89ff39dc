# A case's name says how tests/run-case runs it. No such file exists.
TEST_EXTENSIONS = .case
CASE_LOG_COMPILER = $(srcdir)/tests/run-case
AM_TESTS_ENVIRONMENT = export MPIRUN='$(MPIRUN)' CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' FC='$(FC)' \
	MPICXX='$(MPICXX)';

# Makes libtool build a library that is never installed as a shared one.
loadable = -module -avoid-version -rpath /nowhere

# Defines switch_cases and switch_programs, and the slow target check-install.
include tests/switch.am

host_cases = \
	tests/fft-3+1-direct.case tests/fft-2+2-shared.case tests/transpose-3+1-shared.case \
	tests/transpose-1+1+1-mpi.case tests/exchange-3+1-direct.case tests/exchange-2+2-shared.case \
	tests/api-3+1-direct.case tests/errors-3+1-direct.case tests/large-2+1-direct.case

quick_cases = $(switch_cases) $(proof_cases) $(speed_cases) \
	tests/features-2-direct.case tests/amd.case tests/cluster.case tests/released.case \
	tests/host_program.case tests/combined-1-direct.case tests/combined-3-direct.case \
	tests/combined-4-mpi.case tests/planner.case tests/tool.case tests/cache.case tests/examples.case \
	tests/fft-1-direct.case tests/fft-2-direct.case tests/fft-3-direct.case \
	tests/fft-4-direct.case tests/fft-7-direct.case tests/fft-3-shared.case \
	tests/fft-1-short.case tests/fft-1-gpu.case \
	tests/transpose-1-direct.case tests/transpose-2-mpi.case tests/transpose-3-direct.case \
	tests/transpose-4-shared.case tests/transpose-7-direct.case tests/real-1-direct.case \
	tests/real-2-mpi.case tests/real-3-direct.case tests/real-1-short.case \
	tests/layouts-1-direct.case tests/layouts-3-direct.case tests/callbacks-3-direct.case \
	tests/exchange-3-direct.case tests/exchange-3-shared.case tests/exchange-3-mpi.case \
	tests/api-1-direct.case tests/api-4-direct.case tests/api-3-mpi.case \
	tests/queries-1-direct.case tests/queries-4-direct.case tests/errors-1-direct.case \
	tests/errors-3-direct.case tests/large-1-direct.case tests/large-4-mpi.case

long_cases = $(long_proof_cases) $(long_speed_cases) \
	tests/fft-2-small.case tests/features-1-direct.case tests/combined-2-gpu.case \
	tests/combined-7-shared.case tests/fft-7-mpi.case tests/fft-3-short.case tests/fft-3-gpu.case tests/fft-4-mpi.case \
	tests/fused-1-small.case tests/real-7-direct.case tests/real-2-gpu.case \
	tests/layouts-4-mpi.case tests/layouts-2-gpu.case tests/transpose-2-gpu.case \
	tests/fft-2-shared.case tests/fft-2-mpi.case tests/fft-5-direct.case tests/fft-6-direct.case \
	tests/fft-7-shared.case tests/transpose-5-direct.case tests/transpose-1-small.case \
	tests/real-4-shared.case tests/real-5-mpi.case tests/real-6-direct.case tests/real-3-small.case \
	tests/layouts-2-shared.case tests/layouts-5-direct.case tests/layouts-7-mpi.case \
	tests/layouts-1-short.case tests/callbacks-1-direct.case tests/callbacks-4-mpi.case \
	tests/callbacks-2-gpu.case tests/fft-3-mixed.case tests/real-2-mixed.case \
	tests/large-2-shared.case tests/large-3-direct.case tests/large-7-direct.case

$(quick_cases) $(host_cases) $(long_cases) $(oclgrind_cases) $(scale_cases):
	@:

.PHONY: check-build check-hosts check-long check-oclgrind check-sanitized check-scale
check-build: all $(check_LTLIBRARIES) $(check_PROGRAMS) $(EXTRA_PROGRAMS)
check-hosts:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(host_cases)'
	@grep -h '^skipped: ' $(host_cases:.case=.log) | sort -u
check-long:
	TEST_EFFORT=10 TEST_SECONDS=7200 $(MAKE) $(AM_MAKEFLAGS) check TESTS='$(quick_cases) $(long_cases)'

EXTRA_DIST += tests/run-case tests/on-hosts tests/script.sh tests/cache_test.sh \
	tests/examples_test.sh tests/tool_test.sh tests/amd_test.sh tests/cluster_test.sh \
	tests/host_program_test.sh tests/released_test.sh tests/released/0.1.0

clean-local:
	rm -rf tests/cache tests/*.log tests/*.trs

if HAVE_TESTS
TESTS = $(quick_cases)
check_PROGRAMS = tests/api_test tests/errors_test tests/exchange_test tests/fft_test \
	tests/callbacks_test tests/fused_test tests/layouts_test tests/real_test tests/large_test tests/planner_test tests/transpose_test
check_PROGRAMS += tests/combined_test tests/features_test tests/host_program tests/released/program
check_PROGRAMS += tests/queries_test $(switch_programs)
check_LTLIBRARIES = tests/libdraw.la tests/libharness.la $(switch_libraries)
AM_CFLAGS += $(TEST_CFLAGS)

tests_libdraw_la_SOURCES = tests/draw.c tests/draw.h
tests_libdraw_la_LIBADD = $(TEST_LIBS)
tests_libharness_la_SOURCES = tests/harness.c tests/harness.h tests/reference.c tests/reference.h \
	tests/features_seen.c tests/features_seen.h tests/problems.c tests/problems.h \
	tests/shares.c tests/shares.h tests/trial.c tests/trial.h
tests_libharness_la_LIBADD = tests/libdraw.la

LDADD = tests/libharness.la src/libinside.la

tests_host_program_LDADD = libwefft.la
tests_released_program_CPPFLAGS = -I$(srcdir)/tests/released/0.1.0 -D_GNU_SOURCE
tests_released_program_LDADD = libwefft.la

check_LTLIBRARIES += tests/libmock_gpus.la
tests_libmock_gpus_la_SOURCES = tests/mock_gpus.c
tests_libmock_gpus_la_LDFLAGS = $(loadable)

# Suites that only plan, and need neither MPI_Init nor a device.
check_LTLIBRARIES += tests/libbounds.la
tests_libbounds_la_SOURCES = tests/bounds.c tests/bounds.h
on_paper = tests/libbounds.la tests/libdraw.la src/libinside.la
tests_planner_test_LDADD = $(on_paper)
tests_budget_test_LDADD = $(on_paper)

include tests/proof.am
include tests/speed.am
else
check-local:
	@echo 'The tests need Check and long-double FFTW. Install them, and run configure again.'; exit 1
endif
