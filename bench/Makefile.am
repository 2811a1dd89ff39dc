# Programs that measure, and are never installed.
noinst_PROGRAMS += bench/bare_exchange bench/plans bench/slow_function bench/slow_link \
	bench/host_time bench/halo
bench_bare_exchange_LDADD =
bench_plans_LDADD = libwefft.la
timed_job = bench/timed_job.c bench/timed_job.h src/tool/arrays.c src/tool/operators.c
bench_halo_SOURCES = bench/halo.c $(timed_job)
bench_halo_CPPFLAGS = $(AM_CPPFLAGS)
bench_halo_LDADD = libwefft.la
bench_host_time_SOURCES = bench/host_time.c $(timed_job)
bench_host_time_CPPFLAGS = $(AM_CPPFLAGS)
bench_host_time_LDADD = libwefft.la
bench_slow_function_SOURCES = bench/slow_function.c $(timed_job)
bench_slow_function_CPPFLAGS = $(AM_CPPFLAGS)
bench_slow_function_LDADD = libwefft.la
bench_slow_link_SOURCES = bench/slow_link.c $(timed_job) src/tool/options.c
bench_slow_link_CPPFLAGS = $(AM_CPPFLAGS)
bench_slow_link_LDADD = src/libinside.la
EXTRA_DIST += bench/python_call.py bench/python_halo.py bench/python_peer.py
EXTRA_DIST += bench/python_gradients.py bench/python_jaxdecomp.py

if CAN_RUN_FFTW_MPI
noinst_PROGRAMS += bench/dropin
endif
bench_dropin_LDADD = $(FFTW_MPI_LIBS)

# Only "make bench" and the tests build this, and nothing else is linked with the peers.
EXTRA_PROGRAMS = bench/compare
bench_compare_SOURCES = \
	bench/cases.c bench/cases.h \
	bench/compare.c \
	bench/comparison.c bench/comparison.h \
	bench/contenders.c bench/contenders.h \
	bench/draw.c \
	bench/grid.c bench/grid.h \
	bench/helpers.h \
	bench/judge.c bench/judge.h \
	bench/memory/device.c \
	bench/peer.c bench/peer.h \
	bench/peers/copy.c \
	bench/peers/wefft.c \
	bench/plot.c \
	bench/records.c bench/records.h \
	bench/reference.c bench/reference.h \
	bench/steps.c \
	bench/sweep.h \
	bench/table.c \
	src/tool/arrays.c \
	src/tool/operators.c \
	src/tool/options.c
nodist_bench_compare_SOURCES = bench/judge.text.c bench/sweep.text.c
bench_compare_CPPFLAGS = $(AM_CPPFLAGS) $(PEER_CPPFLAGS)
bench_compare_LDFLAGS = -no-install
bench_compare_LDADD = src/libinside.la $(PEER_LIBS)
EXTRA_DIST += bench/judge.cl
CLEANFILES += bench/compare bench/judge.text.c bench/sweep.text.c bench-?pu.* fftw-*.wisdom

if HAVE_CUFFT
if HAVE_NVCC
bench_compare_SOURCES += bench/peers/cufft.c bench/peers/cufft_operator.cu bench/peers/cufft_operator.h
bench_compare_CPPFLAGS += -DHAVE_CUDA_PEERS
bench_compare_LDADD += -lstdc++
endif
endif
bench/peers/cufft_operator.$(OBJEXT): bench/peers/cufft_operator.h
if HAVE_VKFFT
bench_compare_SOURCES += bench/peers/vkfft.c
endif
if HAVE_CLFFT
bench_compare_SOURCES += bench/peers/clfft.c
endif
if HAVE_FFTW_MPI
bench_compare_SOURCES += bench/memory/host.c bench/peers/fftw.c
endif

# One rank on the GPU, and then a rank on each core; a kind of device that is missing is left out.
BENCH_RANKS = `lscpu -p=socket,core | grep -v '^\#' | sort -u | wc -l`
.PHONY: bench
bench: bench/compare$(EXEEXT) wefft$(EXEEXT)
	rm -f bench-?pu.*
	found=; status=0; for job in gpu:1 cpu:$(BENCH_RANKS); do \
	    export WEFFT_DEVICE=$${job%:*}; \
	    if ! said=`$(MPIRUN) -n 1 ./wefft info 2>&1`; then \
	        echo "$$said" | grep 'offers no such device' && continue; \
	        echo "$$said" >&2; exit 1; \
	    fi; \
	    found=yes; \
	    $(MPIRUN) -n $${job#*:} bench/compare --output bench-$$WEFFT_DEVICE $(BENCH_FLAGS) || status=1; \
	done; test -n "$$found" && exit $$status
