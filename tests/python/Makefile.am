# The Python package. Its environments are made with pip, so this is not part of "make check".
python_cases = tests/gradients-1-direct.case tests/gradients-4-direct.case tests/python_jobs.case \
	tests/gradients-2-brief.case tests/gradients-3-brief.case \
	tests/python_install.case tests/python-2-direct-standin.case \
	tests/python-1-direct.case tests/python-3-direct.case tests/python-1-direct-standin.case
EXTRA_DIST += tests/python tests/interfaces/python_install_test.sh \
	tests/interfaces/python_jobs_test.sh tests/interfaces/python_test.sh \
	tests/interfaces/gradients_test.sh

$(python_cases):
	@:

.PHONY: check-python
check-python:
	MPICC='$(CC)' $(srcdir)/tests/python/make-environment tests/python-env
	$(MAKE) $(AM_MAKEFLAGS) check TESTS='$(python_cases)'

dist-hook:
	rm -rf `find $(distdir) -name __pycache__ -o -name '*.egg-info'`
