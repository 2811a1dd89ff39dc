# Results against the reference. The slowest case comes first, so that others run beside it.
quick_cases += tests/operators-3-brief.case tests/axes-3-direct.case \
	tests/combined-3-direct.case tests/callbacks-3-direct.case tests/limits-3-brief.case \
	tests/names.case tests/fft-1-short.case tests/fft-4-direct.case tests/fft-3-shared.case \
	tests/transpose-2-staged.case tests/transpose-3-direct.case tests/real-1-short.case \
	tests/real-2-mpi.case tests/layouts-3-direct.case tests/exchange-3-mpi.case \
	tests/inplace-1-direct.case tests/inplace-2-mpi.case tests/memory-1-direct.case \
	tests/host-2-direct.case tests/scale-2-shrunk.case tests/overlap-2-mpi_split.case \
	tests/halo-4-direct.case tests/adjoint-3-direct.case
more_cases += tests/operators-1-direct.case tests/operators-4-mpi.case tests/axes-1-direct.case \
	tests/axes-4-mpi.case tests/combined-1-direct.case tests/combined-4-mpi.case \
	tests/fft-1-direct.case tests/fft-3-direct.case tests/transpose-1-direct.case \
	tests/transpose-4-shared.case tests/transpose-7-direct.case tests/real-1-direct.case \
	tests/real-3-direct.case tests/layouts-1-direct.case tests/layouts-3-mpi.case \
	tests/exchange-3-direct.case tests/exchange-3-shared.case tests/exchange-3-staged.case \
	tests/large-4-mpi.case tests/inplace-3-direct.case tests/host-1-mpi.case tests/limits-1-short.case \
	tests/limits-4-mpi.case tests/overlap-4-staged_split.case tests/overlap-3-shared_split.case \
	tests/overlap-3-direct_split.case tests/overlap-2-mixed_split.case tests/combined-3-mpi_split.case \
	tests/layouts-2-shared_split.case tests/halo-1-direct.case tests/halo-2-staged.case \
	tests/halo-3-shared.case tests/halo-5-mpi.case tests/adjoint-1-direct.case \
	tests/adjoint-2-shared.case tests/adjoint-4-mpi.case
kernel_cases += tests/features-2-direct.case
kernel_cases += tests/amd.case tests/fft-1-cpu256.case tests/fft-1-cpu512.case \
	tests/layouts-1-cpu256.case tests/layouts-1-cpu512.case
standin_cases += tests/nvrtc.case tests/features-2-direct-standin.case \
	tests/combined-3-shared-standin.case tests/callbacks-1-direct-standin.case \
	tests/host-2-mpi-standin.case tests/inplace-2-direct-standin.case \
	tests/exchange-3-aware-standin.case tests/exchange-3-peer-mock.case \
	tests/combined-3-peer-mock.case tests/combined-2-aware-mock.case tests/axes-2-direct-standin.case \
	tests/pairs-2-peer-standin.case tests/pairs-1-direct-standin.case \
	tests/overlap-2-peer_split-standin.case tests/overlap-3-peer_split-mock.case \
	tests/exchange-3-nccl-standin.case tests/combined-3-nccl_split-mock.case \
	tests/halo-3-peer-standin.case tests/halo-2-nccl-standin.case tests/halo-2-aware-mock.case \
	tests/fused-1-small-standin.case
cuda_cases += tests/features-1-direct-cuda.case tests/features-2-direct-cuda.case \
	tests/combined-1-direct-cuda.case tests/combined-2-mpi-cuda.case \
	tests/combined-3-direct-cuda.case tests/fft-1-direct-cuda.case \
	tests/fft-3-shared-cuda.case tests/real-1-direct-cuda.case tests/real-2-direct-cuda.case \
	tests/transpose-3-direct-cuda.case tests/layouts-2-direct-cuda.case \
	tests/callbacks-1-direct-cuda.case tests/callbacks-3-direct-cuda.case \
	tests/inplace-1-direct-cuda.case tests/inplace-2-shared-cuda.case \
	tests/inplace-3-direct-cuda.case tests/fused-1-small-cuda.case \
	tests/large-2-direct-cuda.case tests/host-1-direct-cuda.case tests/host-2-mpi-cuda.case \
	tests/exchange-3-direct-cuda.case tests/exchange-2-shared-cuda.case \
	tests/exchange-2-mpi-cuda.case tests/scale-2-shrunk-cuda.case \
	tests/exchange-3-peer-cuda.case tests/exchange-2-staged-cuda.case \
	tests/axes-1-direct-cuda.case tests/axes-3-direct-cuda.case \
	tests/operators-1-direct-cuda.case tests/operators-3-direct-cuda.case \
	tests/pairs-1-direct-cuda.case tests/pairs-2-direct-cuda.case tests/limits-3-direct-cuda.case \
	tests/pairs-3-peer-cuda.case tests/pairs-2-shared-cuda.case \
	tests/overlap-3-peer_split-cuda.case tests/overlap-2-shared_split-cuda.case \
	tests/overlap-2-direct_split-cuda.case tests/combined-2-peer_split-cuda.case \
	tests/exchange-2-nccl-cuda.case tests/operators-2-nccl-cuda.case \
	tests/halo-1-direct-cuda.case tests/halo-4-direct-cuda.case tests/halo-3-peer-cuda.case \
	tests/halo-2-shared-cuda.case tests/halo-2-nccl-cuda.case \
	tests/adjoint-1-direct-cuda.case tests/adjoint-2-direct-cuda.case
long_cases += tests/fft-2-small.case tests/features-1-direct.case tests/combined-2-gpu.case \
	tests/combined-7-shared.case tests/fft-7-mpi.case tests/fft-3-short.case tests/fft-3-gpu.case \
	tests/fft-4-mpi.case tests/real-7-direct.case tests/real-2-gpu.case tests/layouts-4-mpi.case \
	tests/layouts-2-gpu.case tests/transpose-2-gpu.case tests/fft-2-shared.case tests/fft-2-mpi.case \
	tests/fft-5-direct.case tests/fft-6-direct.case tests/fft-7-shared.case \
	tests/transpose-5-direct.case tests/transpose-1-small.case tests/real-4-shared.case \
	tests/real-5-mpi.case tests/real-6-direct.case tests/real-3-small.case tests/layouts-2-shared.case \
	tests/layouts-5-direct.case tests/layouts-7-mpi.case tests/layouts-1-short.case \
	tests/callbacks-1-direct.case tests/callbacks-4-mpi.case tests/callbacks-2-gpu.case \
	tests/fft-3-mixed.case tests/real-2-mixed.case tests/large-2-shared.case tests/large-3-direct.case \
	tests/large-7-direct.case tests/inplace-2-shared.case tests/inplace-4-mpi.case \
	tests/inplace-5-direct.case tests/inplace-1-short.case tests/inplace-1-small.case \
	tests/inplace-2-gpu.case tests/inplace-2-mixed.case tests/memory-3-direct.case \
	tests/memory-4-mpi.case tests/host-3-shared.case tests/host-1-gpu.case tests/axes-2-shared.case \
	tests/axes-5-direct.case tests/axes-6-staged.case tests/axes-7-direct.case tests/axes-2-gpu.case \
	tests/axes-1-small.case tests/axes-3-short.case tests/axes-2-mixed.case \
	tests/operators-2-shared.case tests/operators-5-direct.case tests/operators-6-staged.case \
	tests/operators-7-direct.case tests/operators-2-gpu.case tests/operators-1-small.case \
	tests/operators-3-short.case tests/operators-2-mixed.case tests/limits-2-gpu.case \
	tests/limits-7-shared.case tests/limits-2-mixed.case tests/real-2-cpu256.case \
	tests/real-2-cpu512.case tests/kernels-2-cpu256.case tests/kernels-2-cpu512.case \
	tests/operators-3-mpi_split.case tests/fft-4-mpi_split.case tests/real-3-shared_split.case \
	tests/axes-3-staged_split.case tests/callbacks-3-mpi_split.case tests/limits-2-mpi_split.case \
	tests/transpose-5-direct_split.case tests/overlap-2-gpu_split.case tests/halo-6-shared.case \
	tests/halo-7-mpi.case tests/halo-3-gpu.case tests/halo-2-mixed.case tests/adjoint-1-gpu.case \
	tests/adjoint-2-gpu.case tests/adjoint-1-short.case tests/fft-2-direct.case \
	tests/fft-7-direct.case tests/halo-7-direct.case tests/operators-3-direct.case \
	tests/limits-3-direct.case tests/large-1-direct.case tests/fft-1-gpu.case tests/fused-1-small.case
long_standin_cases += tests/operators-2-direct-standin.case tests/pairs-3-direct-standin.case \
	tests/limits-3-aware-mock.case
host_cases += tests/fft-3+1-direct.case tests/fft-2+2-shared.case tests/transpose-3+1-shared.case \
	tests/transpose-1+1+1-staged.case tests/combined-2+1-direct.case \
	tests/layouts-2+2-direct.case tests/real-1+2-direct.case tests/exchange-3+1-direct.case \
	tests/exchange-2+2-shared.case tests/large-2+1-direct.case tests/inplace-3+1-direct.case \
	tests/limits-2+2-direct.case tests/axes-2+1-direct.case tests/operators-2+1-direct.case \
	tests/overlap-2+2-direct_split.case tests/overlap-2+1-direct_split-mock.case \
	tests/halo-2+2-direct.case
intel_cases += tests/features-1-direct-intel.case \
	tests/features-2-direct-intel.case tests/kernels-1-direct-intel.case \
	tests/kernels-2-direct-intel.case tests/combined-1-direct-intel.case \
	tests/combined-2-direct-intel.case
oclgrind_cases += tests/kernels-1-oclgrind_gpu.case tests/kernels-2-oclgrind_gpu.case \
	tests/kernels-1-oclgrind_cpu512.case tests/kernels-2-oclgrind_cpu256.case
sanitized_cases += tests/fft-3-short.case tests/transpose-4-shared.case tests/real-2-mpi.case \
	tests/layouts-1-direct.case tests/inplace-2-mpi.case tests/axes-3-direct.case \
	tests/operators-3-direct.case tests/overlap-2-mpi_split.case tests/halo-5-mpi.case
scale_cases += tests/scale-1-direct.case tests/scale-2-direct.case tests/scale-2-shared.case \
	tests/scale-2-mpi.case tests/scale-2-staged.case tests/scale-2-peer.case tests/scale-4-direct.case
EXTRA_DIST += tests/numerics/amd_builtins.cl tests/numerics/amd_test.sh \
	tests/numerics/names_test.sh tests/numerics/nvrtc_test.sh

if HAVE_TESTS
check_PROGRAMS += tests/numerics/callbacks_test tests/numerics/combined_test \
	tests/numerics/exchange_test tests/numerics/features_test tests/numerics/fft_test \
	tests/numerics/fused_test tests/numerics/host_test tests/numerics/inplace_test \
	tests/numerics/kernels_test tests/numerics/large_test tests/numerics/layouts_test \
	tests/numerics/memory_test tests/numerics/real_test tests/numerics/scale_test \
	tests/numerics/transpose_test
check_PROGRAMS += tests/numerics/operators_test tests/numerics/pairs_test tests/numerics/adjoint_test
check_PROGRAMS += tests/numerics/limits_test tests/numerics/overlap_test tests/numerics/halo_test
check_PROGRAMS += tests/numerics/axes_test tests/numerics/names_sample tests/numerics/nvrtc_build
endif

tests_numerics_nvrtc_build_LDADD = src/libinside.la
tests_numerics_kernels_test_LDADD = $(wrapped)
tests_numerics_kernels_test_LDFLAGS = -Wl,@$(wrap_flags)
EXTRA_tests_numerics_kernels_test_DEPENDENCIES = $(wrap_flags)
