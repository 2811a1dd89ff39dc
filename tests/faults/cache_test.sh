#!/usr/bin/env bash
# The kernel cache on disk.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
export WEFFT_CACHE_DIR=$scratch/deep/cache

run() {
    expect 0 'correct$' on "$1" ./wefft bench 64x64 --repeats 1
}

# An entry that is built again is a new file.
entries() {
    stat -c '%n %i %y' "$WEFFT_CACHE_DIR"/*.bin
}

run 8
! compgen -G "$WEFFT_CACHE_DIR/*.bin.??????" || fail "a temporary file was left"
first=$(entries)
run 8
[[ $(entries) == "$first" ]] || fail "a warm cache was written to"

for entry in "$WEFFT_CACHE_DIR"/*.bin; do
    truncate -s 100 "$entry"
done
run 8
[[ -z $(find "$WEFFT_CACHE_DIR" -name '*.bin' -size -101c) ]] || fail "a short entry was not mended"

for entry in "$WEFFT_CACHE_DIR"/*.bin; do
    printf 'damage' | dd of="$entry" bs=1 seek=90 conv=notrunc status=none
done
run 8
! grep -l damage "$WEFFT_CACHE_DIR"/*.bin || fail "a damaged entry was not mended"

# Not even root can make a folder below a file.
touch "$scratch/file"
WEFFT_CACHE_DIR=$scratch/file/cache run 2
