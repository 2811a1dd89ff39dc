#!/usr/bin/env bash
# bench/compare, on a small case of each kind: its checks, its report and its options.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
compare=("$PWD/bench/compare" --runs 1 --precision double)
ours=("${compare[@]}" --peers wefft)
mock=$(preloadable "$PWD/tests/faults/.libs/libmock_driver.so")
cd "$scratch" # FFTW leaves its wisdom where it runs

# timed CONTENDER CASE...
timed() {
    local word
    for word in "${@:2}"; do
        also "^$word:double +$1 +[0-9.]+ ms"
    done
}

# ---- Each kind of case is timed, and passes its check ----

plain=(12x10 12x10:r2c 12x9:dct{1,2,3,4} 32:dct4:batch=3)
pruned=(12x10x9:r2c:{dealiased,padded} 60:dealiased:padded:batch=2)
operators=(12x12x12:{cross,poisson,convolution})
transposes=(37x50:transpose{,:twiddle}{,:low-memory})
expect 0 'wefft in copies' on 1 "${compare[@]}" --output all "${plain[@]}" "${pruned[@]}" \
    "${operators[@]}" "${transposes[@]}"
timed wefft "${plain[@]}" "${pruned[@]}" "${operators[@]}" "${transposes[@]}"
timed copy "${transposes[@]}"
lacks WRONG
expect 0 '^\| 12x12x12:cross:double \| [0-9]' on 1 "${compare[@]}" --output all --report-only
grep -q '12x12x12:cross.*workspace' all.tsv || fail "the records lack the workspace"
grep -q '>12x12x12:cross:double<' all.svg || fail "the plot lacks a case"

several=(12x10x9:r2c:dealiased:transposed 12x12x12:{cross,convolution} 37x50:transpose:twiddle)
expect 0 '^  forward .* function' on 3 "${ours[@]}" --steps "${several[@]}"
timed wefft "${several[@]}"

if command -v g++ >/dev/null; then
    expect 0 'stand-in' on 1 env LD_LIBRARY_PATH="$STAND_IN${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" \
        WEFFT_NVRTC="$STAND_IN/libnvrtc.so.12" "${compare[@]}" --peers wefft-CUDA 8:convolution 5x7:transpose
    timed wefft-CUDA 8:convolution 5x7:transpose
fi

# ---- Wrong results are caught: the launches of one kernel do nothing ----

spoiled() {
    on 1 env LD_PRELOAD="$mock" MOCK_SPOILS="$1" "${ours[@]}" "${@:2}"
}
expect 1 '\| wrong \|' spoiled wefft_pass 12x10 12x9:dct4 37x50:transpose 12x10x9:r2c:dealiased
[[ $(grep -c 'WRONG output' output) == 3 ]] || fail "not three wrong outputs"
also 'no reference: WRONG plain transform'
expect 1 '\| wrong \|' spoiled wefft_pointwise_pass "${operators[@]}"
[[ $(grep -c 'WRONG output' output) == 3 ]] || fail "not three wrong operators"

# ---- A case brings its own tuning, and the next is without it again ----

expect 0 '^  forward' on 1 env WEFFT_TUNING=local_bytes=8192 "${ours[@]}" --steps \
    {256,1024}:batch=8:64k {256,1024}:batch=8
mapfile -t steps < <(grep '^  forward' output | tr -cd '|\n')
[[ ${steps[2]}${steps[3]} == "${steps[0]}${steps[1]}|"* ]] || fail "64 KiB took no fewer passes than 8"

# ---- A case that is too large leaves an empty cell ----

expect 0 '^\| 2\^40:double \| \|$' on 1 "${ours[@]}" 2^40 8192^3:cross
also 'it needs at least 49152.0 GiB'

# ---- Options ----

expect 0 'operator on the grid' on 1 env WEFFT_VERBOSE=1 "${ours[@]}" --plan-only 12x12x12:cross 37x50:transpose
also 'r2c 12x12x12, batch 6' # the reference
also 'transpose 37x50'
lacks ' ms'
expect 0 '^2\^30:double$' "${compare[@]}" --list huge 64k
also '^2\^26:64k:double$'
expect 0 '^([0-9]*[02468])x\1x\1:cross:double$' "${compare[@]}" --list --random 4 operators
expect 1 'only a transpose takes twiddle' "${compare[@]}" 8x8:twiddle
expect 1 'only a complex or a real FFT' "${compare[@]}" 8x8:padded:poisson
expect 1 'neither a group nor a case' "${compare[@]}" 8x8:r2c:cross
