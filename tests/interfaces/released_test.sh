#!/usr/bin/env bash
# A program that was built against release 0.1.0. Nothing in released/0.1.0 may ever change.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
released=$(dirname "$0")/released/0.1.0

expect 0 '^correct$' on 3 tests/interfaces/released/program run "$(dirname "$0")/wisdom-1.txt"
tests/interfaces/released/program boxes | diff "$released/boxes.txt" - >"$scratch/output" ||
    fail "released boxes have changed"

for library in libwefft libwefft_fftw; do
    [[ -e .libs/$library.so ]] || continue
    expect 0 "SONAME +$library.so.0$" objdump -p .libs/$library.so
    nm -D --defined-only .libs/$library.so | awk '{ print $3 }' >"$scratch/names"
    ! grep -vxFf "$scratch/names" "$released/$library.txt" >"$scratch/output" ||
        fail "$library has lost these names"
done
