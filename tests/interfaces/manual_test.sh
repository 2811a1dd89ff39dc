#!/usr/bin/env bash
# The man page covers the command and the environment, and the header compiles as C++.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

top=$(dirname "$0")/../..
sed 's/\\-/-/g' "$top/doc/wefft.1" >"$scratch/page"

# covers WHAT PATTERN FILE...: the page has every match that the files have.
covers() {
    ! grep -Eho -- "$2" "${@:3}" | grep -Fvxf <(grep -Eho -- "$2" "$scratch/page") \
        >"$scratch/output" || fail "the man page lacks these $1"
}

./wefft --help >"$scratch/help"
covers options '--[a-z][a-z-]+' "$scratch/help"
grep -Erho '(environment|getenv)\("WEFFT_[A-Z_]+"|\{"WEFFT_[A-Z_]+"' "$top/src" \
    >"$scratch/variables"
covers variables 'WEFFT_[A-Z_]+' "$scratch/variables"

if command -v groff >/dev/null; then
    groff -man -ww -z "$top/doc/wefft.1" >"$scratch/output" 2>&1
    [[ ! -s $scratch/output ]] || fail "groff warns about the man page"
fi

read -ra cxx <<<"$MPICXX"
if ((${#cxx[@]} > 0)); then
    "${cxx[@]}" -std=c++11 -Wall -Wextra -pedantic -Werror -DOMPI_SKIP_MPICXX -fsyntax-only \
        -I"$top/include" "$top/tests/interfaces/client/client.cpp" >"$scratch/output" 2>&1 ||
        fail "the header does not compile as C++"
fi
