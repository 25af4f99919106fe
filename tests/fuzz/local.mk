# A target is a program that defines LLVMFuzzerTestOneInput(). `make check` links it with replay.c
# and gives it each file of findings/NAME/. `make fuzz` builds it with libFuzzer, in fuzz/.
FUZZ_TARGETS = tests/fuzz/readers
tests_fuzz_readers_SOURCES = tests/fuzz/numbers.c tests/fuzz/readers.c
tests_fuzz_readers_LDADD = $(FUZZ_LIBS)
tests_fuzz_readers_LDFLAGS = $(CONFINED)

FUZZ_TARGETS += tests/fuzz/keys tests/fuzz/options tests/fuzz/commands
tests_fuzz_keys_SOURCES = tests/fuzz/keys.c $(trawl_SOURCES)
tests_fuzz_keys_LDADD = $(FUZZ_LIBS) $(TERMINAL_LIBS)
tests_fuzz_options_SOURCES = tests/fuzz/options.c $(trawl_SOURCES)
tests_fuzz_options_LDADD = $(FUZZ_LIBS) $(TERMINAL_LIBS)
tests_fuzz_commands_SOURCES = tests/fuzz/commands.c $(trawl_SOURCES)
tests_fuzz_commands_LDADD = $(FUZZ_LIBS) $(TERMINAL_LIBS)
tests_fuzz_commands_LDFLAGS = $(CONFINED)

check_PROGRAMS += $(FUZZ_TARGETS)
check_LIBRARIES += libfuzzing.a
libfuzzing_a_SOURCES = tests/fuzz/fuzzing.c tests/fuzz/fuzzing.h tests/fuzz/replay.c
libfuzzing_a_SOURCES += tests/fuzz/sample.c tests/fuzz/sample.h
FUZZ_LIBS = libfuzzing.a $(CORE)
CONFINED = -Wl,--wrap=open,--wrap=open64,--wrap=opendir

SHELL_TESTS += tests/fuzz/findings_test.sh
EXTRA_DIST += tests/fuzz/findings tests/fuzz/run.sh tests/fuzz/seeds.sh

# libFuzzer's main() comes first, so replay.c's stays in its library.
FUZZ_CC = clang
FUZZ_CFLAGS = -O1 -g -fsanitize=address,undefined,fuzzer-no-link
.PHONY: fuzz
fuzz:
	$(MKDIR_P) fuzz
	cd fuzz && { test -f Makefile || \
		$(abs_srcdir)/configure -q CC='$(FUZZ_CC)' CFLAGS='$(FUZZ_CFLAGS)'; }
	$(MAKE) -C fuzz LDFLAGS=-fsanitize=fuzzer $(FUZZ_TARGETS)
