#!/usr/bin/env bash
# The FFTW-MPI drop-in, under programs that were built against FFTW alone.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

layer=$PWD/.libs/libwefft_fftw.so
rounds=${TEST_EFFORT:-1}

preload=(env LD_PRELOAD="$(preloadable "$layer")")
export LD_LIBRARY_PATH=$PWD/.libs${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

# record NAME RANKS COMMAND...: the program succeeds; keeps its layouts as NAME.
record() {
    local status=0
    on "${@:2}" >"$scratch/$1.all" 2>"$scratch/said" || status=$?
    { tail "$scratch/said" && sed -E '/^(size|plan) /d' "$scratch/$1.all"; } >"$scratch/output"
    [[ $status == 0 ]] || fail "on ${*:2} ended with $status"
    also '^done: '
    grep -E '^(size|plan) ' "$scratch/$1.all" >"$scratch/$1"
}

# like_fftw RANKS COMMAND...: the layouts are FFTW-MPI's, and wefft made each plan.
like_fftw() {
    record ours "$1" env WEFFT_VERBOSE=1 "${@:2}"
    local made
    made=$(grep -c '^wefft: .* ranks; ' "$scratch/said" || true)
    also "^done: $made plans"
    diff "$scratch/theirs" "$scratch/ours" >"$scratch/output" || fail "layouts differ on $1 ranks"
    echo "passed: ${*:2} on $1 ranks: $(wc -l <"$scratch/ours") layouts, $made plans"
}

# Every function that FFTW's headers declare for double and single precision is there.
for library in fftw3_mpi fftw3f_mpi; do
    nm -D --defined-only "$(ldd tests/interfaces/fftw/client | awk "/lib$library/ { print \$3 }")"
done | awk '/_f03$/ { print $3; sub(/_f03$/, ""); print $3 }' | sort >"$scratch/wanted"
nm -D --defined-only "$layer" | awk '{ print $3 }' | sort >"$scratch/defined"
comm -23 "$scratch/wanted" "$scratch/defined" >"$scratch/output"
[[ $(wc -l <"$scratch/wanted") == 124 && ! -s $scratch/output ]] || fail "functions are missing"
! grep -Ev '^([ds]?fftw[fl]?_|__odr_asan)' "$scratch/defined" >"$scratch/output" ||
    fail "the layer exports other names"
! ldd tests/interfaces/fftw/client | grep wefft >"$scratch/output" || fail "the client knows wefft"

for ranks in 1 2 3 4 5; do
    # FFTW-MPI passes the same checks, so they ask for its behaviour and not merely for the layer's.
    record theirs "$ranks" tests/interfaces/fftw/client layouts tame 1 calls
    like_fftw "$ranks" "${preload[@]}" tests/interfaces/fftw/client layouts values "$rounds" calls
    grep -q '^(wefft "' "$scratch/ours.all" || fail "print_plan did not come from the layer"
    ((ranks == 1)) || grep -q '^wefft: c2c [0-9]*, .*transposed order' "$scratch/said" ||
        fail "no scrambled plan saved its exchange"
    if ((ranks == 3)); then like_fftw "$ranks" tests/interfaces/fftw/linked_client layouts calls; fi

    if [[ -x tests/interfaces/fftw/fortran_client ]] && ((ranks == 4 || rounds > 1)); then
        record theirs "$ranks" tests/interfaces/fftw/fortran_client
        like_fftw "$ranks" "${preload[@]}" tests/interfaces/fftw/fortran_client
    fi
done

expect 0 '^done: 2 plans' on 2 "${preload[@]}" tests/interfaces/fftw/client patient discord
[[ $(grep -c '^wefft: no plan: .*differ' "$scratch/output") == 6 ]] || fail "discord went unreported"

expect 0 '^done: ' on 3 "${preload[@]}" tests/interfaces/fftw/client liberties

# A failure is never silent, and never falls back on FFTW.
expect 1 'wefft: no plan: .*99:99' \
    on 2 env WEFFT_DEVICE=99:99 "${preload[@]}" tests/interfaces/fftw/client values 1
expect 1 'wefft: no plan: FFTW comes before' on 1 tests/interfaces/fftw/mislinked_client values 1
expect 0 'long-double transforms stay with FFTW-MPI' on 2 "${preload[@]}" tests/interfaces/fftw/client long

# build NAME LIBRARY INPUT...: links a program with a part of FFTW that not every machine has.
build() {
    local cc library
    read -ra cc <<<"$CC ${CPPFLAGS:-}"
    library=$("${cc[@]}" -print-file-name="$2")
    [[ -e $library ]] || { echo "skipped: $2 is missing" && return 1; }
    "${cc[@]}" -o "$scratch/$1" "${@:3}" "$library" -lm -pthread \
        >"$scratch/output" 2>&1 || fail "cannot link with $2"
}

if build threads libfftw3_threads.so "$(dirname "$0")/fftw/threads.c" "$layer" -lfftw3; then
    expect 0 '^(correct$|skipped: )' on 1 "${preload[@]}" "$scratch/threads"
fi
if build static libfftw3.a "$(dirname "$0")/../../bench/dropin.c" "$layer"; then
    expect 1 'wefft: no plan: .*is static' \
        on 1 env -C "$scratch" "${preload[@]}" ./static 8 natural estimate
fi

# A program that loads an MPI of its own later on, as Python does, gets that one.
system_mpi=$(ldd tests/interfaces/fftw/client | awk '$1 ~ /^libmpi(ch)?\.so/ && !found++ { print $3 }')
mkdir "$scratch/mpi"
cp "$system_mpi" "$scratch/mpi"
expect 0 "^correct, with $scratch/mpi/" on 2 "${preload[@]}" tests/interfaces/fftw/late_host \
    "$scratch/mpi/$(basename "$system_mpi")" tests/interfaces/fftw/.libs/late_plugin.so

# The benchmark leaves its wisdom where it runs.
bench=$PWD/bench/dropin
cd "$scratch"
expect 0 'correct$' on 3 "${preload[@]}" "$bench" 100 natural measure
