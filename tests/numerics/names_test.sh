#!/usr/bin/env bash
# A caller's callbacks meet no name of the kernels' but wefft_*. This asks a compiler what they meet.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

parse=(clang -x cl -cl-std=CL1.2 -target spir64 -D__OPENCL_VERSION__=120 -w
    -Xclang -finclude-default-header)
if ! "${parse[@]}" -fsyntax-only - </dev/null 2>/dev/null; then
    echo "skipped: no clang that reads OpenCL C"
    exit 77
fi

# names SOURCE OPTION...: the macros, and all that is declared at file scope.
names() {
    # shellcheck disable=SC2016 # the backquotes draw clang's tree
    {
        "${parse[@]}" -dM -E "$@" | sed -E 's/^#define ([A-Za-z0-9_]+).*/\1/'
        "${parse[@]}" -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump "$@" |
            grep -E '^[|`]-|^. [|`]-EnumConstantDecl' | grep -v ' implicit ' |
            sed -E "s/ '.*| definition$//; s/.* //" | grep -E '^[A-Za-z][A-Za-z0-9_]*$'
    } | sort -u
}

: >"$scratch/empty"
{ names "$scratch/empty" && printf '%s\n' struct union load store load_real store_real FACTOR; } >"$scratch/known"
expect 0 '100%' on 1 env TEST_KERNEL_FOLDER="$scratch" tests/numerics/names_sample
count=0
for source in "$scratch"/*.cl; do
    read -ra options <"${source%.cl}.options" || true
    [[ ${options[*]} == *CALLBACKS=1* ]] || continue
    names "$source" "${options[@]}" >"$scratch/names"
    grep -q '^wefft_own_locate$' "$scratch/names" || fail "the compiler has not listed the names"
    ! grep -ivE '^wefft_' "$scratch/names" | grep -vxFf "$scratch/known" >"$scratch/output" ||
        fail "src/kernels/names.txt lacks these"
    ((++count))
done
((count >= 3)) || fail "only $count kernels were read"
