#!/bin/sh
# Usage: record.sh OUTPUT.txt.gz
# Records the bank with perf, as root. The text holds the path of this folder.
set -eu

output=$(realpath "$1")
cd "$(dirname "$0")"
trap 'rm -f bank bank.data' EXIT

cc -O0 -g -ffile-prefix-map="$PWD"=. -pthread -o bank bank.c
perf record -N -o bank.data -m 16M --call-graph dwarf,1024 --switch-events -e cpu-clock/freq=499/ \
	-e sched:sched_switch -e sched:sched_waking -e sched:sched_wakeup_new ./bank

# The tracepoints name whatever else ran on the machine, so those names are replaced.
perf script -i bank.data --ns --no-inline --show-switch-events --show-task-events |
	sed -E '/(next_| )comm=(bank|teller-.|database|client|heartbeat|mailer|swapper.*) (next_)?pid/!s/(next_| )comm=.* (next_pid|pid)=/\1comm=other \2=/' |
	gzip -9n >"$output"
