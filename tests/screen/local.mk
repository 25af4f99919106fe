# To add a script that sources tests/screen/lib.sh:   SHELL_TESTS += tests/screen/NAME.sh
check_PROGRAMS += tests/screen/drive
EXTRA_DIST += tests/screen/lib.sh
SHELL_TESTS += tests/screen/tree_test.sh
SHELL_TESTS += tests/screen/help_test.sh
SHELL_TESTS += tests/screen/shell_test.sh
SHELL_TESTS += tests/screen/terminal_test.sh
