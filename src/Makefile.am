# The library. Tests of its insides link the convenience library, where nothing is hidden yet.
lib_LTLIBRARIES = libwefft.la
noinst_LTLIBRARIES = src/libinside.la

libwefft_la_SOURCES =
libwefft_la_LIBADD = src/libinside.la
libwefft_la_LDFLAGS = -version-info 1:0:1 -no-undefined

# Both forms of libwefft take the position-independent objects, so no others need be compiled.
src_libinside_la_LIBTOOLFLAGS = --tag=disable-static
src_libinside_la_SOURCES = \
	src/api/check_execution.c src/api/check_execution.h \
	src/api/context.c \
	src/api/execute.c \
	src/api/handles.h \
	src/api/library.c \
	src/api/operator.c \
	src/api/plan.c \
	src/api/query.c \
	src/api/sides.h \
	src/api/sized.c src/api/sized.h \
	src/api/solver.c \
	src/api/wisdom.c \
	src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/fork.c src/base/fork.h \
	src/base/host_state.c src/base/host_state.h \
	src/base/integer.h \
	src/base/list.c src/base/list.h \
	src/base/pages.c src/base/pages.h \
	src/base/symbols.h \
	src/base/text.c src/base/text.h \
	src/base/thread.h \
	src/device/build_log.c src/device/build_log.h \
	src/device/cache.c src/device/cache.h \
	src/device/cache_trim.c src/device/cache_trim.h \
	src/device/device.c src/device/device.h \
	src/device/ghost_mover.c src/device/ghost_mover.h \
	src/device/launch.c src/device/launch.h \
	src/device/pass_source.c src/device/pass_source.h \
	src/device/prefetch.c src/device/prefetch.h \
	src/device/program.c src/device/program.h \
	src/device/reducer.c src/device/reducer.h \
	src/device/region.c src/device/region.h \
	src/device/ring.h \
	src/device/roots.c src/device/roots.h \
	src/device/shuffler.c src/device/shuffler.h \
	src/exchange/backend.c src/exchange/backend.h \
	src/exchange/choice.c src/exchange/choice.h \
	src/exchange/communicator.c src/exchange/communicator.h \
	src/exchange/datatypes.c src/exchange/datatypes.h \
	src/exchange/descriptors.c src/exchange/descriptors.h \
	src/exchange/direct/copies.c \
	src/exchange/direct/direct.c src/exchange/direct/direct.h \
	src/exchange/direct/flags.c src/exchange/direct/flags.h \
	src/exchange/direct/proof.c src/exchange/direct/proof.h \
	src/exchange/direct/pushes.c src/exchange/direct/pushes.h \
	src/exchange/enqueue.c src/exchange/enqueue.h \
	src/exchange/exclusion.c src/exchange/exclusion.h \
	src/exchange/handlers.c src/exchange/handlers.h \
	src/exchange/launcher.c src/exchange/launcher.h \
	src/exchange/mpi/messages.c \
	src/exchange/mpi/pointers.c src/exchange/mpi/pointers.h \
	src/exchange/mpi/support.c src/exchange/mpi/support.h \
	src/exchange/nccl/alerts.c src/exchange/nccl/alerts.h \
	src/exchange/nccl/connect.c src/exchange/nccl/connect.h \
	src/exchange/nccl/method.c src/exchange/nccl/method.h \
	src/exchange/nccl/round.c src/exchange/nccl/round.h \
	src/exchange/notice.c src/exchange/notice.h \
	src/exchange/peer_buffers.c src/exchange/peer_buffers.h \
	src/exchange/pipeline.c src/exchange/pipeline.h \
	src/exchange/probe.c src/exchange/probe.h \
	src/exchange/proof.c src/exchange/proof.h \
	src/exchange/rates.c src/exchange/rates.h \
	src/exchange/revocation.c src/exchange/revocation.h \
	src/exchange/rings.c src/exchange/rings.h \
	src/exchange/routes.c src/exchange/routes.h \
	src/exchange/settings.c src/exchange/settings.h \
	src/exchange/shared/shared.c src/exchange/shared/shared.h \
	src/exchange/timing.c src/exchange/timing.h \
	src/exchange/transport.c src/exchange/transport.h \
	src/exchange/trial.c src/exchange/trial.h \
	src/execute/build.c src/execute/build.h \
	src/execute/context.c src/execute/context.h \
	src/execute/create.c src/execute/create.h \
	src/execute/exchange_steps.c \
	src/execute/executable.c src/execute/executable.h \
	src/execute/execution.c src/execute/execution.h \
	src/execute/host.c src/execute/host.h \
	src/execute/host_buffers.c src/execute/host_buffers.h \
	src/execute/host_transfer.c src/execute/host_transfer.h \
	src/execute/local_steps.c \
	src/execute/measure.c src/execute/measure.h \
	src/execute/overlap.c src/execute/overlap.h \
	src/execute/plan.c src/execute/plan.h \
	src/execute/profile.c src/execute/profile.h \
	src/execute/receive_buffers.c src/execute/receive_buffers.h \
	src/execute/results.c src/execute/results.h \
	src/execute/run.c src/execute/run.h \
	src/execute/steps.h \
	src/execute/wisdom_store.c src/execute/wisdom_store.h \
	src/kernels/abi/ghosts.h \
	src/kernels/abi/move.h \
	src/kernels/abi/nest.h \
	src/kernels/abi/radices.h \
	src/kernels/sources.h \
	src/plan/builder/array.c src/plan/builder/array.h \
	src/plan/builder/arrival.c src/plan/builder/arrival.h \
	src/plan/builder/builder.c src/plan/builder/builder.h \
	src/plan/builder/deferred.c src/plan/builder/deferred.h \
	src/plan/builder/redistribute.c src/plan/builder/redistribute.h \
	src/plan/builder/scatter.c src/plan/builder/scatter.h \
	src/plan/builder/split.c src/plan/builder/split.h \
	src/plan/ghost_tables.c src/plan/ghost_tables.h \
	src/plan/halo.c src/plan/halo.h \
	src/plan/inplace/budget.c src/plan/inplace/budget.h \
	src/plan/inplace/exchange.c src/plan/inplace/exchange.h \
	src/plan/inplace/lines.c src/plan/inplace/lines.h \
	src/plan/inplace/panels.c src/plan/inplace/panels.h \
	src/plan/inplace/permute.c src/plan/inplace/permute.h \
	src/plan/inplace/row_padding.c src/plan/inplace/row_padding.h \
	src/plan/inplace/squares.c src/plan/inplace/squares.h \
	src/plan/inplace/steps.c src/plan/inplace/steps.h \
	src/plan/inplace/swap.c src/plan/inplace/swap.h \
	src/plan/inplace/work.c src/plan/inplace/work.h \
	src/plan/limit.c src/plan/limit.h \
	src/plan/model/advice.c src/plan/model/advice.h \
	src/plan/model/machine.c src/plan/model/machine.h \
	src/plan/model/report.c src/plan/model/report.h \
	src/plan/overlap.c src/plan/overlap.h \
	src/plan/pairs.c src/plan/pairs.h \
	src/plan/parts/axis_in_place.c src/plan/parts/axis_in_place.h \
	src/plan/parts/long_rows.c src/plan/parts/long_rows.h \
	src/plan/parts/low_memory.c src/plan/parts/low_memory.h \
	src/plan/parts/operator.c src/plan/parts/operator.h \
	src/plan/parts/part.c src/plan/parts/part.h \
	src/plan/parts/partition.c src/plan/parts/partition.h \
	src/plan/parts/round_trip.c src/plan/parts/round_trip.h \
	src/plan/parts/rounds.c src/plan/parts/rounds.h \
	src/plan/parts/sweeps.c src/plan/parts/sweeps.h \
	src/plan/pass/blocks.c src/plan/pass/blocks.h \
	src/plan/pass/chain.c src/plan/pass/chain.h \
	src/plan/pass/desc.c src/plan/pass/desc.h \
	src/plan/pass/digits.c src/plan/pass/digits.h \
	src/plan/pass/fuse.c src/plan/pass/fuse.h \
	src/plan/pass/pair.c src/plan/pass/pair.h \
	src/plan/pass/pointwise.c src/plan/pass/pointwise.h \
	src/plan/pass/slices.c src/plan/pass/slices.h \
	src/plan/pass/two_for_one.c src/plan/pass/two_for_one.h \
	src/plan/pass/type_iv.c src/plan/pass/type_iv.h \
	src/plan/pass/work.h \
	src/plan/planner.c src/plan/planner.h \
	src/plan/schedule/buffers.c src/plan/schedule/buffers.h \
	src/plan/schedule/interleave.c src/plan/schedule/interleave.h \
	src/plan/schedule/names.c src/plan/schedule/names.h \
	src/plan/schedule/rank_context.h \
	src/plan/schedule/schedule.c src/plan/schedule/schedule.h \
	src/plan/schedule/tables.c src/plan/schedule/tables.h \
	src/plan/schedule/timeline.c src/plan/schedule/timeline.h \
	src/plan/schedule/traffic.c src/plan/schedule/traffic.h \
	src/plan/strategy/axes.c src/plan/strategy/axes.h \
	src/plan/strategy/axis.c src/plan/strategy/axis.h \
	src/plan/strategy/balance.c src/plan/strategy/balance.h \
	src/plan/strategy/balanced_line.c \
	src/plan/strategy/by_axes.c \
	src/plan/strategy/chirp.c \
	src/plan/strategy/cyclic.c \
	src/plan/strategy/factorization.h \
	src/plan/strategy/formula.c src/plan/strategy/formula.h \
	src/plan/strategy/four_step.c src/plan/strategy/four_step.h \
	src/plan/strategy/line.c \
	src/plan/strategy/real_line.c \
	src/plan/strategy/row_each.c \
	src/plan/strategy/strategy.c src/plan/strategy/strategy.h \
	src/plan/strategy/transpose.c \
	src/problem/axes.c src/problem/axes.h \
	src/problem/box.c src/problem/box.h \
	src/problem/buffer_use.c src/problem/buffer_use.h \
	src/problem/check.c src/problem/check.h \
	src/problem/decomposition.c src/problem/decomposition.h \
	src/problem/factor.c src/problem/factor.h \
	src/problem/fingerprint.c src/problem/fingerprint.h \
	src/problem/ghosts.c src/problem/ghosts.h \
	src/problem/layout.c src/problem/layout.h \
	src/problem/operator.c src/problem/operator.h \
	src/problem/own_boxes.c src/problem/own_boxes.h \
	src/problem/peers.c src/problem/peers.h \
	src/problem/public_box.c src/problem/public_box.h \
	src/problem/spec.c src/problem/spec.h \
	src/problem/summary.c src/problem/summary.h \
	src/problem/view.c src/problem/view.h \
	src/runtime/cuda/cuda.c src/runtime/cuda/cuda.h \
	src/runtime/cuda/driver.c src/runtime/cuda/driver.h \
	src/runtime/cuda/internal.h \
	src/runtime/cuda/kernels.c \
	src/runtime/cuda/libraries.c src/runtime/cuda/libraries.h \
	src/runtime/cuda/memory.c \
	src/runtime/cuda/nccl.c src/runtime/cuda/nccl.h \
	src/runtime/cuda/nccl_api.h \
	src/runtime/cuda/nvrtc.h \
	src/runtime/cuda/nvrtc_compile.c \
	src/runtime/cuda/nvrtc_open.c \
	src/runtime/cuda/queues.c \
	src/runtime/cuda/sharing.c \
	src/runtime/opencl/choose.c src/runtime/opencl/choose.h \
	src/runtime/opencl/drivers.c src/runtime/opencl/drivers.h \
	src/runtime/opencl/environment.c src/runtime/opencl/environment.h \
	src/runtime/opencl/internal.c src/runtime/opencl/internal.h \
	src/runtime/opencl/kernels.c \
	src/runtime/opencl/memory.c \
	src/runtime/opencl/opencl.c src/runtime/opencl/opencl.h \
	src/runtime/opencl/queues.c \
	src/runtime/opencl/sharing.c src/runtime/opencl/sharing.h \
	src/runtime/opencl/sharing_host.c \
	src/runtime/opencl/sharing_nvidia.c \
	src/runtime/runtime.h \
	src/tuning/config.h \
	src/tuning/multiprocessor.c src/tuning/multiprocessor.h \
	src/tuning/radices.c src/tuning/radices.h \
	src/tuning/tile.c src/tuning/tile.h \
	src/tuning/tile_class.h \
	src/tuning/tile_cpu.c \
	src/tuning/tile_gpu.c \
	src/tuning/tuning.c src/tuning/tuning.h \
	src/tuning/wisdom.c src/tuning/wisdom.h \
	src/verify/definition.c src/verify/definition.h \
	src/verify/dense.c src/verify/dense.h \
	src/verify/known_answer.c src/verify/known_answer.h \
	src/verify/samples.c src/verify/samples.h \
	src/verify/verdict.c src/verify/verdict.h

# Each kernel file, and each header that kernels read, becomes a C string named source_FILE.
kernel_files = \
	src/kernels/common/access.cl \
	src/kernels/common/butterfly.cl \
	src/kernels/common/callbacks.cl \
	src/kernels/common/constants.cl \
	src/kernels/common/element.cl \
	src/kernels/common/move_ghosts.cl \
	src/kernels/common/ops.cl \
	src/kernels/common/pointwise.cl \
	src/kernels/common/args.cl \
	src/kernels/common/prelude.cl \
	src/kernels/common/probe.cl \
	src/kernels/common/reduce.cl \
	src/kernels/cpu/band_ops.cl \
	src/kernels/cpu/band_stages.cl \
	src/kernels/cpu/bands.cl \
	src/kernels/cpu/pointwise_cpu.cl \
	src/kernels/cpu/pass_cpu.cl \
	src/kernels/cpu/tile.cl \
	src/kernels/cpu/tile_access.cl \
	src/kernels/dialect/opencl.cl \
	src/kernels/gpu/cells.cl \
	src/kernels/gpu/ends.cl \
	src/kernels/gpu/group.cl \
	src/kernels/gpu/pointwise_gpu.cl \
	src/kernels/gpu/pair_gpu.cl \
	src/kernels/gpu/pass_gpu.cl \
	src/kernels/gpu/stages.cl \
	src/kernels/gpu/threads.cl \
	src/kernels/gpu/whole_tile.cl \
	src/kernels/inplace/shuffle.cl \
	src/kernels/inplace/squares.cl
cuda_dialect = src/kernels/dialect/cuda.cl
kernel_headers = src/kernels/abi/ghosts.h src/kernels/abi/move.h \
	src/kernels/abi/nest.h src/kernels/abi/radices.h
embedded_files = $(kernel_files:.cl=.text.c) $(kernel_headers:.h=.text.c) src/kernels/rename.text.c \
	src/kernels/next.text.c src/kernels/undefine.text.c \
	$(cuda_dialect:.cl=.text.c) include/wefft_cl.text.c
nodist_src_libinside_la_SOURCES = $(embedded_files)
EXTRA_DIST += $(kernel_files) $(cuda_dialect) src/kernels/names.txt
CLEANFILES += $(embedded_files)

# Takes the text from its input.
embed = { $(MKDIR_P) $(@D) && { \
	echo '\#include "kernels/sources.h"' && \
	echo "const char source_`basename $@ .text.c`[] = {" && \
	od -An -v -td1 | sed 's/-*[0-9][0-9]*/&,/g' && echo '0};'; } >$@.part && mv $@.part $@; }

SUFFIXES = .cu .cl .text.c
.cl.text.c:
	$(AM_V_GEN)$(embed) <$<
.h.text.c:
	$(AM_V_GEN)$(embed) <$<

kernel_names = sed 's/\#.*//' $(srcdir)/src/kernels/names.txt
src/kernels/rename.text.c: src/kernels/names.txt
	$(AM_V_GEN)for name in `$(kernel_names)`; do \
	    printf '#ifndef %s\n#define %s wefft_own_%s\n#endif\n' $$name $$name $$name; done | $(embed)

# The second pass of a pair reads these files once more, and needs other names for what they declare.
shaped_files = src/kernels/common/access.cl src/kernels/gpu/threads.cl src/kernels/gpu/cells.cl \
	src/kernels/gpu/stages.cl src/kernels/gpu/ends.cl src/kernels/gpu/whole_tile.cl
src/kernels/next.text.c: $(shaped_files)
	$(AM_V_GEN)for name in REGISTERS FIRST_HELD wefft_known_nest \
	    `cd $(srcdir) && sed -En 's/^(INLINE [^(]*[ *])?([a-z_]+)\(.*/\2/p' $(shaped_files)`; do \
	    printf '#undef %s\n#define %s wefft_next_%s\n' $$name $$name $$name; done | $(embed)

# What the CUDA dialect defines may be a macro of an OpenCL driver's too, and must stay there.
macros_in = (cd $(srcdir) && xargs grep -h '^\#define ') | tr '(' ' ' | cut -d' ' -f2 | grep -v ^WEFFT_
src/kernels/undefine.text.c: src/kernels/names.txt $(kernel_files) $(cuda_dialect) $(kernel_headers)
	$(AM_V_GEN){ printf '#undef %s\n' `$(kernel_names)` \
	    `echo $(kernel_files) $(kernel_headers) | $(macros_in)` && echo '#ifdef __CUDACC_RTC__' && \
	    printf '#undef %s\n' `echo $(cuda_dialect) | $(macros_in)` && echo '#endif'; } | $(embed)

# Visibility does nothing for an archive, so its objects are merged and their inner names made local.
# Programs may be linking with it meanwhile, so it is replaced in one step.
sealed_archive = .libs/libwefft.a
all-local: libwefft.sealed
libwefft.sealed: libwefft.la
	$(AM_V_GEN)if test -f $(sealed_archive) && \
	    $(LD) -r -o wefft.o --whole-archive $(sealed_archive) && \
	    $(OBJCOPY) --localize-hidden wefft.o; then \
	    rm -f sealed.a && $(AR) crs sealed.a wefft.o && mv sealed.a $(sealed_archive); fi; \
	    rm -f wefft.o; touch $@
CLEANFILES += libwefft.sealed

# The command sees only the public header.
bin_PROGRAMS = wefft
wefft_SOURCES = \
	src/tool/arrays.c src/tool/arrays.h \
	src/tool/bench.c \
	src/tool/data.c src/tool/data.h \
	src/tool/info.c \
	src/tool/main.c \
	src/tool/operators.c src/tool/operators.h \
	src/tool/options.c \
	src/tool/rates.c src/tool/rates.h \
	src/tool/results.c src/tool/results.h \
	src/tool/selftest.c \
	src/tool/separate.c src/tool/separate.h \
	src/tool/tool.h \
	src/tool/tune.c \
	src/verify/definition.c src/verify/definition.h
wefft_CPPFLAGS = $(PUBLIC_CPPFLAGS)
wefft_LDADD = libwefft.la
