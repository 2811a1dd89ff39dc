#!/usr/bin/env bash
# The examples, and what a program that links the library can see of it.
# shellcheck source=tests/script.sh
. "$(dirname "$0")/script.sh"

expect 0 '^mode \(256, 5\) is 1$' on 2 examples/minimal
expect 0 'correct$' on 3 examples/soliton 11 100

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```c$/,/^```$/{/^```/!p}' "$(dirname "$0")/../README.md" |
    diff - "$(dirname "$0")/../examples/minimal.c" >"$scratch/output" ||
    fail "the README's program is not examples/minimal.c"

for library in .libs/libwefft.so .libs/libwefft.a; do
    [[ -e $library ]] || continue
    expect 0 ' T wefft_execute$' nm --extern-only --defined-only "$library"
    ! grep -E ' [A-Z] ' "$scratch/output" | grep -Ev ' (wefft_|__odr_asan)' || fail "$library exports other names"
done
