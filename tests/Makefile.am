# A case's name says how tests/run-case runs it. No such file exists.
TEST_EXTENSIONS = .case
CASE_LOG_COMPILER = $(srcdir)/tests/run-case
AM_TESTS_ENVIRONMENT = export MPIRUN='$(MPIRUN)' CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' FC='$(FC)' \
	MPICXX='$(MPICXX)';
EXTRA_DIST += tests/run-case tests/on-hosts

# Each folder adds its own. The quick cases are those of "make check"; the others have their targets
# below, and the sanitized ones are also in one of the other lists.
quick_cases =
more_cases =
long_cases =
long_standin_cases =
host_cases =
timed_host_cases =
intel_cases =
kernel_cases =
oclgrind_cases =
sanitized_cases =
scale_cases =
cuda_cases =
standin_cases =
check_PROGRAMS =
check_LTLIBRARIES =

include tests/support/Makefile.am
include tests/numerics/Makefile.am
include tests/interfaces/Makefile.am
include tests/planner/Makefile.am
include tests/faults/Makefile.am
include tests/python/Makefile.am

$(quick_cases) $(host_cases) $(long_cases) $(oclgrind_cases) $(scale_cases) $(cuda_cases) \
$(standin_cases) $(kernel_cases) $(intel_cases) $(more_cases) $(long_standin_cases) \
$(timed_host_cases):
	@:

.PHONY: check-build check-cuda check-hosts check-long check-oclgrind check-sanitized check-scale
.PHONY: check-intel check-kernels check-more check-standin
check-build: all $(check_DATA) $(check_LTLIBRARIES) $(check_PROGRAMS) $(EXTRA_PROGRAMS)
check-more:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(more_cases)'
check-cuda:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(cuda_cases)'
check-standin:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(standin_cases)'
check-kernels:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(kernel_cases)'
check-intel:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(intel_cases)'
check-hosts: # a case that measures a link needs the machine to itself
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(host_cases)'
	$(MAKE) $(AM_MAKEFLAGS) -j1 check TESTS='$(timed_host_cases)'
	@grep -h '^skipped: ' $(host_cases:.case=.log) $(timed_host_cases:.case=.log) | sort -u
check-long:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(long_standin_cases)'
	TEST_EFFORT=10 TEST_SECONDS=7200 POCL_WORK_GROUP_SPECIALIZATION=1 POCL_EXTRA_BUILD_FLAGS= \
		$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(quick_cases) $(more_cases) $(kernel_cases) $(long_cases)'
check-oclgrind:
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(oclgrind_cases)'
check-sanitized: # in a build with the sanitizers
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(sanitized_cases)'
check-scale:
	$(MAKE) $(AM_MAKEFLAGS) -j1 check TESTS='$(scale_cases)'

clean-local:
	rm -rf tests/cache tests/python-env tests/*.log tests/*.trs

if HAVE_TESTS
TESTS = $(quick_cases)
else
check-local:
	@echo 'The tests need Check and long-double FFTW. Install them, and run configure again.'; exit 1
endif
