#!/usr/bin/env bash
# The wefft command.
# shellcheck source=tests/support/script.sh
. "$(dirname "$0")/../support/script.sh"

expect 0 '^wefft [0-9]+\.[0-9]+\.[0-9]+$' ./wefft --version
expect 0 '--ranks-per-node' ./wefft --help
expect 2 'Usage' ./wefft
expect 2 '"fly" is not a command' ./wefft fly

# Planning needs no device.
expect 0 '^input +128 from 384 x 8192 from 0; strides 8192 1; 16 MiB' \
    env WEFFT_DEVICE=99:99 ./wefft plan 8192x2^13 --ranks 64 --rank=3
also '^workspace '
also 'fft 8192 \+ exchange .* 15.75 MiB +63 '

# 3 x 32 MiB at 125 MB/s, and next to nothing else.
expect 0 'predicted total +805\.[0-9]+' ./wefft plan 2^23 --ranks 2 --network-rate 0.125
expect 0 'predicted total +268\.[0-9]+' ./wefft plan 2^23 --ranks 2 --network-rate 0.125 --order cyclic
# Passes over 64 MiB at 8 GB/s add 194.6 ms, or 11.6 copies: 2 for each of three FFTs, 1.7 for each
# of two over long columns, 0.8 for each of two twiddles, and 0.6 for the scatter.
expect 0 'predicted total +463\.[0-9]+' ./wefft plan 2^23 --ranks 2 --network-rate 0.125 --order cyclic \
    --cpu --device-rate 8
expect 0 '^parts +4$' ./wefft plan 1024x1024x1024 --order transposed --ranks 8 --ranks-per-node 8
also 'passes alone +4\.29'
also 'predicted total +6\.4'
# 15 pieces of 64 MiB, in chunks or in packets.
cube=(env WEFFT_TUNING=parts=1 ./wefft plan 1024x1024x1024 --order transposed --ranks 16)
expect 0 'exchange .* 960 MiB +240 ' "${cube[@]}"
expect 0 'exchange .* 960 MiB +30 ' "${cube[@]}" --gpu-aware
expect 0 'exchange .* 960 MiB +16395 ' "${cube[@]}" --packet-bytes '60*2^10'
expect 1 'packet_bytes is 5; it must be at least' "${cube[@]}" --packet-bytes 5
for size in 1G 1g 1GiB '1 GB' 1024M 0.5e1G 1e9 2^30; do
    expect 0 'workspace up to (1073741824|5368709120|1000000000)$' ./wefft plan 64 --workspace-limit "$size"
done
for size in 0 0.5 -1G 1Q G 1Gi nan 1e30; do
    expect 2 'not a value for --workspace-limit' ./wefft plan 64 --workspace-limit="$size"
done
expect 0 'fft 4096 ' ./wefft plan 4096 --batch 64
expect 0 'fft 256 \+ split \| fft 512' ./wefft plan 512x512x512 --kind r2c --low-memory
expect 0 'twiddle \+ fft' env WEFFT_TUNING=local_bytes=16384 ./wefft plan 4096 --batch 64
expect 1 'WEFFT_TUNING: "tiles=1" is not' env WEFFT_TUNING=tiles=1 ./wefft plan 64
# A cosine transform is padded on chip, and moves only its own 2 x 8 MiB.
expect 0 'predicted total +16\.7[0-9]+' ./wefft plan 64 --batch 2^14 --kind r2r --r2r dct2 --device-rate 1
expect 0 '128x128 pencils' ./wefft plan 4096x4096x4096 --ranks 16384

for size in '' x 8x 8xx8 -8 1.5 2^64 99999999999999999999 1x1x1x1x1x1x1x1x1; do
    expect 2 'is not a size' ./wefft plan "$size"
done
expect 2 'the size is missing' ./wefft plan
expect 2 'not a value for --ranks' ./wefft plan 64 --ranks 0
expect 2 '--order needs a value' ./wefft plan 64 --order
expect 2 '--json is not an option' ./wefft plan 64 --json
expect 2 'for --order; it takes natural, transposed or cyclic$' ./wefft plan 64 --order sideways
expect 2 'for --grid; it takes two numbers' ./wefft plan 64 --grid 4
expect 2 '--in-place takes no value' ./wefft plan 64 --in-place=yes
expect 0 'single, transposed order' ./wefft plan --prec single --ord=transposed -- 64x64
expect 0 '512\^3 is one axis of 134217728 points; for a cube, write 512x512x512' ./wefft plan 512^3
expect 0 '^c2c 16777216' ./wefft plan 2^24
lacks 'one axis'
expect 0 '^workspace' on 3 ./wefft plan 64x64
[[ $(grep -c '^workspace' "$scratch/output") == 1 ]] || fail "each rank has printed the plan"
expect 2 '--r2r needs --kind r2r' ./wefft plan 64 --r2r dct2
expect 2 '--r2r names 2 kinds' ./wefft plan 8x8x8 --kind r2r --r2r dct2,dst1
for kinds in '' dct dct5 'dct2,' dht,dht,dht,dht,dht,dht,dht,dht,dht; do
    expect 2 'not a value for --r2r' ./wefft plan 64 --kind r2r --r2r "$kinds"
done
expect 1 'n\[1\] is 1, but WEFFT_DCT1 needs' ./wefft plan 8x1 --r2r dct1 --kind r2r
expect 1 'n\[1\] is 0' ./wefft plan 64x0
expect 1 'rank is 4, but there are 4 ranks' ./wefft plan 64 --ranks 4 --rank 4

expect 0 '^rank 1 on .*; mpi \(straight from the buffers\) to 0,2$' on 3 env WEFFT_ROUTE=mpi ./wefft info
for size in 61440 60K 60k '60 KiB' 4MB 99999M; do
    expect 0 '^rank 0' on 1 env WEFFT_PACKET_BYTES="$size" ./wefft info
done
for size in 0 100 -60K 1.5M 60Q K; do
    expect 1 'WEFFT_PACKET_BYTES is .*; it takes a size' on 1 env WEFFT_PACKET_BYTES="$size" ./wefft info
done
expect 1 'WEFFT_GPU_AWARE is "yes"; it takes 0 or 1' on 2 env WEFFT_GPU_AWARE=yes ./wefft info
expect 0 '^model ' on 2 env WEFFT_ROUTE=shared ./wefft selftest
checks=12
! grep -q '^model .* --cpu ' "$scratch/output" || checks=13 # a CPU also times an FFT
also "^result +all $checks checks passed"
also '^route +shared .* in a node: [0-9.]+ GB/s each way, latency [0-9]+ us \(ranks 0 and 1\)$'
also '^model +wefft plan SIZE --ranks 2 --ranks-per-node 2 --route shared .*--local-bytes .* --device-rate .* --node-rate .* --latency '
expect 2 '"64" is one argument too many' on 1 ./wefft selftest 64
expect 0 'correct$' on 2 ./wefft bench 96x80 --repeats 3
also 'copies, .* GFLOP/s'
also 'ms  fft 80 \+ exchange'
expect 0 '^\{"n": \[3072\], .*"ranks": 3, "runs": 2, .*"correct": true, "steps": \[\{.*\}\]\}$' \
    on 3 ./wefft bench '3*2^10' --precision single --order transposed --in-place --repeats 2 --json
expect 0 'correct$' on 2 ./wefft bench 37x50 --kind transpose --twiddle --batch 2 --reachable --repeats 1
expect 0 'correct$' on 3 ./wefft bench 30x17x24 --kind r2c --in-place --repeats 1
# Each kind of r2r, and a last axis that is summed in several stretches.
expect 0 'correct$' on 2 ./wefft bench 6x5x4x3x4x5 --kind r2r --r2r hc2r,dht,dct1,dct2,dst3,r2hc \
    --in-place --repeats 1
also '^problem +r2r 6x5x4x3x4x5 hc2r,dht,dct1,dct2,dst3,r2hc, '
expect 0 '"r2r": \["dct4", "dst1", "dst2", "dst4", "dct3"\], .*"correct": true' \
    on 2 ./wefft bench 3x4x3x2x1100 --kind r2r --r2r dct4,dst1,dst2,dst4,dct3 --repeats 1 --json
expect 0 '^  fft 4096 ' ./wefft plan 4096 --batch 64 --cpu
expect 0 '^  twiddle \+ fft ' ./wefft plan 4096 --batch 64 --cpu --local-bytes 512K
expect 0 '^  fft 4096 ' ./wefft plan 4096 --batch 64 --cpu --local-bytes 512K --vector-bytes 32
WEFFT_TUNING=local_bytes=65536,pair_bytes=0,wavefront=64,max_items=256 ./wefft plan 2^26 >"$scratch/tuned"
./wefft plan 2^26 --local-bytes 64K --no-pairs --wavefront 64 --max-items 256 | cmp - "$scratch/tuned"
expect 1 'local_bytes is 4096; it must be at least 8192' ./wefft plan 4096 --local-bytes 4K
expect 1 'wavefront is 48; it must be 32 or 64' ./wefft plan 4096 --wavefront 48
# Axes, modes and points.
expect 0 '^r2c 512x512x512, modes 341x341x341, double' ./wefft plan 512x512x512 --kind r2c --modes 341
also '^output +341 from 0 x 341 from 0 x 171 from 0;'
expect 0 '^c2c 9x8x7, axes skip fourier r2r, points 9x4x4, ' ./wefft plan 9x8x7 --axes skip,fourier,r2r --points 4
expect 1 'modes\[1\] is 9; it must be from 1 to n\[1\], which is 8' ./wefft plan 9x8 --modes 9
expect 1 'that axis is not transformed' ./wefft plan 9x8 --axes skip --modes 4
expect 2 '--modes gives 2 numbers' ./wefft plan 8x8x8 --modes 4x4
expect 2 '--axes names 2 sorts' ./wefft plan 8x8x8 --axes skip,skip
expect 2 'for --axes; it takes fourier, r2r or skip$' ./wefft plan 8 --axes chebyshev
expect 0 'correct$' on 2 ./wefft bench 17x24x30 --kind r2c --axes r2r,fourier,fourier --r2r dct1 \
    --modes 12x16x20 --points 0x0x22 --order transposed --repeats 1
also '^axes +r2r,fourier,fourier; points 17x24x22; modes 12x16x20$'
expect 0 '"r2r": \["dst2"\], "axes": \["fourier", "skip", "r2r"\], "points": \[12, 5, 9\], "modes": \[7, 5, 7\].*"correct": true' \
    on 3 ./wefft bench 12x5x9 --axes fourier,skip,r2r --r2r dst2 --modes 7 --repeats 1 --json
for order in transposed cyclic; do
    expect 0 'correct$' on 2 ./wefft bench 6000 --modes 4000 --order $order --repeats 1
done
expect 0 'correct$' on 2 ./wefft bench 20x30 --kind r2c --points 10x15 --in-place --repeats 1
# The standard operators.
expect 0 'modes 341x341x341, .*operator on the grid, fields 6 to 3' ./wefft plan 512x512x512 --operator cross
also '^workspace 2.747 GiB'
also 'join \+ fft 256 \+ function \+ fft \+ split +dst +-> dst'
expect 0 'points 256x256x100, .*in the spectrum' ./wefft plan 512x512x512 --operator convolution --points 0x0x100
expect 2 '--batch does not go with --operator' ./wefft plan 64 --batch 2 --operator poisson
expect 2 '--kind does not go with --operator' ./wefft plan 64 --operator poisson --kind c2c
expect 0 'beside separate transforms: correct$' on 3 ./wefft bench 12x16x18 --operator cross --in-place --repeats 1
also '^operator +cross, fields 6 to 3'
expect 0 '"operator": "poisson", "difference": .*"correct": true' on 2 ./wefft bench 20x30 --operator poisson --repeats 1 --json
expect 0 'correct$' on 2 ./wefft bench 600 --operator convolution --repeats 1
expect 0 'correct$' on 2 ./wefft bench 20x30 --operator poisson --low-memory --repeats 1
# The whole problem is run and reported.
whole=(6x5x4 --tuple 3 --batch 2 --outer-batch 2x1x2 --input-format planar --grid 1x2 --single-wire)
expect 0 'correct$' on 2 ./wefft bench "${whole[@]}" --repeats 1
also '^arrays +batch 2, outer batch 2x1x2, tuple 3, planar to interleaved, grid 1x2, .*single wire'
expect 0 '"outer_batch": \[2, 1, 2\], "tuple": 3, "grid": \[1, 2\], .*"input_format": "planar"' \
    on 2 ./wefft bench "${whole[@]}" --repeats 1 --json
also '"low_memory": false, "twiddle": false, "single_wire": true, .*"correct": true'
expect 0 '"grid": \[2, 2\]' on 4 ./wefft bench 2x2x8 --repeats 1 --json
for format in reals bytes; do
    expect 0 'correct$' on 2 ./wefft bench 37x50 --kind transpose --tuple 3 --low-memory --repeats 1 \
        --input-format $format --output-format $format
done
expect 1 'cyclic order needs' on 2 ./wefft bench 6 --order cyclic

# A machine without a GPU says so once if nobody asked for the CPU, and refuses to pretend.
if ! on 1 env WEFFT_DEVICE=gpu ./wefft info >"$scratch/output" 2>&1; then
    also 'WEFFT_DEVICE is "gpu", but OpenCL offers no such device'
    expect 0 '3 of 3 ranks found no GPU' on 3 env -u WEFFT_DEVICE ./wefft info
    [[ $(grep -c 'no GPU' "$scratch/output") == 1 ]] || fail "the notice came more than once"
    expect 0 '^rank 0' on 1 env WEFFT_DEVICE=cpu ./wefft info
    ! grep -q 'no GPU' "$scratch/output" || fail "the notice came although the CPU was asked for"
fi

expect 0 '^wefft: profile of c2c 64x64, double, transposed' \
    on 2 env WEFFT_PROFILE=1 ./wefft bench 64x64 --order transposed --repeats 1
also '^wefft: +waiting +[0-9.]+ ms +[0-9.]+ ms$'
also '^wefft: +sent +16 KiB +16 KiB$'
expect 1 'WEFFT_PROFILE' on 1 env WEFFT_PROFILE=often ./wefft info
