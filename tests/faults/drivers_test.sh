#!/usr/bin/env bash
# OpenCL drivers that wefft does not know, or knows to be faulty. mock_driver.c plays them.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
mock=$(preloadable "$PWD/tests/faults/.libs/libmock_driver.so")
export WEFFT_TUNING=cpu POCL_WORK_GROUP_SPECIALIZATION=0

# as PLATFORM RANKS [VARIABLE=VALUE...] COMMAND...
as() {
    on "$2" env -u WEFFT_VERIFY MOCK_PLATFORM="$1" LD_PRELOAD="$mock" "${@:3}"
}
bench=(./wefft bench 12x20 --repeats 1)
wrong='the driver of .* gives a wrong result for'

# The verdict goes into a cache of this test's own, which starts with the other tests' kernels.
new_cache() {
    rm -rf "$scratch/cache"
    mkdir -p "$scratch/cache" tests/cache
    find tests/cache -name '*.bin' -size +4 -exec ln -st "$scratch/cache" -r {} +
}
shared_cache=$WEFFT_CACHE_DIR
export WEFFT_CACHE_DIR=$scratch/cache

# ---- A driver that is not on the list is checked once ----

expect 0 'correct$' as Unheard 1 WEFFT_CACHE_DIR="$shared_cache" WEFFT_VERIFY=1 "${bench[@]}"
new_cache
expect 0 'correct$' as Unheard 2 "${bench[@]}"
[[ $(grep -c 'is not one that wefft was tested on' "$scratch/output") == 1 ]] || fail "not one notice"
expect 0 'correct$' as Unheard 2 MOCK_SPOILS=wefft_pointwise_pass "${bench[@]}"
lacks 'wefft: '
expect 1 "$wrong" as Unheard 1 MOCK_SPOILS=wefft_pointwise_pass ./wefft selftest

# ---- If it spoils a kernel there are no numbers, even from a problem that does without it ----

for kernel in wefft_pass wefft_pointwise_pass wefft_reduce; do
    new_cache
    expect 1 "$wrong" as Unheard 2 MOCK_SPOILS=$kernel "${bench[@]}"
    lacks ' ms|correct'
done
expect 1 "$wrong" as Unheard 2 "${bench[@]}"
lacks 'tested on'
expect 0 'correct$' as Unheard 1 WEFFT_VERIFY=0 "${bench[@]}"
expect 0 'correct$' as Unheard 1 WEFFT_VERIFY=1 "${bench[@]}"
expect 0 'correct$' as Unheard 1 "${bench[@]}"

# One rank's driver stops them all.
# shellcheck disable=SC2016 # for the inner shell
second=(bash -c '((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} == 0)) || export WEFFT_VERIFY=1 MOCK_SPOILS=wefft_pass
    exec "$@"' -)
expect 1 "rank 1: $wrong" as Unheard 2 "${second[@]}" "${bench[@]}"
expect 1 'WEFFT_VERIFY is "yes"' as Unheard 2 WEFFT_VERIFY=yes "${bench[@]}"

# ---- Drivers that are refused ----

for device in cpu 0:0 ''; do
    expect 1 'does not run on the OpenCL driver rusticl, since its compiler' \
        as rusticl 2 WEFFT_DEVICE=$device ./wefft info
done

# ---- ROCm ----

export WEFFT_CACHE_DIR=$shared_cache
expect 0 'a group of (512|1024)$' as AMD 1 WEFFT_VERIFY=0 WEFFT_DEVICE=cpu MOCK_AMD=1 \
    WEFFT_TUNING=gpu,elements=4 ./wefft bench 4096 --repeats 1
also 'correct$'
