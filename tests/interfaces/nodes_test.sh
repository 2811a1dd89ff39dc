#!/usr/bin/env bash
# The CUDA runtime on nodes of several sorts, which the stand-in plays: what is installed, and where;
# and several GPUs. Also the command under CUDA.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
top=$(dirname "$0")/../..
command -v g++ >/dev/null || { echo "skipped: the stand-in needs g++" && exit 77; }
info=(./wefft info --runtime cuda)
whole=(env LD_LIBRARY_PATH="$STAND_IN${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}")

# ---- The command ----

expect 0 'stand-in at 0000:0a:00.0; direct \(stores within one GPU\) to 1' on 2 "${whole[@]}" "${info[@]}"
expect 0 'stand-in, under CUDA' on 2 "${whole[@]}" ./wefft bench 12x20 --runtime cuda --repeats 1
also 'correct$'
expect 0 '"runtime": "cuda".*"correct": true' on 2 "${whole[@]}" ./wefft bench 12x20 --runtime=cuda \
    --reachable --in-place --repeats 1 --json
expect 0 'will take these steps' on 1 "${whole[@]}" ./wefft tune 4 --runtime cuda --wisdom "$scratch/wisdom"
expect 0 'wisdom' on 1 "${whole[@]}" WEFFT_VERBOSE=1 WEFFT_WISDOM="$scratch/wisdom" ./wefft bench 4 \
    --runtime cuda --repeats 1
grep -q '^NVIDIA stand-in | 1 | c2c 4,' "$scratch/wisdom" || fail "the wisdom lacks the problem"
expect 2 'opencl or cuda' on 1 ./wefft info --runtime hip
expect 1 "the CPU's kernels" on 1 "${whole[@]}" WEFFT_TUNING=cpu "${info[@]}"

# A warm cache needs no compiler, and this one would fail.
expect 0 'correct$' on 2 "${whole[@]}" STAND_IN_COMPILER=/bin/false ./wefft bench 12x20 --runtime cuda --repeats 1

# ---- Several GPUs ----

ways=("shared \\(through the host's shared memory\\)" 'direct \(stores into another GPU\)')
for access in 0 1; do
    several=("${whole[@]}" STAND_IN_GPUS=2 STAND_IN_PEER_ACCESS="$access" WEFFT_ROUTE=direct)
    expect 0 "rank 2 .* at 0000:0a:00.0; direct \\(stores within one GPU\\) to 0; ${ways[access]} to 1" \
        on 3 "${several[@]}" "${info[@]}"
    also "rank 1 .* at 0000:0b:00.0; ${ways[access]} to 0,2"
    notices=$(grep -c 'ranks 0 and 1 are on one node, but .*; their GPUs have no peer access$' "$scratch/output" || true)
    ((notices == 1 - access)) || fail "there are $notices notices"
    expect 0 '100%' on 3 "${several[@]}" TEST_RUNTIME=cuda tests/interfaces/cuda_test
done
expect 0 "${ways[1]} to 1" on 2 "${whole[@]}" WEFFT_SEPARATE_GPUS=1 WEFFT_ROUTE=direct "${info[@]}"

# A wrapper script shows each rank only its own GPU.
# shellcheck disable=SC2016 # for the inner shell
hidden=(bash -c 'STAND_IN_FIRST_GPU=${OMPI_COMM_WORLD_RANK:-$PMI_RANK} WEFFT_ROUTE=direct exec "$@"' -)
expect 0 "rank 1 .* at 0000:0b:00.0; ${ways[1]} to 0" on 2 "${whole[@]}" STAND_IN_PEER_ACCESS=1 "${hidden[@]}" "${info[@]}"
expect 0 'correct$' on 2 "${whole[@]}" STAND_IN_PEER_ACCESS=1 "${hidden[@]}" ./wefft bench 12x20 --runtime cuda --repeats 1
expect 0 "${ways[0]} to 0" on 2 "${whole[@]}" "${hidden[@]}" "${info[@]}"
also 'exchange through the host .*; a test pattern did not get through$'

# Each pair of GPUs keeps its faster way, unless WEFFT_ROUTE decides. Ranks on one GPU stay direct.
peers=("${whole[@]}" STAND_IN_GPUS=2 STAND_IN_PEER_ACCESS=1)
expect 0 "rank 2 .*; direct \\(stores within one GPU\\) to 0; (shared|mpi) \\(.*through the host.*\\) to 1" \
    on 3 "${peers[@]}" STAND_IN_SLOW=peers "${info[@]}"
also 'their peer access was slower in a trial$'
expect 0 'correct$' on 3 "${peers[@]}" STAND_IN_SLOW=peers ./wefft bench 12x20 --runtime cuda --repeats 1
expect 0 "${ways[1]} to 1" on 2 "${peers[@]}" STAND_IN_SLOW=peers WEFFT_ROUTE=direct "${info[@]}"
expect 0 "${ways[1]} to 1" on 2 "${peers[@]}" STAND_IN_SLOW=host "${info[@]}"
lacks 'wefft: '
expect 0 'correct$' on 3 "${peers[@]}" STAND_IN_SLOW=host ./wefft bench 12x20 --runtime cuda --repeats 1
expect 0 "${ways[0]} to 1" on 2 "${peers[@]}" WEFFT_ROUTE=shared "${info[@]}"
lacks 'wefft: '

# ---- What is missing ----

expect 1 'CUDA_ERROR_NO_DEVICE' on 2 "${whole[@]}" STAND_IN_GPUS=0 "${info[@]}"
expect 1 'is for CUDA 11' on 1 "${whole[@]}" STAND_IN_CUDA=11 "${info[@]}"
expect 1 'no longer builds for this GPU' on 1 "${whole[@]}" STAND_IN_CAPABILITY=10 "${info[@]}"
expect 1 'WEFFT_NVRTC will not do: .*/none' on 1 "${whole[@]}" WEFFT_NVRTC="$scratch/none" "${info[@]}"
expect 1 'lacks nvrtcVersion' on 1 "${whole[@]}" WEFFT_NVRTC=libm.so.6 "${info[@]}"
mkdir "$scratch/broken" "$scratch/driver"
: >"$scratch/broken/libcuda.so.1"
# shellcheck disable=SC2016 # for the inner shell
expect 1 "rank 1: CUDA needs NVIDIA's driver.*libcuda.so.1" on 2 "${whole[@]}" bash -c \
    '((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} == 0)) || LD_LIBRARY_PATH=$0:$LD_LIBRARY_PATH; exec "$@"' \
    "$scratch/broken" "${info[@]}"

# A GPU that is newer than NVRTC gets PTX.
expect 0 'correct$' on 1 "${whole[@]}" STAND_IN_CAPABILITY=120 ./wefft bench 4 --runtime cuda --repeats 1

# ---- Where NVRTC lies. Only the stand-in builds for this GPU. ----

cp -P "$STAND_IN/libcuda.so.1" "$scratch/driver"
bare=(env LD_LIBRARY_PATH="$scratch/driver${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" STAND_IN_CAPABILITY=11)
expect 1 'CUDA needs NVRTC.*WEFFT_NVRTC' on 2 "${bare[@]}" "${info[@]}"

# found_in FILE SETTING
found_in() {
    mkdir -p "$(dirname "$scratch/place/$1")" "$scratch/place/bin"
    cp -P "$STAND_IN/libcuda.so.1" "$scratch/place/$1"
    expect 0 'stand-in' on 1 "${bare[@]}" "$2" "${info[@]}"
    rm -r "$scratch/place"
}
packages=lib/python3.12/site-packages
found_in lib64/libnvrtc.so.13 CUDA_HOME="$scratch/place/"
found_in lib/libnvrtc.so.12 CONDA_PREFIX="$scratch/place"
found_in $packages/nvidia/cuda_nvrtc/lib/libnvrtc.so.12 VIRTUAL_ENV="$scratch/place"
found_in $packages/nvidia/cu13/lib/libnvrtc.so.13 PATH="$PATH:$scratch/place/bin"
found_in .local/$packages/nvidia/cu13/lib/libnvrtc.so.13 HOME="$scratch/place"
found_in nvidia/cuda_nvrtc/lib/libnvrtc.so.12 PYTHONPATH=":/none:$scratch/place"
found_in any.so WEFFT_NVRTC="$scratch/place/any.so"

# ---- Programs ----

# The header, where the compiler sees all that the machine has but OpenCL's.
read -ra compiler <<<"${CC:-mpicc}"
folders=()
for folder in $("${compiler[@]}" -E -v -xc /dev/null 2>&1 | sed -n 's/^ \(\/[^ ]*\)$/\1/p'); do
    mkdir "$scratch/${#folders[@]}"
    find "$folder/" -mindepth 1 -maxdepth 1 ! -name CL -exec ln -st "$scratch/${#folders[@]}" {} +
    folders+=("-isystem$scratch/${#folders[@]}")
done
printf '#include <wefft.h>\n#ifdef CL_SUCCESS\n#error OpenCL is there\n#endif\n' >"$scratch/bare.c"
"${compiler[@]}" -nostdinc "${folders[@]}" -I"$top/include" -Wall -Werror -fsyntax-only "$scratch/bare.c" \
    >"$scratch/output" 2>&1 || fail "wefft.h needs OpenCL's headers"

[[ ! -x tests/interfaces/fortran_calls ]] ||
    expect 0 '^all correct$' on 2 "${whole[@]}" tests/interfaces/fortran_calls "$scratch/more" cuda
