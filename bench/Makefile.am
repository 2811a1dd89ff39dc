# Programs that measure, and are never installed.
noinst_PROGRAMS += bench/bare_exchange
bench_bare_exchange_LDADD =
