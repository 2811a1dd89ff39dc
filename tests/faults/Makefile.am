# The suites that make things go wrong.
quick_cases += tests/faults-2-direct.case tests/endurance-2-direct.case \
	tests/threads-2-direct.case tests/errors-1-direct.case tests/errors-3-direct.case \
	tests/mishaps.case tests/host_program.case tests/calls-2-direct.case \
	tests/slips-2-direct.case
more_cases += tests/faults-1-direct.case tests/faults-2-shared.case tests/faults-2-mpi.case \
	tests/cache.case tests/cluster.case tests/calls-2-staged.case tests/calls-2-mpi.case \
	tests/faults-2-direct_split.case tests/faults-2-mpi_split.case
kernel_cases += tests/drivers.case
standin_cases += tests/faults-1-direct-standin.case tests/faults-2-direct-standin.case \
	tests/faults-2-shared-standin.case tests/threads-2-direct-standin.case tests/aware.case \
	tests/faults-2-aware-standin.case tests/faults-2-peer-mock.case tests/calls-3-aware-standin.case \
	tests/slips-2-direct-standin.case tests/faults-2-timed-standin.case tests/faults-2-timed-mock.case \
	tests/nccl.case tests/threads-2-nccl-standin.case tests/faults-2-nccl-standin.case \
	tests/calls-2-direct-standin.case tests/calls-2-direct-mock.case
cuda_cases += tests/faults-1-direct-cuda.case tests/faults-2-direct-cuda.case \
	tests/faults-3-direct-cuda.case tests/faults-2-shared-cuda.case \
	tests/faults-2-mpi-cuda.case tests/endurance-2-direct-cuda.case \
	tests/threads-2-direct-cuda.case tests/faults-2-peer-cuda.case tests/faults-2-staged-cuda.case \
	tests/calls-2-direct-cuda.case tests/calls-4-mpi-cuda.case tests/slips-2-direct-cuda.case \
	tests/faults-2-timed-cuda.case tests/faults-2-peer_split-cuda.case tests/faults-2-nccl-cuda.case
long_cases += tests/faults-3-direct.case tests/endurance-3-shared.case tests/endurance-3-mpi.case \
	tests/threads-3-shared.case tests/threads-3-mpi.case tests/faults-2-shared_split.case
long_standin_cases += tests/faults-2-peer_split-standin.case
host_cases += tests/errors-3+1-direct.case tests/faults-1+1-staged.case tests/calls-1+1-mpi.case \
	tests/calls-16-staged.case tests/calls-16-shared.case
timed_host_cases += tests/ways.case
sanitized_cases += tests/errors-3-direct.case tests/faults-2-direct.case \
	tests/faults-2-shared.case tests/faults-2-mpi.case tests/threads-2-direct.case
EXTRA_DIST += tests/faults/aware_test.sh tests/faults/cache_test.sh tests/faults/cluster_test.sh \
	tests/faults/host_program_test.sh tests/faults/mishaps_test.sh tests/faults/ways_test.sh \
	tests/faults/drivers_test.sh tests/faults/nccl_test.sh tests/faults/mock.h

if HAVE_TESTS
check_PROGRAMS += tests/faults/endurance_test tests/faults/errors_test tests/faults/faults_test \
	tests/faults/threads_test
check_PROGRAMS += tests/faults/calls_test tests/faults/host_program tests/faults/slips_test
check_LTLIBRARIES += tests/faults/libmock_driver.la tests/faults/libmock_gpus.la tests/faults/libmock_mpi.la
endif

tests_faults_faults_test_LDADD = $(wrapped)
tests_faults_faults_test_LDFLAGS = -Wl,@$(wrap_flags)
EXTRA_tests_faults_faults_test_DEPENDENCIES = $(wrap_flags)
tests_faults_endurance_test_LDADD = $(wrapped)
tests_faults_endurance_test_LDFLAGS = -Wl,@$(wrap_flags)
EXTRA_tests_faults_endurance_test_DEPENDENCIES = $(wrap_flags)
tests_faults_calls_test_LDADD = $(wrapped)
tests_faults_calls_test_LDFLAGS = -Wl,@$(wrap_flags)
EXTRA_tests_faults_calls_test_DEPENDENCIES = $(wrap_flags)
tests_faults_host_program_LDADD = libwefft.la
tests_faults_libmock_driver_la_SOURCES = tests/faults/mock_driver.c
tests_faults_libmock_driver_la_LDFLAGS = $(loadable)
tests_faults_libmock_gpus_la_SOURCES = tests/faults/mock_gpus.c
tests_faults_libmock_gpus_la_LDFLAGS = $(loadable)
tests_faults_libmock_mpi_la_SOURCES = tests/faults/mock_mpi.c
tests_faults_libmock_mpi_la_LDFLAGS = $(loadable)
