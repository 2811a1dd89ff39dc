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
! compgen -G "$WEFFT_CACHE_DIR/*.bin.*" || fail "a lock or a temporary file was left"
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

# Past its limit, the cache loses the entries that were used least recently, and no one else's files.
old=$WEFFT_CACHE_DIR/000000000000000
for name in 1.bin 2.bin 3.bin 4.bin.lock 5.bin.Ab12Cd 6.txt; do
    truncate -s 100M "$old$name"
    touch -d "${name:0:1} days ago" "$old$name"
done
touch "${old}7.bin.lock"
unset WEFFT_CACHE_BYTES
expect 0 'correct$' on 2 ./wefft bench 64x64 --precision single --repeats 1
[[ $(cd "$WEFFT_CACHE_DIR" && echo 0000000* | sed 's/00*//g') == '1.bin 2.bin 6.txt 7.bin.lock' ]] ||
    fail "the cache holds $(ls "$WEFFT_CACHE_DIR")"
rm "${old}6.txt"
expect 0 'correct$' on 2 env WEFFT_CACHE_BYTES=0 ./wefft bench 8x8 --operator poisson --repeats 1
! compgen -G "$WEFFT_CACHE_DIR/*.bin" || fail "a cache of no bytes holds entries"
expect 1 'WEFFT_CACHE_BYTES is "lots"' on 1 env WEFFT_CACHE_BYTES=lots ./wefft info

# Not even root can make a folder below a file.
touch "$scratch/file"
WEFFT_CACHE_DIR=$scratch/file/cache run 2
