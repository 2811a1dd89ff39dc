#!/usr/bin/env bash
# Between nodes, GPUs keep the faster of a GPU-aware MPI and staging. The stand-in plays the GPUs.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
export LD_LIBRARY_PATH=$STAND_IN${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} WEFFT_NVRTC=$STAND_IN/libnvrtc.so.12
command -v g++ >/dev/null || { echo "skipped: the stand-in needs g++" && exit 77; }
hosts=$(dirname "$0")/../on-hosts
"$hosts" 1,1 true || exit
mocks=$PWD/tests/faults/.libs
aware='mpi \(GPU-aware, from device memory\)'
staged='mpi \(staged through the host\)'

# across RANKS VARIABLE=VALUE... COMMAND...
across() {
    "$hosts" "$1" env MOCK_MPI_AWARE=1 LD_PRELOAD="$(preloadable "$mocks/libmock_mpi.so")" "${@:2}"
}
info=(./wefft info --runtime cuda)
bench=(./wefft bench 12x20 --runtime cuda --repeats 1)

# Direct peers share plain memory, so even an MPI that knows no mappings can be handed it.
old=(MOCK_MPI='Open MPI v4.1.7a1' MOCK_UCX=17 MOCK_MPI_SLOW=host)
expect 0 "^rank 0 .*direct .* to 1; $aware to 2$" across 2,1 "${old[@]}" "${info[@]}"
lacks 'wefft: '
expect 0 'correct$' across 2,1 "${old[@]}" "${bench[@]}"

expect 0 "^rank 2 .*$staged to 0-1$" across 2,1 MOCK_MPI_SLOW=device "${info[@]}"
also 'MPI was slower on device memory'
expect 0 'correct$' across 2,1 MOCK_MPI_SLOW=device WEFFT_PACKET_BYTES=1M "${bench[@]}"
also 'MPI was slower on device memory'
expect 0 "$aware" across 1,1 MOCK_MPI_SLOW=device WEFFT_GPU_AWARE=1 "${info[@]}"

for fault in receive large; do
    expect 0 'correct$' across 1,1 MOCK_MPI_FAULT=$fault "${bench[@]}"
    also '^wefft: messages are staged'
done

# Over libfabric, OpenCL's mapped memory is never tried: AWS's provider refuses it.
if cpu_is_pocl; then
    opencl=(WEFFT_DEVICE=gpu WEFFT_TUNING=cpu MOCK_MPI='MPICH Version: 4.3.0' MOCK_MPI_SLOW=host
        LD_PRELOAD="$(preloadable "$mocks/libmock_mpi.so") $mocks/libmock_gpus.so" ./wefft info)
    expect 0 "$staged" across 1,1 "${opencl[@]}"
    also 'only UCX, from 1.18 on'
    expect 0 "$aware" across 1,1 MOCK_UCX=18 OMPI_MCA_pml=ob1,ucx "${opencl[@]}"
fi
