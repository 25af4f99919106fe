# To add a cmocka program built from tests/unit/NAME.c:   UNIT_TESTS += tests/unit/NAME
# To add a script that sources tests/unit/lib.sh:         SHELL_TESTS += tests/unit/NAME.sh
# To share code between the programs:                     libtesting_a_SOURCES += tests/unit/FILE
EXTRA_DIST += tests/unit/lib.sh
libtesting_a_SOURCES += tests/unit/testing.c
libtesting_a_SOURCES += tests/unit/testing.h
