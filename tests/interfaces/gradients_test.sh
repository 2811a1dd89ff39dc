#!/usr/bin/env bash
# One rank of the tests of gradients in PyTorch and JAX. With TEST_BRIEF, only the random problems.
here=$(dirname "$0")
exec "$here/python_test.sh" "$here"/../python/test_*_gradients.py -k "${TEST_BRIEF:+identity or match}"
