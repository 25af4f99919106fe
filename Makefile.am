WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src $(CORE_CFLAGS) \
	$(SYMBOL_CFLAGS) $(TERMINAL_CFLAGS) $(TEST_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS) $(WERROR)
ARFLAGS = cr

# Everything but the screen, so that tests and fuzzers link without curses.
noinst_LIBRARIES = libtrawl.a
libtrawl_a_SOURCES =
CORE = libtrawl.a $(SYMBOL_LIBS) $(CORE_LIBS) -lm

bin_PROGRAMS = trawl
trawl_SOURCES = src/arguments.c src/arguments.h src/completion.c src/completion.h
# Apart, so that a fuzz target can link all the rest.
nodist_trawl_SOURCES = src/main.c
trawl_LDADD = $(CORE) $(TERMINAL_LIBS)
trawl_LDFLAGS = $(STATIC_LDFLAGS)

dist_man_MANS = man/trawl.1
samplesdir = $(pkgdatadir)/samples
dist_samples_DATA = samples/README samples/tokio-faults.bin.gz samples/tokio-healthy.bin.gz
dist_samples_DATA += samples/go-cpu.pb.gz samples/threads-faults.txt.gz
dist_samples_DATA += samples/node-faults.log.gz samples/node-healthy.log.gz

EXTRA_DIST = HACKING bootstrap src/main.c
EXTRA_DIST += samples/tokio/.cargo samples/tokio/Cargo.toml samples/tokio/record.sh
EXTRA_DIST += samples/go samples/node samples/threads
EXTRA_DIST += samples/tokio/src

# A name in UNIT_TESTS is a cmocka program built from NAME.c. One in SHELL_TESTS is a script.
UNIT_TESTS =
SHELL_TESTS =
check_LIBRARIES = libtesting.a
libtesting_a_SOURCES =
check_PROGRAMS = $(UNIT_TESTS)
TESTS = $(UNIT_TESTS) $(SHELL_TESTS)
EXTRA_DIST += $(SHELL_TESTS)
LDADD = libtesting.a $(CORE) $(TEST_LIBS)

TEST_EXTENSIONS = .sh
SH_LOG_COMPILER = $(SHELL)
AM_TESTS_ENVIRONMENT = export TRAWL='$(abs_builddir)/trawl' SOURCE='$(abs_srcdir)' \
	BUILD='$(abs_builddir)';

# Named through a variable, so that automake keeps its own rule for the target.
if !CAN_CHECK
BEFORE_TESTS_BUILD = check-am
$(BEFORE_TESTS_BUILD): missing-for-check
missing-for-check:
	@echo "The tests need these Debian packages, then configure again: $(MISSING_FOR_CHECK)" >&2
	@exit 1
endif

# For clang-tidy.
.PHONY: print-cppflags
print-cppflags:
	@echo -I$(abs_builddir) -I$(abs_srcdir)/src $(AM_CPPFLAGS)

include src/base/local.mk
include src/io/local.mk
include src/model/local.mk
include src/symbols/local.mk
include src/formats/local.mk
include src/analysis/local.mk
include src/report/local.mk
include src/ui/local.mk
include packaging/local.mk
include tests/unit/local.mk
include tests/screen/local.mk
include tests/bench/local.mk
include tests/fuzz/local.mk
