#!/usr/bin/env bash
# Kernels with every feature compile for an AMD GPU, and take no more local memory than the planner
# expects. Those of large transforms also keep their values in registers.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

compile=(clang -x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu=gfx90a -nogpulib -O2 -S
    -D__OPENCL_VERSION__=120 -Xclang -finclude-default-header -o "$scratch/kernel.s")
if ! echo 'kernel void nothing(void) {}' | "${compile[@]}" - 2>/dev/null; then
    echo "skipped: no clang that compiles for gfx90a"
    exit 77
fi

# reported NAME: a number from the metadata of the last kernel
reported() {
    sed -n "s/^ *\.$1: *//p" "$scratch/kernel.s"
}

mkdir "$scratch/large"
expect 0 '100%' on 2 env TEST_KERNEL_FOLDER="$scratch" TEST_LARGE_KERNEL_FOLDER="$scratch/large" \
    tests/numerics/features_test
cat "$(dirname "$0")"/../../src/kernels/{abi/nest.h,abi/ghosts.h,common/move_ghosts.cl} >"$scratch/ghosts.cl"
echo '-DWORD=double -DINDEX=int -DADDS=1 -DAXES=4 -DITEMS=128' >"$scratch/ghosts.options"
count=0 large=0
for source in "$scratch"/large/*.cl "$scratch"/*.cl; do
    read -ra options <"${source%.cl}.options" || true
    "${compile[@]}" -include "$(dirname "$0")/amd_builtins.cl" "${options[@]}" "$source" \
        >"$scratch/output" 2>&1 || fail "${options[*]}"
    ((++count))
    [[ -e ${source%.cl}.local ]] || continue
    bytes=$(reported group_segment_fixed_size) expected=$(<"${source%.cl}.local")
    ((bytes <= expected)) || fail "$bytes bytes of local memory, not $expected: ${options[*]}"

    [[ $source == */large/* ]] || continue
    grep -oE 'DOUBLE=.|shape_(length|width|items|words)=[0-9]+' <<<"${options[*]}" | tr '\n' ' '
    echo "takes $(reported vgpr_count) registers and $bytes bytes"
    (($(reported private_segment_fixed_size) == 0)) || fail "values spill to memory: ${options[*]}"
    ((++large))
done
((count >= 30 && large >= 10)) || fail "only $count kernels were compiled, and $large large ones"
echo "passed: $count kernels compile for gfx90a"
