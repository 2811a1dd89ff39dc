# The library. Tests of its insides link the convenience library, where nothing is hidden yet.
lib_LTLIBRARIES = libwefft.la
noinst_LTLIBRARIES = src/libinside.la

libwefft_la_SOURCES =
libwefft_la_LIBADD = src/libinside.la
libwefft_la_LDFLAGS = -version-info 0:0:0 -no-undefined

src_libinside_la_SOURCES = \
	src/api/context.c \
	src/api/course.c \
	src/api/execute.c \
	src/api/handles.h \
	src/api/host.c \
	src/api/library.c \
	src/api/measure.c \
	src/api/overlap.c \
	src/api/plan.c \
	src/api/query.c \
	src/api/recall.c \
	src/api/sized.c src/api/sized.h \
	src/api/survey.c \
	src/api/tables.c \
	src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/host_state.c src/base/host_state.h \
	src/base/integer.h \
	src/base/list.c src/base/list.h \
	src/base/pages.c src/base/pages.h \
	src/base/text.c src/base/text.h \
	src/device/cache.c src/device/cache.h \
	src/device/choose.c src/device/choose.h \
	src/device/device.c src/device/device.h \
	src/device/launch.c src/device/launch.h \
	src/device/opencl.c src/device/opencl.h \
	src/device/program.c src/device/program.h \
	src/device/region.c src/device/region.h \
	src/device/roots.c src/device/roots.h \
	src/device/shuffler.c src/device/shuffler.h \
	src/exchange/direct.c src/exchange/direct.h \
	src/exchange/fabric.c src/exchange/fabric.h \
	src/exchange/ferry.c src/exchange/ferry.h \
	src/exchange/launcher.c src/exchange/launcher.h \
	src/exchange/mail.c src/exchange/mail.h \
	src/exchange/pipeline.c src/exchange/pipeline.h \
	src/exchange/ring.c src/exchange/ring.h \
	src/exchange/route_mpi.c \
	src/exchange/route_shared.c \
	src/exchange/sharing.h \
	src/exchange/sharing_host.c \
	src/exchange/sharing_nvidia.c \
	src/exchange/staged.c src/exchange/staged.h \
	src/exchange/team.c src/exchange/team.h \
	src/kernels/sources.h \
	src/plan/advice.c src/plan/advice.h \
	src/plan/axis.c src/plan/axis.h \
	src/plan/boxes.c src/plan/boxes.h \
	src/plan/buffers.c src/plan/buffers.h \
	src/plan/builder.c src/plan/builder.h \
	src/plan/chain.c src/plan/chain.h \
	src/plan/digits.c src/plan/digits.h \
	src/plan/draft.c src/plan/draft.h \
	src/plan/factor.c src/plan/factor.h \
	src/plan/formula.c src/plan/formula.h \
	src/plan/fuse.c src/plan/fuse.h \
	src/plan/inplace/budget.c src/plan/inplace/budget.h \
	src/plan/inplace/frugal.c src/plan/inplace/frugal.h \
	src/plan/inplace/lines.c src/plan/inplace/lines.h \
	src/plan/inplace/mirror.c src/plan/inplace/mirror.h \
	src/plan/inplace/move.h \
	src/plan/inplace/panels.c src/plan/inplace/panels.h \
	src/plan/inplace/permute.c src/plan/inplace/permute.h \
	src/plan/inplace/room.c src/plan/inplace/room.h \
	src/plan/inplace/swap.c src/plan/inplace/swap.h \
	src/plan/layout.c src/plan/layout.h \
	src/plan/model.c src/plan/model.h \
	src/plan/nest.h \
	src/plan/patch.c src/plan/patch.h \
	src/plan/problem.c src/plan/problem.h \
	src/plan/report.c src/plan/report.h \
	src/plan/scatter.c src/plan/scatter.h \
	src/plan/schedule.c src/plan/schedule.h \
	src/plan/slices.c src/plan/slices.h \
	src/plan/spec.c src/plan/spec.h \
	src/plan/strategy/by_axes.c \
	src/plan/strategy/chirp.c \
	src/plan/strategy/cyclic.c \
	src/plan/strategy/real_line.c \
	src/plan/strategy/three_step.c src/plan/strategy/three_step.h \
	src/plan/strategy/transpose.c \
	src/plan/tile.c src/plan/tile.h \
	src/plan/tile_class.h \
	src/plan/tile_cpu.c \
	src/plan/tile_gpu.c \
	src/plan/tuning.c src/plan/tuning.h \
	src/plan/wisdom.c src/plan/wisdom.h

# Each kernel file becomes a C string named source_FILE.
kernel_files = \
	src/kernels/access.cl \
	src/kernels/band_stages.cl \
	src/kernels/bands.cl \
	src/kernels/butterfly.cl \
	src/kernels/callbacks.cl \
	src/kernels/circles.cl \
	src/kernels/element.cl \
	src/kernels/mirror.cl \
	src/kernels/pass_cpu.cl \
	src/kernels/pass_gpu.cl \
	src/kernels/prelude.cl \
	src/kernels/probe.cl \
	src/kernels/riders.cl \
	src/kernels/shuffle.cl
embedded_files = $(kernel_files:.cl=.text.c) src/kernels/move.text.c \
	src/kernels/nest.text.c src/kernels/prefix.text.c src/kernels/release.text.c \
	src/kernels/wefft_cl.text.c
nodist_src_libinside_la_SOURCES = $(embedded_files)
EXTRA_DIST += $(kernel_files) src/kernels/names.awk
CLEANFILES += $(embedded_files)

embed = $(MKDIR_P) $(@D) && { \
	echo '\#include "kernels/sources.h"' && \
	echo "const char source_`basename $@ .text.c`[] = {" && \
	od -An -v -td1 "$$file" | sed 's/-*[0-9][0-9]*/&,/g' && echo '0};'; } >$@.part && mv $@.part $@

SUFFIXES = .cl .text.c
.cl.text.c:
	$(AM_V_GEN)file=$<; $(embed)
src/kernels/nest.text.c: src/plan/nest.h
	$(AM_V_GEN)file=$(srcdir)/src/plan/nest.h; $(embed)
src/kernels/move.text.c: src/plan/inplace/move.h
	$(AM_V_GEN)file=$(srcdir)/src/plan/inplace/move.h; $(embed)
src/kernels/wefft_cl.text.c: include/wefft_cl.h
	$(AM_V_GEN)file=$(srcdir)/include/wefft_cl.h; $(embed)
src/kernels/prefix.text.c src/kernels/release.text.c: src/kernels/names.awk src/plan/nest.h $(kernel_files)
	$(AM_V_GEN)file=$@.cl; $(MKDIR_P) $(@D) && (cd $(srcdir) && $(AWK) -v part=`basename $@ .text.c` \
	    -f src/kernels/names.awk src/plan/nest.h $(kernel_files)) >$$file && $(embed) && rm $$file

# Visibility does nothing for an archive, so its objects are merged and their inner names made local.
sealed_archive = .libs/libwefft.a
all-local: libwefft.sealed
libwefft.sealed: libwefft.la
	$(AM_V_GEN)if test -f $(sealed_archive) && \
	    $(LD) -r -o wefft.o --whole-archive $(sealed_archive) && \
	    $(OBJCOPY) --localize-hidden wefft.o; then \
	    rm $(sealed_archive) && $(AR) crs $(sealed_archive) wefft.o; fi; rm -f wefft.o; touch $@
CLEANFILES += libwefft.sealed

# The command sees only the public header.
bin_PROGRAMS = wefft
wefft_SOURCES = \
	src/tool/bench.c \
	src/tool/data.c src/tool/data.h \
	src/tool/definition.c src/tool/definition.h \
	src/tool/info.c \
	src/tool/main.c \
	src/tool/options.c \
	src/tool/results.c src/tool/results.h \
	src/tool/tool.h \
	src/tool/tune.c
wefft_CPPFLAGS = $(PUBLIC_CPPFLAGS)
wefft_LDADD = libwefft.la
