#!/bin/sh
# `K` explains a point, Enter goes to a claim's evidence, and `u` comes back.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

start 100x30 "$SAMPLE"
keys ':kind long-poll<Enter>K'
expect 'why +It was blocked on a lock'
keys '/price-reload<Enter><Enter>'
expect_line 1 'price-reload'
expect 'reload_prices_holding_lock'
keys u
expect '^> meanwhile +price-reload'
keys q
expect_line 1 '4 workers'
quit

# What happened at a line of a script leads to its source.
start 100x30 "$SOURCE/samples/node-faults.log.gz"
keys ':kind deopt-loop<Enter>K/faults.js:24<Enter><Enter>'
expect '^>.* 24 '
keys u
expect '^> why .*faults.js:24'
quit
