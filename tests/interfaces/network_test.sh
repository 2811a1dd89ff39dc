#!/usr/bin/env bash
# The trials of packets and of rates, and the self-test, between pretend hosts.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"
hosts=$(dirname "$0")/../on-hosts
"$hosts" 1 true || exit
unset LD_PRELOAD # ranks that sleep would spoil the measurements

expect 0 '^result +all 16 checks passed' env RATE=1gbit "$hosts" 2,1 ./wefft selftest
also '^job +3 ranks on 2 nodes$'
also '^route +direct \(stores into shared memory\) in a node: .* \(ranks 0 and 1\)$'
also '^route +mpi \(straight from the buffers\) between nodes: 0\.[01][0-9]* GB/s .* \(ranks 0 and 2\)$'
also '^model +wefft plan SIZE --ranks 3 --ranks-per-node 2 --route direct --cpu --local-bytes [0-9]+ --vector-bytes [0-9]+ --packet-bytes 61440 .*--network-rate 0\.'
read -ra options <<<"$(sed -n 's/^model *wefft plan SIZE//p' "$scratch/output")"
expect 0 'predicted total' ./wefft plan 512x512 "${options[@]}"

# The wire carries 0.12 GB/s of data. The fit varies with the load, but may not come near twice that.
expect 0 '^model .* --network-rate 0\.(0|1[0-7])' env RATE=1gbit "$hosts" 1,1 ./wefft selftest

# A link is worth hiding if it has from about 1/25 to 1/150 of the device's rate. This one has 1/80.
rate=$(awk -F '--device-rate ' '/^model/ { printf "%.0fmbit", 100 * $2 }' "$scratch/output")
expect 0 'send the rest' env RATE="$rate" WEFFT_CACHE_DIR="$scratch/cache" \
    "$hosts" 1,1 ./wefft bench 128x128x128 --order transposed --repeats 1
also 'correct$'

# Other rates could change the parts, and so the last bits. A stall that passes must not replace them.
# One trial of the link sends two large messages.
rates_after_stalls() {
    RATE=1gbit "$hosts" 1,1 env WEFFT_CACHE_DIR="$scratch/rates" WEFFT_PACKET_BYTES=4M \
        MOCK_MPI_STALLS="$1" LD_PRELOAD="$PWD/tests/faults/.libs/libmock_mpi.so" ./wefft info >&2
    cat "$scratch"/rates/*.bin | cksum
}
usual=$(rates_after_stalls 0)
expect 0 "^$usual$" rates_after_stalls 2
expect 0 '^[0-9]+ [0-9]+$' rates_after_stalls 1000
lacks "^$usual$"

expect 0 'there and back with .*parts=' env WEFFT_VERBOSE=1 WEFFT_TUNING=parts=4 \
    "$hosts" 1,1 ./wefft tune 96x64x64 --wisdom "$scratch/wisdom"

expect 0 'packet-bytes 16384 ' "$hosts" 1,1 env WEFFT_PACKET_BYTES=16K WEFFT_GPU_AWARE=0 ./wefft selftest
also '^route +mpi \(staged through the host\) between nodes'
also '^variable +WEFFT_PACKET_BYTES=16K$'
