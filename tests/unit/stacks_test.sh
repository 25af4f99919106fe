#!/bin/sh
# The commands top and tree agree with each other, with info and with the planted faults.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

run info --json "$SAMPLE"
switches=$(jq '.metrics["off-cpu"].total' out)

# Only top counts the workers going idle without being asked.
run top --json --metric off-cpu "$SAMPLE"
expect_status 0
expect_json 'map(.self) | add' "$switches"
expect_json 'map(.self) | . == (sort | reverse)' true
run tree --json --metric off-cpu "$SAMPLE"
expect_json "map(.self) | add < $switches" true
run tree --json --metric off-cpu --idle "$SAMPLE"
expect_json '[(map(.self) | add), (map(select(.depth == 0).total) | add)]' "[$switches,$switches]"

# The inverted tree's roots are top's functions.
run top --json "$SAMPLE"
leaves=$(jq -c 'map(select(.self > 0) | [.name, .self]) | sort' out)
run tree --json --invert --idle "$SAMPLE"
expect_json 'map(select(.depth == 0) | [.name, .total]) | sort' "$leaves"

# The blocking call: full names in JSON, short ones in the table.
set -- --metric off-cpu --worker 1 --range 0.5s..0.63s --filter write_invoice_blocking "$SAMPLE"
run tree --json "$@"
expect_json 'map(select(.name | test("^shop::faults::write_invoice_blocking")))[0].file' \
	'"/srv/shop/src/faults.rs"'
run tree "$@"
expect_match out ' shop +faults::write_invoice_blocking'
expect_match out ' libc +clock_nanosleep'
expect_no_match out %
run tree --json --no-inline "$@"
expect_json 'any(.inlined)' false

run top --filter no_such_function "$SAMPLE" --json
expect_status 0
expect_json . '[]'
expect_match err 'no cpu sample passes the filter'

run top --filter '(\w+:*)+[!?]' "$SAMPLE"
expect_status 1
expect_match err 'backtracks too much'
