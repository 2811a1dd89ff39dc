#!/usr/bin/env bash
# Jobs on a node that is short of something, and a job that loses a rank.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
bench=(./wefft bench 256x256 --repeats 1)

# The fault tests are complete only if they stand between the library and all of OpenCL.
nm --undefined-only src/.libs/libinside.a | sed -n 's/.* U \(cl[A-Z]\)/--wrap=\1/p' >"$scratch/used"
! grep -vxFf tests/support/fault.flags "$scratch/used" >"$scratch/output" ||
    fail "tests/support/fault.c needs a wrapper for each of these"

# A limit on the size of files also holds for shared memory, and passing it raises a signal.
expect 0 'slowest route: mpi' on 2 env WEFFT_ROUTE=shared OMPI_MCA_btl_vader_segment_size=4194304 \
    bash -c 'ulimit -f 8192; exec "$@"' - "${bench[@]}"
also 'correct$'

# The ranks have a /dev/shm of one page, which is full. Open MPI is given another place.
if [[ $($MPIRUN --version) == *'Open MPI'* ]] && unshare --mount mount -t tmpfs tmpfs /dev/shm; then
    for route in direct shared; do
        expect 0 "slowest route: $route" on 2 env WEFFT_ROUTE=$route \
            OMPI_MCA_btl_vader_backing_directory="$scratch" unshare --mount bash -c \
            'mount -t tmpfs -o size=4k tmpfs /dev/shm && echo >/dev/shm/full && exec "$@"' - \
            "${bench[@]}"
        also 'correct$'
    done
else
    echo "skipped: a full /dev/shm needs Open MPI, and the right to mount"
fi

# eventually COMMAND...: it succeeds within a minute.
eventually() {
    for _ in {1..600}; do
        ! "$@" || return 0
        sleep 0.1
    done
    fail "$* never came true"
}

has_ended() {
    ! grep -qs '^State:.[^Z]' "/proc/$1/status"
}

# No file that the ranks shared may outlive the job.
for route in direct shared mpi; do
    : >"$scratch/ranks"
    : >"$scratch/output"
    # shellcheck disable=SC2016 # for the inner shell
    on 3 env WEFFT_ROUTE=$route bash -c 'echo $$ >>"$0"; exec "$@"' "$scratch/ranks" \
        ./wefft bench 256x256 --repeats 1000000 >>"$scratch/output" 2>&1 &
    job=$!
    eventually grep -q 'timing' "$scratch/output"
    mapfile -t ranks <"$scratch/ranks"
    held=$(for rank in "${ranks[@]}"; do
        awk '$2 ~ /s$/ && $6 ~ /^\/(dev\/shm|tmp|run)\// { print $6 }' "/proc/$rank/maps"
    done)
    kill -KILL "${ranks[1]}"
    for process in "${ranks[@]}" "$job"; do
        eventually has_ended "$process"
    done
    ! wait "$job" || fail "a job that lost a rank has succeeded"
    for file in $held; do
        [[ $file != /dev/shm/mpich_* ]] || rm -f "$file" # MPICH leaves its own
        [[ ! -e $file ]] || fail "$file was left behind"
    done
    echo "passed: a killed rank ends a job on the $route route"
done
