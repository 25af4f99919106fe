#!/bin/sh
# The points and lanes of a V8 log, on the Node sample's planted faults (samples/README).
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"
faults="$SOURCE/samples/node-faults.log.gz"
healthy="$SOURCE/samples/node-healthy.log.gz"

# expect_point KIND FUNCTION LINE: the merged list has it.
expect_point() {
	expect_json "any(.[]; [.kind, .function, .line] == [\"$1\", \"$2\", $3])" true
}

run poi --json "$faults"
expect_point deopt-loop applyCampaign 22
expect_point megamorphic shippingWeight 14
expect_point deprecated-map reprice 42
expect_json 'any(.[:8][]; .kind == "long-task" and .function == "exportCatalogue")' true
expect_json 'map(select(.kind == "gc-pause" and .count == null) | .value / 1e6 | round)' '[79,62]'
expect_json 'map(select(.kind == "deopt-loop") | .count)' '[5]'
run poi --json --kind deopt "$faults"
expect_json length 14
run poi --json "$healthy"
expect_json 'map(.kind)' '[]'

start 80x24 "$faults"
expect '^ state/GC .*G'
expect '^ deopt +14 '

# expect_source POINT CODE: Enter goes from the one to the other, and u comes back.
expect_source() {
	keys "/$1<Enter><Enter>"
	expect '\[Source\]'
	expect "^>.*$2"
	keys u
	expect "^>.*$1"
}

expect_source 'deopt loop' ' 22 +case 1: '
expect_source megamorphic ' 14 +grams '
expect_source deprecated ' 42 +item.price'
quit
