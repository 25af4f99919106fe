# The generators are built for `make check` too, which reads a small trace from each.
GENERATORS = tests/bench/make_dial9
GENERATORS += tests/bench/make_firefox
GENERATORS += tests/bench/make_stacks
GENERATORS += tests/bench/make_profile
check_PROGRAMS += $(GENERATORS)
SHAPE = tests/bench/shape.c tests/bench/shape.h
tests_bench_make_profile_SOURCES = tests/bench/make_profile.c
tests_bench_make_profile_LDADD = $(CORE)
tests_bench_make_dial9_SOURCES = tests/bench/make_dial9.c $(SHAPE)
tests_bench_make_dial9_SOURCES += tests/bench/dial9_wire.c
tests_bench_make_dial9_SOURCES += tests/bench/dial9_wire.h
tests_bench_make_dial9_LDADD = $(CORE)
tests_bench_make_firefox_SOURCES = tests/bench/make_firefox.c
tests_bench_make_firefox_LDADD = $(CORE)
tests_bench_make_stacks_SOURCES = tests/bench/make_stacks.c $(SHAPE)
tests_bench_make_stacks_LDADD = $(CORE)

EXTRA_DIST += tests/bench/README
EXTRA_DIST += tests/bench/bench.py
EXTRA_DIST += tests/bench/context.py
EXTRA_DIST += tests/bench/growth.py
EXTRA_DIST += tests/bench/inputs.py
EXTRA_DIST += tests/bench/keys.py
EXTRA_DIST += tests/bench/loading.py
EXTRA_DIST += tests/bench/measure.py
EXTRA_DIST += tests/bench/peers.py
EXTRA_DIST += tests/bench/shapes.py
EXTRA_DIST += tests/bench/verdicts.py
EXTRA_DIST += tests/bench/profiler_cli.py
EXTRA_DIST += tests/bench/make_pprof.py
EXTRA_DIST += tests/bench/make_v8.py
EXTRA_DIST += tests/bench/record_dial9.sh
EXTRA_DIST += tests/bench/record_perf.py
EXTRA_DIST += tests/bench/record_pprof.py
EXTRA_DIST += tests/bench/dial9_viewer.js

.PHONY: bench
bench: trawl tests/screen/drive $(GENERATORS)
	@python3 -B $(srcdir)/tests/bench/bench.py . $(BENCH_FLAGS)
