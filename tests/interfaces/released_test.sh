#!/usr/bin/env bash
# A program that was built against release 0.1.0. Nothing in released/0.1.0 may ever change.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
released=$(dirname "$0")/released/0.1.0

expect 0 '^correct$' on 3 tests/interfaces/released/program run "$(dirname "$0")/wisdom-1.txt"

# NEWS has the upgrade step for each line of changed_boxes.txt, which replaces the released one.
awk -F: 'NR == FNR { changed[$1] = $0; next } { print $1 in changed ? changed[$1] : $0 }' \
    "$released/../changed_boxes.txt" "$released/boxes.txt" >"$scratch/boxes"
tests/interfaces/released/program boxes | diff "$scratch/boxes" - >"$scratch/output" ||
    fail "released boxes have changed"

for library in libwefft libwefft_fftw; do
    [[ -e .libs/$library.so ]] || continue
    expect 0 "SONAME +$library.so.0$" objdump -p .libs/$library.so
    nm -D --defined-only .libs/$library.so | awk '{ print $3 }' >"$scratch/names"
    ! grep -vxFf "$scratch/names" "$released/$library.txt" >"$scratch/output" ||
        fail "$library has lost these names"
done
