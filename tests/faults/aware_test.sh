#!/usr/bin/env bash
# Which MPIs are handed the buffers themselves, and what users are told. The stand-in plays the GPU.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
export LD_LIBRARY_PATH=$STAND_IN${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} WEFFT_NVRTC=$STAND_IN/libnvrtc.so.12
command -v g++ >/dev/null || { echo "skipped: the stand-in needs g++" && exit 77; }
mocks=$PWD/tests/faults/.libs
aware='mpi \(GPU-aware, from device memory\) to 1'
staged='mpi \(staged through the host\) to 1'

# with_mpi RANKS VARIABLE=VALUE... COMMAND...: staging is slow, so it wins no trial by chance.
with_mpi() {
    on "$1" env WEFFT_ROUTE=mpi MOCK_MPI_SLOW=host LD_PRELOAD="$(preloadable "$mocks/libmock_mpi.so")" "${@:2}"
}
cuda=(./wefft info --runtime cuda)

expect 0 "$staged" with_mpi 3 "${cuda[@]}"
also '^wefft: messages are staged through the host .*: MPI does not report support for CUDA$'
[[ $(grep -c 'are staged' "$scratch/output") == 1 ]] || fail "the notice came more than once"
expect 0 "$staged" with_mpi 2 MOCK_MPI_AWARE=1 WEFFT_GPU_AWARE=0 "${cuda[@]}"
lacks 'are staged'
expect 0 "$aware" with_mpi 2 WEFFT_GPU_AWARE=1 "${cuda[@]}"
expect 0 "$aware" with_mpi 2 MOCK_MPI_AWARE=1 MOCK_MPI='Open MPI v4.1.6' "${cuda[@]}"
lacks 'are staged'
expect 0 'direct' with_mpi 2 WEFFT_ROUTE=direct "${cuda[@]}"
lacks 'are staged'

# All ranks agree, and the pattern has the last word.
# shellcheck disable=SC2016 # for the inner shell
expect 0 "$staged" with_mpi 3 bash -c 'MOCK_MPI_AWARE=$((${OMPI_COMM_WORLD_RANK:-$PMI_RANK} < 2)) exec "$@"' - "${cuda[@]}"
also 'rank 2: MPI does not report'
expect 0 "$staged" with_mpi 2 WEFFT_GPU_AWARE=1 MOCK_MPI_DAMAGES=1 "${cuda[@]}"
also 'a test pattern from rank 1 arrived damaged'

# MPI's answer says nothing of the UCX below it.
on_ucx=(MOCK_MPI_AWARE=1 MOCK_UCX=14)
expect 0 "$aware" with_mpi 2 "${on_ucx[@]}" MOCK_MPI='Open MPI v4.1.7a1' UCX_TLS=rc,sm,cuda "${cuda[@]}"
expect 0 "$staged" with_mpi 2 "${on_ucx[@]}" MOCK_UCX_LACKS=libuct_cuda.so.0 "${cuda[@]}"
also 'a UCX that has no module for CUDA$'
expect 0 "$aware" with_mpi 2 "${on_ucx[@]}" MOCK_UCX_LACKS=libuct_cuda.so.0 OMPI_MCA_pml=^ucx "${cuda[@]}"
expect 0 "$staged" with_mpi 2 "${on_ucx[@]}" MOCK_UCX_LACKS=libucm_cuda.so.0 "${cuda[@]}"
also 'UCX has not loaded libucm_cuda'
for list in self,sm,tcp ^cuda ^gdr_copy,cuda_copy; do
    expect 0 "$staged" with_mpi 2 "${on_ucx[@]}" UCX_TLS=$list "${cuda[@]}"
    also 'UCX_TLS leaves out cuda_copy$'
done

# A trial that fails at one end leaves the other waiting, until it gives up. The job then runs.
for fault in send receive lost large; do
    expect 0 'correct$' with_mpi 2 MOCK_MPI_AWARE=1 MOCK_MPI_FAULT=$fault \
        ./wefft bench 12x20 --runtime cuda --repeats 1
    also '^wefft: messages are staged .*(not delivered in time|a message failed)'
done

# An MPI may take device memory, and still be slower than staging.
expect 0 "$staged" with_mpi 2 MOCK_MPI_AWARE=1 MOCK_MPI_SLOW=device "${cuda[@]}"
also '^wefft: messages are staged .*; MPI was slower on device memory in a trial$'
expect 0 "$aware" with_mpi 2 WEFFT_GPU_AWARE=1 MOCK_MPI_SLOW=device "${cuda[@]}"

# OpenCL's buffers come from cuMemCreate, which MPI and its transport must know.
if cpu_is_pocl; then
    opencl=(WEFFT_DEVICE=gpu WEFFT_TUNING=cpu MOCK_MPI_AWARE=1
        LD_PRELOAD="$(preloadable "$mocks/libmock_mpi.so") $mocks/libmock_gpus.so" ./wefft info)
    for version in 4.1.7 4.1.8rc1 '5.0.10, package' 6.0.0a1; do
        expect 0 "$aware" with_mpi 2 MOCK_MPI="Open MPI v$version" MOCK_UCX=18 "${opencl[@]}"
    done
    for version in 4.1.6rc2 4.1.7a1 4.1.7rc1 5.0.0a1 5.0.5 5.0.6rc1; do
        expect 0 "$staged" with_mpi 2 MOCK_MPI="Open MPI v$version" MOCK_UCX=18 "${opencl[@]}"
        also 'only from 4.1.7 and 5.0.6 on'
    done
    for transport in MOCK_UCX=17 FI_PROVIDER=efa; do
        expect 0 "$staged" with_mpi 2 MOCK_MPI='Open MPI v5.0.8' $transport "${opencl[@]}"
        also 'only UCX, from 1.18 on'
    done
    expect 0 "$staged" with_mpi 2 MOCK_MPI='MPICH Version: 4.3.0' MOCK_UCX=18 "${opencl[@]}"
    also 'within a node'
fi

# A failure that the self-test meets is in its report.
expect 1 '^result +[0-9]+ of [0-9]+ checks FAILED; the first was: bench 256x256 --order transposed$' \
    with_mpi 2 WEFFT_GPU_AWARE=0 MOCK_MPI_DAMAGES=1 ./wefft selftest
