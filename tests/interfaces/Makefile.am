# What users touch: the calls, the command, the drop-in, the Fortran module, the manual, the
# installation, and all that has been released.
more_cases += tests/tune.case tests/benchmark.case
quick_cases += tests/released.case tests/tool.case tests/examples.case tests/tutorial.case \
	tests/manual.case tests/api-1-direct.case tests/api-4-direct.case tests/api-3-mpi.case \
	tests/queries-1-direct.case tests/queries-4-direct.case tests/wisdom-2-direct.case
more_cases += tests/solvers-1-direct.case
quick_cases += tests/solvers-4-direct.case tests/footprint-1-direct.case tests/footprint-3-direct.case
standin_cases += tests/footprint-1-direct-standin.case tests/footprint-2-direct-standin.case
quick_cases += tests/cuda-1-direct-standin.case tests/cuda-2-mpi-standin.case
standin_cases += tests/streams-3-direct-standin.case tests/streams-2-nccl-standin.case \
	tests/streams-2-peer_split-standin.case
host_cases += tests/streams-2+1-both_split-standin.case
cuda_cases += tests/streams-2-direct-cuda.case tests/streams-3-direct-cuda.case \
	tests/streams-2-nccl-cuda.case tests/streams-3-nccl-cuda.case \
	tests/streams-3-peer_split-cuda.case tests/streams-2-nccl_split-cuda.case
standin_cases += tests/nodes.case tests/queries-1-direct-standin.case
cuda_cases += tests/cuda-1-direct-cuda.case tests/cuda-2-direct-cuda.case \
	tests/cuda-3-shared-cuda.case tests/queries-3-direct-cuda.case tests/wisdom-2-direct-cuda.case
long_cases += tests/wisdom-1-direct.case tests/wisdom-3-mpi.case
host_cases += tests/api-3+1-direct.case
timed_host_cases += tests/network.case
sanitized_cases += tests/cuda-2-mpi-standin.case tests/tool.case tests/api-3-mpi.case
EXTRA_DIST += tests/interfaces/examples_test.sh tests/interfaces/fftw_test.sh \
	tests/interfaces/fortran_test.sh tests/interfaces/install_test.sh \
	tests/interfaces/manual_test.sh tests/interfaces/nodes_test.sh tests/interfaces/network_test.sh \
	tests/interfaces/released_test.sh tests/interfaces/tutorial_test.sh \
	tests/interfaces/tool_test.sh tests/interfaces/tune_test.sh tests/interfaces/client \
	tests/interfaces/compare_types.awk tests/interfaces/fftw/threads.c \
	tests/interfaces/released/0.1.0 tests/interfaces/released/changed_boxes.txt \
	tests/interfaces/wisdom-1.txt tests/interfaces/benchmark_test.sh

if HAVE_TESTS
check_PROGRAMS += tests/interfaces/footprint_test tests/interfaces/solvers_test
check_PROGRAMS += tests/interfaces/api_test tests/interfaces/queries_test \
	tests/interfaces/wisdom_test tests/interfaces/cuda_test tests/interfaces/streams_test
check_PROGRAMS += tests/interfaces/released/program bench/compare
if CAN_RUN_FFTW_MPI
more_cases += tests/fftw.case
check_PROGRAMS += tests/interfaces/fftw/client tests/interfaces/fftw/late_host \
	tests/interfaces/fftw/linked_client tests/interfaces/fftw/mislinked_client
check_LTLIBRARIES += tests/interfaces/fftw/late_plugin.la
if HAVE_FORTRAN
check_PROGRAMS += tests/interfaces/fftw/fortran_client
endif
endif
if HAVE_FORTRAN
quick_cases += tests/fortran.case
check_PROGRAMS += tests/interfaces/fortran_calls
endif
endif

tests_interfaces_cuda_test_LDADD = $(wrapped)
tests_interfaces_cuda_test_LDFLAGS = -Wl,@$(wrap_flags)
EXTRA_tests_interfaces_cuda_test_DEPENDENCIES = $(wrap_flags)
tests_interfaces_streams_test_LDADD = $(wrapped)
tests_interfaces_streams_test_LDFLAGS = -Wl,@$(wrap_flags)
EXTRA_tests_interfaces_streams_test_DEPENDENCIES = $(wrap_flags)

tests_interfaces_released_program_CPPFLAGS = -I$(srcdir)/tests/interfaces/released/0.1.0 -D_GNU_SOURCE
tests_interfaces_released_program_LDADD = libwefft.la

client_sources = tests/interfaces/fftw/calls.c tests/interfaces/fftw/client.h \
	tests/interfaces/fftw/job.c tests/interfaces/fftw/layouts.c tests/interfaces/fftw/main.c \
	tests/interfaces/fftw/trial.c tests/interfaces/fftw/values.c
tests_interfaces_fftw_client_SOURCES = $(client_sources)
tests_interfaces_fftw_client_LDADD = $(FFTW_MPI_LIBS)
tests_interfaces_fftw_client_LINK = $(CC) $(CFLAGS) $(LDFLAGS) -o $@
tests_interfaces_fftw_linked_client_SOURCES = $(client_sources)
tests_interfaces_fftw_linked_client_LDADD = libwefft_fftw.la $(FFTW_MPI_LIBS)
tests_interfaces_fftw_mislinked_client_SOURCES = $(client_sources)
tests_interfaces_fftw_mislinked_client_LDADD = -lfftw3 -lfftw3f libwefft_fftw.la -lfftw3l_mpi -lfftw3l
tests_interfaces_fftw_fortran_client_SOURCES = tests/interfaces/fftw/client.f90
tests_interfaces_fftw_fortran_client_FCFLAGS = -I$(FFTW_INCLUDEDIR)
tests_interfaces_fftw_fortran_client_LDADD = $(FFTW_MPI_LIBS)
tests_interfaces_fftw_fortran_client_LINK = $(FC) $(FCFLAGS) $(LDFLAGS) -o $@
CLEANFILES += fftw.mod
tests_interfaces_fftw_late_host_LDADD =
tests_interfaces_fftw_late_host_LDFLAGS = -Wl,--as-needed
tests_interfaces_fftw_late_plugin_la_SOURCES = tests/interfaces/fftw/late_plugin.c
tests_interfaces_fftw_late_plugin_la_LIBADD = $(FFTW_MPI_LIBS)
tests_interfaces_fftw_late_plugin_la_LDFLAGS = $(loadable)

tests_interfaces_fortran_calls_SOURCES = tests/interfaces/fortran_calls.f90
tests_interfaces_fortran_calls_LDADD = libwefft_fortran.la libwefft.la
tests/interfaces/fortran_calls.$(OBJEXT): $(module_object)

# Slow, so not part of "make check". Installs from the tarball and from a clone, and builds on that.
.PHONY: check-install
check-install: dist
	$(AM_TESTS_ENVIRONMENT) export TARBALL=$(distdir).tar.gz TEST_SECONDS=1800; \
	$(srcdir)/tests/run-case install.case
