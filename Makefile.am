WARNINGS = -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes \
	-Wwrite-strings -Wvla
AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir)/src $(CORE_CFLAGS)
AM_CFLAGS = -std=c11 -pthread $(WARNINGS)

# Everything but the screen, so that tests and fuzzers link without curses.
noinst_LIBRARIES = libtrawl.a
libtrawl_a_SOURCES =
LDADD = libtrawl.a $(CORE_LIBS) -lm

bin_PROGRAMS = trawl
trawl_SOURCES = src/main.c
trawl_LDADD = $(LDADD) $(TERMINAL_LIBS)

check_PROGRAMS =
TESTS =
EXTRA_DIST =

include src/base/local.mk
include src/io/local.mk
include src/model/local.mk
include src/formats/local.mk
include src/analysis/local.mk
include src/report/local.mk
include src/ui/local.mk
include tests/unit/local.mk
include tests/screen/local.mk
include tests/bench/local.mk
