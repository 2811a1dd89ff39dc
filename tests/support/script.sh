# shellcheck shell=bash
# What the test scripts share. They run from the top of the build tree.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "FAILED: $1"
    cat "$scratch/output"
    exit 1
}

# on RANKS COMMAND...
on() {
    local launcher
    read -ra launcher <<<"$MPIRUN -n $1"
    "${launcher[@]}" "${@:2}"
}

# expect STATUS PATTERN COMMAND...: the command ends with that status, and its output matches.
expect() {
    local status=0
    "${@:3}" >"$scratch/output" 2>&1 || status=$?
    [[ $status == "$1" ]] || fail "${*:3} ended with $status instead of $1"
    also "$2"
    echo "passed: ${*:3}"
}

also() {
    grep -Eq -- "$1" "$scratch/output" || fail "the output lacks \"$1\""
}

lacks() {
    ! grep -Eq -- "$1" "$scratch/output" || fail "the output has \"$1\""
}

# shows PATTERN LANGUAGES FILE PAGE...: in the pages' blocks of those languages, each line that
# matches is a line of the file, apart from its indentation.
shows() {
    sed -En "/^\`{3}($2)\$/,/^\`{3}\$/{/^\`{3}/!s/^ *//p}" "${@:4}" | grep -E "$1" >"$scratch/shown"
    ! grep -Fvxf <(sed 's/^ *//' "$3") "$scratch/shown" >"$scratch/output" ||
        fail "the manual shows lines that the programs lack"
}

cpu_is_pocl() {
    [[ $(on 1 env WEFFT_DEVICE=cpu ./wefft info 2>&1) =~ :\ (pthread|cpu)- ]]
}

# preloadable LIBRARY: for LD_PRELOAD. A sanitizer's run-time library insists on coming first.
preloadable() {
    echo "$(ldd "$1" | awk '/lib[at]san/ { printf "%s ", $3 }')$1 $LD_PRELOAD"
}
