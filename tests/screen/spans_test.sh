#!/bin/sh
# The Spans view and command, on a synthetic trace and on the sample.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# Of 100 requests, 98 take 1 ms and the last two 50 and 100 ms.
jq -n '[(range(100) | {name: "request", ts: (. * 200000), args: {id: .},
		       dur: ([1000, (. - 97) * 50000] | max)}),
	{name: "flush", ts: 5000, dur: 2000}]
	| map(.ph = "X" | .pid = 1 | .tid = 1 | .cat = "shop")' >shop.json

run spans --json shop.json
expect_json '.[0] | [.name, .count, .total_ns, .p50_ns, .p99_ns, .max_ns]' \
	'["request",100,248000000,1000000,50000000,100000000]'
run spans --json --sort name shop.json
expect_json '[.[].name]' '["flush","request"]'
run spans --json --span req --band p99.. shop.json
expect_json '[.[] | [.fields.id, .unknown_ns]]' '[[99,100000000],[98,50000000]]'
run spans --json --span request --where 'id<3' --where '!id=1' --sort time shop.json
expect_json '[.[].fields.id]' '[0,2]'
run spans --json --span request@1.4001s shop.json
expect_json '[.[].fields.id]' '[7]'
for band in 5ms 5ms..1ms p101.. p9x..; do
	run spans --band "$band" shop.json
	expect_status 2
done
run spans --span request@1.5s shop.json
expect_status 1

# samples/README counts 480 entries of "query", and 476 exits.
run spans --json "$SAMPLE"
expect_json '.[] | select(.name == "query") | [.count, .never_exited]' '[480,4]'
run spans --json --span query "$SAMPLE"
expect_json 'map(.duration_ns - .running_ns - .blocked_ns - .descheduled_ns - .queued_ns
	- .idle_ns - .unknown_ns) | unique' '[0]'

start 100x36 shop.json
show_view Spans
expect '^> +100 +248 ms +1.00 ms +1.00 ms +50.0 ms +100 ms +request'
keys '<Enter>'
expect '^  100 spans, 1.00 ms to 100 ms'
expect '^> +100 ms .*id=99'
keys 'vh'
expect '^  2 of 100 spans, 50.0 ms to 100 ms'
keys '<Enter>'
expect 'request from 50.0 ms'
reject 'id=0'
keys 'j<Enter>'
expect 'request at 19.6'
keys '<Backspace><Backspace>:kind ..p50<Enter>'
expect '^  98 of 100 spans'
keys '&id=7<Enter>'
expect '^> +1.00 ms .*id=7'
keys '<Backspace><Backspace><Backspace>'
expect '^> +100 .*request'
quit

start 100x36 "$SAMPLE"
show_view Spans
keys '/query<Enter><Enter>gb'
expect 'query from .* vs typical'
expect 'spans, per span'
quit

# On a small screen the points make way for the list under the histogram, until they are wanted.
start 80x24 "$SAMPLE"
show_view Spans
keys '<Enter>'
expect_line 17 '^>'
expect_line 21 'route='
keys '<S-Tab>'
expect '90.0 ms +long poll'
quit
