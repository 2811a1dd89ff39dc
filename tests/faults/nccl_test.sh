#!/usr/bin/env bash
# When NCCL is chosen, and what happens if it or a flag goes wrong. The stand-in plays the GPUs.
# Of two ways that it does not slow down, either may win a trial, so no check depends on that.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
export LD_LIBRARY_PATH=$STAND_IN${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} WEFFT_NVRTC=$STAND_IN/libnvrtc.so.12
command -v g++ >/dev/null || { echo "skipped: the stand-in needs g++" && exit 77; }
unset WEFFT_NCCL
nccl='mpi \(NCCL, from device memory\)'
by_host="(shared \(through the host's shared memory\)|mpi \(staged through the host\))"
info=(./wefft info --runtime cuda)
bench=(./wefft bench 12x20 --runtime cuda --repeats 1)

# apart VARIABLE=VALUE... COMMAND...: two GPUs of one node, with no peer access
apart() {
    on 2 env STAND_IN_GPUS=2 "$@"
}

# ---- Within a node ----

expect 0 "$nccl to 1$" apart STAND_IN_SLOW=host "${info[@]}"
lacks 'wefft: '
expect 0 "$by_host to 1$" apart STAND_IN_NCCL=slow "${info[@]}"
expect 0 "$nccl" apart STAND_IN_NCCL=slow WEFFT_NCCL=1 "${info[@]}"
expect 0 "$by_host to 1$" apart STAND_IN_SLOW=host WEFFT_NCCL=0 "${info[@]}"
expect 0 'staged .* to 1$' apart WEFFT_ROUTE=mpi "${info[@]}"
expect 0 'direct .* to 1$' apart STAND_IN_PEER_ACCESS=1 WEFFT_NCCL=1 "${info[@]}"
expect 1 'WEFFT_NCCL is "maybe"' apart WEFFT_NCCL=maybe "${info[@]}"

# Each of these only costs time, and says so.
does_without() {
    expect 0 'correct$' apart WEFFT_NCCL=1 "${@:2}" "${bench[@]}"
    also "^wefft: WEFFT_NCCL is 1, but NCCL is not used; .*$1"
}
does_without 'rank 1: a communicator failed' STAND_IN_NCCL=refuses
does_without 'arrived damaged' STAND_IN_NCCL=damages
does_without 'not delivered in time' STAND_IN_NCCL=loses
does_without 'nowhere.so' WEFFT_NCCL_LIBRARY="$scratch/nowhere.so"
does_without 'libm.so.6 lacks nccl' WEFFT_NCCL_LIBRARY=libm.so.6
does_without 'a GPU for each rank' STAND_IN_GPUS=1 WEFFT_ROUTE=mpi

# It is found in a wheel, as NVRTC is. This machine may have a real NCCL in a place that comes first.
# So the loader is given another library under that name, and no toolkit is named.
wheel=$scratch/environment/lib/python3.12/site-packages/nvidia/nccl/lib
mkdir -p "$wheel" "$scratch/decoy"
cp -P "$STAND_IN/libnccl.so.2" "$wheel"
ln -s "$PWD/tests/support/idle.so" "$scratch/decoy/libnccl.so.2"
expect 0 "$nccl" apart WEFFT_NCCL=1 LD_LIBRARY_PATH="$scratch/decoy:$LD_LIBRARY_PATH" CUDA_HOME= CUDA_PATH= \
    VIRTUAL_ENV="$scratch/environment" "${info[@]}"

expect 0 "^route +$nccl in a node" apart WEFFT_NCCL=1 ./wefft selftest --runtime cuda
also 'all [0-9]+ checks passed'

# ---- Queues that wait for each other ----

streams=(TEST_RUNTIME=cuda tests/interfaces/streams_test)
expect 0 '100%' apart WEFFT_NCCL=1 STAND_IN_NCCL=tells TEST_ONLY='@(a_failed_call|a_gpu_that_dies)*' "${streams[@]}"
expect 134 'deadlock; a stream waits for a flag' on 2 env STAND_IN_LOST_SIGNAL=3 STAND_IN_PATIENCE=2 "${bench[@]}"
expect 1 'values are wrong' on 2 env STAND_IN_HASTY=1 TEST_ONLY='a_graph_replays*' "${streams[@]}"

# ---- Between nodes ----

hosts=$(dirname "$0")/../on-hosts
"$hosts" 1,1 true || exit 0
across() {
    "$hosts" 2,1 env STAND_IN_GPUS=2 STAND_IN_PEER_ACCESS=1 WEFFT_ROUTE=direct "$@"
}
expect 0 "^rank 0 .*direct .* to 1; $nccl to 2$" across STAND_IN_SLOW=host "${info[@]}"
lacks 'wefft: '
expect 0 'staged .* to 2$' across STAND_IN_NCCL=slow "${info[@]}"
expect 0 'correct$' across STAND_IN_NCCL=refuses "${bench[@]}"
also '^wefft: messages are staged.*NCCL is not used'
