#!/usr/bin/env bash
# Kernels with every feature compile for an AMD GPU. Built-in functions stay undefined.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

compile=(clang -x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -c
    -D__OPENCL_VERSION__=120 -Xclang -finclude-default-header -o "$scratch/kernel.o")
if ! echo 'kernel void nothing(void) {}' | "${compile[@]}" - 2>/dev/null; then
    echo "skipped: no clang that compiles for gfx90a"
    exit 77
fi

expect 0 '100%' on 2 env TEST_KERNEL_FOLDER="$scratch" tests/numerics/features_test
cat "$(dirname "$0")"/../../src/kernels/{abi/nest.h,abi/ghosts.h,common/move_ghosts.cl} >"$scratch/ghosts.cl"
echo '-DWORD=double -DINDEX=int -DADDS=1 -DAXES=4 -DITEMS=128' >"$scratch/ghosts.options"
count=0
for source in "$scratch"/*.cl; do
    read -ra options <"${source%.cl}.options" || true
    "${compile[@]}" "${options[@]}" "$source" >"$scratch/output" 2>&1 || fail "${options[*]}"
    ((++count))
done
((count >= 30)) || fail "only $count kernels were compiled"
echo "passed: $count kernels compile for gfx90a"
