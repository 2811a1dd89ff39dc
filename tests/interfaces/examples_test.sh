#!/usr/bin/env bash
# The examples, and what a program that links the library can see of it.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

expect 0 '^mode \(256, 5\) is 1$' on 2 examples/minimal
expect 0 'correct$' on 3 examples/soliton 11 100
expect 0 '^order (1\.99|2\.0[01]) .*correct$' on 3 examples/channel
expect 0 '2 x 2 pencils' on 4 examples/poisson 40
also 'correct$'
expect 0 'correct$' on 4 examples/turbulence 10 20 "$scratch/picture.png"
also '^step 20 of 20'
grep -q 'no libpng' "$scratch/output" || grep -q IEND "$scratch/picture.png" || fail 'no picture'
expect 0 '^energy at t = 0.1 is 0.124953117517: correct$' on 2 examples/navier_stokes 12 1 "$scratch/3d.png"
also 'energy 0\.1245'

if [[ -x examples/heat && ${WEFFT_DEVICE:-} != cpu ]] && nvidia-smi -L >/dev/null 2>&1; then
    expect 0 'correct$' on 3 examples/heat 40
fi

top=$(dirname "$0")/../..
snippets() {
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```c$/,/^```$/{/^```/!p}' "$@"
}

snippets "$top/README.md" | diff - "$top/examples/minimal.c" >"$scratch/output" ||
    fail "the README's program is not examples/minimal.c"

read -ra compiler <<<"${CC:-mpicc} ${CPPFLAGS:-}"
snippets "$top"/doc/{api,layouts,operators,solvers,gradients}.md |
    "${compiler[@]}" -I"$top/include" -include wefft.h -Wall -Werror -fsyntax-only -xc - \
        >"$scratch/output" 2>&1 || fail "the manual's snippets do not compile"

grep -ohE '\b(wefft_[a-z_]+\(|WEFFT_[A-Z0-9_]+)' "$top"/include/wefft{,_types}.h |
    grep -vE '_sized|_H$' | sort -u | while read -r name; do
    grep -qF "$name" "$top"/doc/{api,formulas,layouts,operators}.md || fail "the manual lacks $name"
done

for library in .libs/libwefft.so .libs/libwefft.a; do
    [[ -e $library ]] || continue
    expect 0 ' T wefft_execute$' nm --extern-only --defined-only "$library"
    ! grep -E ' [A-Z] ' "$scratch/output" | grep -Ev ' (wefft_|__odr_asan)' || fail "$library exports other names"
done
