#!/usr/bin/env bash
# What wefft, and the driver under it, do to the program that links them.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

# On cold caches and then on warm ones; and with PoCL's handlers put off until its first build.
export POCL_CACHE_DIR=$scratch/pocl WEFFT_CACHE_DIR=$scratch/wefft WEFFT_TUNING=gpu
expect 0 '^unharmed$' on 1 tests/faults/host_program signals
expect 0 '^unharmed$' on 1 tests/faults/host_program signals
rm -r "$WEFFT_CACHE_DIR"
expect 0 '^unharmed$' on 1 env POCL_CACHE_DIR="$scratch/cold" POCL_SIGFPE_HANDLER=0 tests/faults/host_program signals

export WEFFT_DEVICE=cpu
if ! on 1 ./wefft info >/dev/null 2>&1; then
    echo "skipped: the rest needs a CPU device"
    exit
fi
expect 0 '^unharmed$' on 1 tests/faults/host_program memory
if cpu_is_pocl; then
    expect 0 '^unharmed$' on 1 tests/faults/host_program children
    expect 0 '^unharmed$' on 2 tests/faults/host_program environment
fi

# Not even root can make a folder below a file.
touch "$scratch/file"
if ! on 1 env -u POCL_CACHE_DIR -u XDG_CACHE_HOME HOME="$scratch/file/home" ./wefft info >"$scratch/output" 2>&1; then
    also 'HOME .* cannot be written: set POCL_CACHE_DIR'
fi
