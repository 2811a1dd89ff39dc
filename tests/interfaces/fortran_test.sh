#!/usr/bin/env bash
# The Fortran module: its examples, its calls, and that it still matches the C headers.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

expect 0 'correct$' on 3 examples/derivative
expect 0 '^2 x 2 pencils.*correct$' on 4 examples/projection
expect 0 'correct$' on 3 examples/projection
expect 0 '^all correct$' on 2 tests/interfaces/fortran_calls "$scratch/wisdom"
also '^input +128 from 384 x 8192 from 0'
also '^function +8 from 0 x 8 from 0'

# From the headers' own text, write a C and a Fortran program that print every constant, and the
# size, place and sort of every field. The Fortran one also names every function.
include=$(dirname "$0")/../../include
cat "$include"/*.h | awk -v c="$scratch/types.c" -v f="$scratch/types.f90" \
    -f "$(dirname "$0")/compare_types.awk"
read -ra cc <<<"$CC"
read -ra fc <<<"$FC"
"${cc[@]}" -I"$include" -o "$scratch/in_c" "$scratch/types.c" >"$scratch/output" 2>&1 ||
    fail "the C program does not build"
./libtool --tag=FC --mode=link "${fc[@]}" -no-install -I. -o "$scratch/in_fortran" \
    "$scratch/types.f90" libwefft_fortran.la >"$scratch/output" 2>&1 ||
    fail "the module lacks something that the headers have"
expect 0 '^wefft_problem%grid [0-9]+ 8 integer$' "$scratch/in_c"
also '^WEFFT_FORWARD -1$'
diff <("$scratch/in_c") <("$scratch/in_fortran") >"$scratch/output" ||
    fail "the module's types differ from the C structs"
