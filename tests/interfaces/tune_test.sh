#!/usr/bin/env bash
# wefft tune, and the format of its files.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
sample=$(dirname "$0")/wisdom-1.txt
file=$scratch/wisdom

# What one job has measured, the next one follows.
expect 0 'there and back with the default' on 2 env WEFFT_VERBOSE=1 ./wefft tune 512x512 --wisdom "$file"
expect 0 'will take these steps' on 2 ./wefft tune 100 --precision single --wisdom "$file"
expect 0 '\| 2 \| c2c 512x512, double, natural order, out of place \| ' cat "$file"
also '\| 2 \| c2c 100, single, '
sed -i '/512x512/s/|[^|]*|[^|]*$/| local_bytes=16384/' "$file"
expect 0 'twiddle \+ fft' on 2 env WEFFT_WISDOM="$file" ./wefft bench 512x512 --repeats 1
also 'correct$'

# Each field of a key has an option, and a verbose plan says whether it has met its entry.
keyed=(16x16 --kind r2c --tuple 2 --outer-batch 2 --output-format planar)
expect 0 'tuples of 2, .*outer batch 2, formats 2 1; .*; measured$' \
    on 1 env WEFFT_VERBOSE=1 ./wefft tune "${keyed[@]}" --wisdom "$file"
verbose=(env WEFFT_VERBOSE=1 WEFFT_WISDOM="$file" ./wefft bench --repeats 1)
expect 0 '; wisdom matched$' on 1 "${verbose[@]}" "${keyed[@]}"
expect 0 '; no wisdom matched$' on 1 "${verbose[@]}" "${keyed[@]}" --tuple 3

expect 0 'there and back with .*room_bytes=[0-9]{1,7}$' \
    on 1 env WEFFT_VERBOSE=1 ./wefft tune 301x500 --kind transpose --low-memory --wisdom "$file"

# Jobs that run side by side keep each other's entries.
rm "$file"
for size in 256x256 300x300 128x512; do
    TMPDIR=$(mktemp -d -p "$scratch") on 1 ./wefft tune $size --wisdom "$file" &
done
wait
[[ $(grep -c c2c "$file") == 3 && ! -e $file.lock ]] || fail "an entry was lost: $(cat "$file")"

# A version-1 file keeps every entry, however it was saved. The sample must never change.
keeps_entries() {
    expect 0 'will take these steps' on 1 ./wefft tune 2 --wisdom "$file"
    grep -v '| c2c 2, ' "$file" | diff "$sample" -
}
cp "$sample" "$file"
keeps_entries
{ printf '\xef\xbb\xbf\r\n' && sed 's/ | /\t|  /g; s/$/ \r\n\r/' "$sample" && cat "$sample"; } >"$file"
keeps_entries
head -c -1 "$sample" | tr '\n' '\r' >"$file"
keeps_entries

# refuses MESSAGE COMMAND...: what the command makes of the sample is refused, and left alone.
refuses() {
    "${@:2}" <"$sample" >"$file"
    cp "$file" "$scratch/before"
    expect 1 "wisdom, $1" ./wefft tune 2 --wisdom "$file"
    cmp "$file" "$scratch/before"
}
refuses 'line 1: the file ends before' true
refuses 'line 1: expected "wefft wisdom 1"' echo '(fftw-3.3.10 fftw_wisdom'
refuses 'line 1: version 2 needs a newer wefft' sed 's/wisdom 1/wisdom 2/'
refuses 'line 1: byte 0x00 is not text' iconv -t UTF-16
refuses 'line 3: the line does not match its check' sed 's/4096x/4095x/'
refuses 'line 3: "0" is not a number of ranks' sed 's/| 2 |/| 0 |/'
refuses 'line 4: .*max_radix takes a number' sed 's/max_radix=13/max_radix=12/'
refuses 'line 5: the file is cut short' head -n 4
refuses 'line 1: the line is longer than' printf '%2000s' x
refuses 'line 8388609: the file is larger than 8 MiB' awk 'BEGIN { while (i++ < 9e6) print "" }'
refuses 'line 4098: the file has more than 4096 entries' \
    awk 'BEGIN { print "wefft wisdom 1"; while (i++ < 5000) print "a |", i, "| b | default" }'
expect 1 'WEFFT_WISDOM: cannot read' env WEFFT_WISDOM="$scratch/none" ./wefft info
