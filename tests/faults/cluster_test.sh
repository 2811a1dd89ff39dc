#!/usr/bin/env bash
# A node with several GPUs, which mock_gpus.c makes of PoCL's devices.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

if ! cpu_is_pocl; then
    echo "skipped: the mock GPUs need PoCL"
    exit 77
fi
export WEFFT_TUNING=cpu
mock=$PWD/tests/faults/.libs/libmock_gpus.so

# with_gpus COUNT RANKS [VARIABLE=VALUE...] COMMAND...
with_gpus() {
    on "$2" env WEFFT_DEVICE=gpu POCL_DEVICES="$(yes pthread | head -n "$1" | xargs)" \
        STAND_IN_GPUS="$1" LD_LIBRARY_PATH="$STAND_IN${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
        LD_PRELOAD="$(preloadable "$mock")" "${@:3}"
}

# told VARIABLE EXPRESSION: "wefft info" on 3 GPUs, under a launcher that sets only that. The
# expression may use the rank, r.
told() {
    # shellcheck disable=SC2016 # for the inner shell
    with_gpus 3 3 bash -c 'r=${OMPI_COMM_WORLD_RANK:-$PMI_RANK}
        unset OMPI_COMM_WORLD_LOCAL_RANK MPI_LOCALRANKID SLURM_LOCALID
        export "$0=$(($1))"; exec ./wefft info' "$@"
}

for variable in PALS_LOCAL_RANKID FLUX_TASK_LOCAL_ID MV2_COMM_WORLD_LOCAL_RANK SLURM_LOCALID; do
    expect 0 '^rank 0 on .*: GPU 2 at 0000:03:00.0;' told "$variable" '2 - r'
    also '^rank 2 on .*: GPU 0 at 0000:01:00.0;'
done
expect 0 '^rank 2 on .*: GPU 2 ' told SLURM_LOCALID 0
also '^rank 1 on .*: GPU 1 '
lacks idle
expect 0 '^wefft: on .*, 3 ranks share 1 of 3 GPUs, and the rest are idle' told SLURM_LOCALID '3 * r'

expect 0 '^rank 0 on .*: GPU 1 ' with_gpus 3 3 MOCK_INTEGRATED=0 ./wefft info
lacks 'GPU 0|idle'
expect 0 '^rank 0 on .*: GPU 0 ' with_gpus 1 1 MOCK_INTEGRATED=0 ./wefft info

# Only ranks of one GPU import each other's memory. Between GPUs with peer access, CUDA copies.
within='direct \(stores within one GPU\) to 2$'
expect 0 "^rank 0 .*GPU 0 .*; shared \(.*\) to 1,3; $within" with_gpus 2 4 ./wefft info
expect 0 "^rank 0 .*; direct \(copy engines between GPUs\) to 1,3; $within" \
    with_gpus 2 4 STAND_IN_PEER_ACCESS=1 WEFFT_ROUTE=direct ./wefft info
for access in 0 1; do
    expect 0 'correct$' with_gpus 2 4 STAND_IN_PEER_ACCESS="$access" WEFFT_ROUTE=direct \
        ./wefft bench 48x40 --repeats 1
done
expect 0 'correct$' with_gpus 2 2 STAND_IN_PEER_ACCESS=1 STAND_IN_SLOW=peers ./wefft bench 48x40 --repeats 1
also 'their peer access was slower in a trial$'

# Nobody loads a kernel under a lock.
export WEFFT_CACHE_DIR=$scratch/cache
expect 0 'a kernel loads$' with_gpus 1 4 MOCK_LOCAL_WORDS=41000 ./wefft info
lacks 'under a lock'

# A trial may fail for a passing reason. The next job makes it again, and gets the larger tiles.
rm -r "$WEFFT_CACHE_DIR"
large=(WEFFT_TUNING=gpu ./wefft bench 10240 --repeats 1)
expect 0 'twiddle \+ fft' with_gpus 1 1 MOCK_LOCAL_WORDS=1 "${large[@]}"
expect 0 'ms  fft 10240 ' with_gpus 1 1 MOCK_LOCAL_WORDS=99999 "${large[@]}"
