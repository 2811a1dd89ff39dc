#!/usr/bin/env bash
# The examples, and what a program that links the library can see of it.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

expect 0 '^mode \(256, 5\) is 1$' on 2 examples/minimal
expect 0 'correct$' on 3 examples/soliton 11 100
expect 0 '2 x 2 pencils' on 4 examples/poisson 40
also 'correct$'
expect 0 'correct$' on 3 examples/turbulence 48 20 "$scratch/picture.png"
also '^step 20 of 20'
grep -q 'no libpng' "$scratch/output" || grep -q IEND "$scratch/picture.png" || fail 'no picture'

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```c$/,/^```$/{/^```/!p}' "$(dirname "$0")/../README.md" |
    diff - "$(dirname "$0")/../examples/minimal.c" >"$scratch/output" ||
    fail "the README's program is not examples/minimal.c"

for library in .libs/libwefft.so .libs/libwefft.a; do
    [[ -e $library ]] || continue
    expect 0 ' T wefft_execute$' nm --extern-only --defined-only "$library"
    ! grep -E ' [A-Z] ' "$scratch/output" | grep -Ev ' (wefft_|__odr_asan)' || fail "$library exports other names"
done
