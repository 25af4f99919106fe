#!/bin/sh
# The Events view, and the rows of threads, events and counters, on a synthetic trace.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# In one second, "main" is busy for the first half and "disk" for the last tenth.
jq -n '[{ph: "M", name: "thread_name", tid: 1, args: {name: "main"}},
	{ph: "M", name: "thread_name", tid: 2, args: {name: "disk"}},
	{ph: "X", name: "serve", tid: 1, ts: 0, dur: 500000, args: {region: "eu"}},
	{ph: "X", name: "flush", tid: 2, ts: 900000, dur: 100000},
	(range(30) | {ph: "i", name: "order", tid: 1, ts: (1000 + . * 10000),
		      args: {id: ., what: "order", region: (if . % 3 == 0 then "us" else "eu" end)}}),
	(range(4) | {ph: "C", name: "backlog", tid: 1, ts: (. * 250000), args: {value: (. * 14)}})]
	| map(.pid = 1 | .cat = "shop")' >shop.json

start 100x36 shop.json
expect '^. Threads '
expect '^ main.* 50% █{30,}[^█]* *$'
expect '^ disk.* 10%  {60,}.?█{5,}$'
expect '^ events +32 '
expect '^ backlog.* 42 .*█$'

show_view Events
expect 'by time · 1/32'
expect '^> 0.0000 s +500 ms +main 1 +serve .*region=eu'
expect '^ events +32 ▲'
expect 'order .*id=1 region=eu'
reject 'what=order'
keys 'jK'
expect '^  what +order'
keys 'q'

# Into a group, into one of its groups, and back to the rows that were chosen.
keys 'fregion<Enter>'
expect '^> +21 +65.6% +500 ms +500 ms +eu$'
expect '^ +10 +31.2% +us$'
expect '^ +1 +3.1% +100 ms +100 ms +\(none\)$'
keys 'j<Enter>'
expect_equal "$(grep -c ' order .*region=us' screen)" 11 # Ten rows, and the detail line.
expect '^ events +10 '
reject 'duration|region=eu'
keys 'fid<Enter>jjl'
expect '^> 0.0610 s .*id=6 '
keys 'h'
expect '^> +1 +10.0% +6$'
keys 'h'
expect '^> +10 .* us$'
keys 'j<Enter>'
expect '^>.* flush'
keys 'hfnone<Enter>'

keys '&id<lt>5<Enter>'
expect 'id=4 '
reject 'id=5 '
keys '&nothing<Enter>'
expect 'No events in this selection'
keys 'uufcolour<Enter>'
expect "no event has a field called 'colour'"

# Going to an event selects it, and leaves the list alone.
keys 'sj<Enter>'
expect_line 1 '0.90.* – 1.00.* › disk'
expect 'longest first · 2/32'
quit

# Samples with no times get no timeline, and no events no view.
echo 'main;work 3' >plain.folded
start 80x24 plain.folded
reject 'Threads|Workers|Events'
quit

# The timeline goes to the events' row with the frame that first lists them, not a key later.
start 120x40 "$SAMPLE"
keys 'gt<C-w>w<Space>2gT'
keys u
expect_line 2 ' 7/14 '
quit
