#!/bin/sh
# Each command in a report opens the explorer at what the report says.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# open FILTER: runs the command of the one part of the report that FILTER selects.
open() {
	eval "set -- $(jq -r "$1 | .command" report.json)"
	shift
	start 120x40 "$@"
}

cp "$SAMPLE" "it's slow.bin"
"$TRAWL" report --json "it's slow.bin" >report.json

open '.incidents[] | select(.cause == "sleep")'
expect write_invoice_blocking
reject read_prices_contended
quit

open '.health[] | select(.check == "task-leak")'
expect '\[Tasks\]'
expect 'faults.rs:99'
quit

open '.health[] | select(.check == "memory-growth")'
expect open_session_leaking
quit

open '.health[] | select(.check == "queue")'
expect '^ *queue +510'
quit

open '.health[] | select(.check == "spans")'
expect '\[Spans\]'
expect request
quit

open .hottest
expect '\[Functions\]'
quit

cp "$SOURCE/samples/node-faults.log.gz" node.log
"$TRAWL" report --json node.log >report.json 2>/dev/null
open '.optimisation[] | select(.kind == "deprecated-map")'
expect '^>.* 42 +item.price'
quit

# The manual's investigation.
start 80x24 "$SAMPLE"
keys 'j<Enter>'
expect 'w0 .* task 428'
expect 'read_prices_contended +faults.rs:61'
keys K
expect 'meanwhile +price-reload'
keys '/meanwhile<Enter><Enter>'
expect reload_prices_holding_lock
keys u
expect_line 1 'w0 . task 428'
quit
