#!/usr/bin/env bash
# Kernels with every feature build with the real NVRTC, and wefft declares CUDA's calls as CUDA does.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
top=$(dirname "$0")/../..
kernels=$top/src/kernels
build=tests/numerics/nvrtc_build

echo '__global__ void nothing() {}' >"$scratch/empty"
if ! $build 80 "$scratch/empty" '' >/dev/null 2>"$scratch/output"; then
    also 'CUDA needs NVRTC'
    echo "skipped: NVRTC is not installed"
    exit 77
fi

expect 0 '100%' on 2 env TEST_KERNEL_FOLDER="$scratch" TEST_KERNELS_FOR_CUDA=1 tests/numerics/features_test
cat "$kernels"/{dialect/cuda.cl,abi/nest.h,abi/move.h,inplace/shuffle.cl} >"$scratch/shuffle.cl"
echo '-DWORD=uint4 -DITEMS=64' >"$scratch/shuffle.options"
cat "$kernels"/{dialect/cuda.cl,abi/nest.h,abi/ghosts.h,common/move_ghosts.cl} >"$scratch/ghosts.cl"
echo '-DWORD=double -DINDEX=int -DADDS=1 -DAXES=4 -DITEMS=128' >"$scratch/ghosts.options"
cat "$kernels"/{dialect/cuda.cl,common/probe.cl} >"$scratch/probe.cl"
: >"$scratch/probe.options"
count=0
for source in "$scratch"/*.cl; do
    capability=$((count % 2 ? 80 : 90))
    $build $capability "$source" "$(<"${source%.cl}.options")" >"$scratch/image" 2>"$scratch/output" ||
        fail "$(<"${source%.cl}.options")"
    [[ $(head -c4 "$scratch/image") == $'\x7fELF' ]] || fail "the image is not machine code"
    ((++count))
done
((count >= 30)) || fail "only $count kernels were built"
echo "passed: $count kernels build with NVRTC"
expect 0 '^\.target sm_' $build 990 "$scratch/probe.cl" ''

# Each constant, each struct's size, and the symbol and the parameters' sizes of each function.
include=${CUDA_HOME:-/usr/local/cuda}/include
[[ -e $include/cuda.h ]] && command -v g++ >/dev/null || exit 0
{
    echo '#include <cuda.h>
#include <nvrtc.h>
#define CUDA_POINTER_ATTRIBUTE_ACCESS_FLAGS our_flags // a type in cuda.h
#include "runtime/cuda/driver.h"
#include "runtime/cuda/nvrtc.h"
template <class R, class... A, class... B> constexpr bool alike(R (*)(A...), int (*)(B...))
{ return ((sizeof(A) == sizeof(B)) && ...); }
#define SAME(name, suffix, ...) static_assert(&name == &name##suffix && alike(name, (int (*)(__VA_ARGS__))0));
CUDA_FUNCTIONS(SAME) NVRTC_FUNCTIONS(SAME)
static_assert(sizeof(cuda_allocation) == sizeof(CUmemAllocationProp));
static_assert(sizeof(cuda_access) == sizeof(CUmemAccessDesc));
static_assert(sizeof(cuda_ipc_handle) == sizeof(CUipcMemHandle));
static_assert(sizeof(cuda_launch) == sizeof(CUlaunchConfig));
static_assert(sizeof(cuda_launch_attribute) == sizeof(CUlaunchAttribute));
static_assert(sizeof(cuda_rectangle) == sizeof(CUDA_MEMCPY2D));'
    grep -ohE '\b(CUDA|NVRTC)_[A-Z0-9_]+ =' "$top"/src/runtime/cuda/{driver,nvrtc}.h | while read -r name _; do
        theirs=${name/_ERR_/_ERROR_}
        [[ $theirs != "$name" ]] || theirs=${name/CUDA_/CU_}
        echo "static_assert($name == (int)$theirs);"
    done
} | g++ -std=c++17 -w -fpermissive -fsyntax-only -I"$include" -I"$top/src" -I"$top/include" -xc++ - \
    >"$scratch/output" 2>&1 || fail "src/runtime/cuda disagrees with CUDA's headers"
echo "passed: the declarations agree with CUDA's headers"

# The same for NCCL.
include=${NCCL_HOME:-/usr}/include
[[ -e $include/nccl.h ]] || exit 0
echo '#include <cstddef>
#include <nccl.h>
#include "runtime/cuda/nccl_api.h"
template <class R, class... A, class... B> constexpr bool alike(R (*)(A...), int (*)(B...))
{ return sizeof(R) == sizeof(int) && ((sizeof(A) == sizeof(B)) && ...); }
#define SAME(name, suffix, ...) static_assert(alike(name, (int (*)(__VA_ARGS__))0));
NCCL_FUNCTIONS(SAME) NCCL_GROUP_FUNCTIONS(SAME)
static_assert(NCCL_IN_PROGRESS == (int)ncclInProgress && NCCL_UINT8 == (int)ncclUint8);
constexpr ncclConfig_t theirs = NCCL_CONFIG_INITIALIZER;
constexpr nccl_config ours = NCCL_NONBLOCKING;
static_assert(ours.magic == theirs.magic && ours.version == NCCL_VERSION(2, 14, 0));
#define AT(field) static_assert(offsetof(nccl_config, field) == offsetof(ncclConfig_t, field));
AT(size) AT(magic) AT(version) AT(blocking)' |
    g++ -std=c++17 -w -fpermissive -fsyntax-only -I"$include" -I"${CUDA_HOME:-/usr/local/cuda}/include" \
        -I"$top/src" -I"$top/include" -xc++ - >"$scratch/output" 2>&1 ||
    fail "src/runtime/cuda disagrees with nccl.h"
echo "passed: the declarations agree with nccl.h"
