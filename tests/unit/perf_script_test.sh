#!/bin/sh
# The shapes of `perf script` text, written out by hand, and damage to them.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

selves='map(select(.self != 0) | [.name, .self]) | sort'
metrics='.metrics | map_values([.total, .unit])'

frame() {
	printf '\t%16s %s\n' "$1" "$2"
}

sample() {
	printf '%s\n' "$1"
	frame 4011 "${2-leaf}+0x11 (/srv/app)"
	frame 4122 'main+0x22 (/srv/app)'
	echo
}

# expect_header HEADER METRICS
expect_header() {
	{ sample "$1" && sample "$1"; } >in
	run info --json in
	expect_status 0
	expect_empty err
	expect_json "$metrics" "$2"
	run tree --json in
	expect_json 'map(.name)' '["main","leaf"]'
}

expect_header 'pool 3  9594   495.810412:        250 cpu-clock:ppp: ' '{"cpu-clock":[500,"ns"]}'
expect_header 'dd 1/2 [000] 4.133575001: cpu-clock: ' '{"cpu-clock":[2,"samples"]}'
expect_header 'pool 3  3244 cycles:Pu: ' '{"cycles":[2,"samples"]}'
expect_header 'pool 3  3244          7 cycles: ' '{"cycles":[14,"count"]}'
expect_header 'a: [1] b    -1 [001] 1.000001:  3 cpu-clock/freq=99/: ' '{"cpu-clock":[6,"ns"]}'
expect_header 'x 1 1.000001: 3 cpu_core/cycles,period=3/P: ' '{"cpu_core/cycles/":[6,"count"]}'
expect_header 'x 1 [000] 1.000001: sched:sched_switch: prev_comm=a b' '{"sched:sched_switch":[2,"samples"]}'
expect_header 'shop  9591/9591    495.809178: ' '{"samples":[2,"samples"]}'
expect_header 'shop  9591 ' '{"samples":[2,"samples"]}'
expect_header 'shop cycles: ' '{"cycles":[2,"samples"]}'
expect_header '' '{"samples":[2,"samples"]}'

# Without callchains. The comms are hexadecimal, and one frame follows a tracepoint's fields.
cat >in <<'END'
              dd    10     1.000000:          5 page-faults:      7f0000001000           401000 touch+0x1 (/bin/dd)
             cc1    11     1.000001:          7 cpu-clock:            401000 parse+0x1 (/bin/cc1)
  parse.c:12
             cc1    11     1.000002: PERF_RECORD_SWITCH OUT preempt
             cc1    11     1.000003: PERF_RECORD_FORK(1:2):(1:1)
              dd    10 [000]     1.000004: raw_syscalls:sys_enter: NR 1 (3, 0) ffffffff81000000 enter+0x1 ([kernel.kallsyms])
END
run tree --json in
expect_json 'map([.name, .self, .file, .line])' '[["parse",7,"parse.c",12]]'
run top --json --metric page-faults in
expect_json "$selves" '[["touch",5]]'
run top --json --metric raw_syscalls:sys_enter in
expect_json "$selves" '[["enter",1]]'
run info --json in
expect_json '.events | [.PERF_RECORD_SWITCH, .PERF_RECORD_FORK, .["cpu-clock"]]' '[1,1,1]'

{
	echo 'java 7 1.000000: 1 cycles: '
	frame 10 'operator()(int) const+0x1 (/lib/x.so (deleted))'
	frame 20 'mix+0x2 (inlined)'
	frame 20 'sum+0x2 (/srv/app)'
	frame 30 '[unknown] (/lib/libc.so.6)'
	frame 40 'La;::b(I->Lc;::d (/tmp/perf-7.map)'
	frame 50 '[unknown] ([unknown])'
} >in
run tree --json in
expect_json 'map(.name)' \
	'["[unknown]","La;::b(I","Lc;::d","[libc.so.6]","sum","mix","operator()(int) const"]'
run top --json --no-inline in
expect_json 'map(.name | select(. == "mix" or . == "Lc;::d"))' '[]'
run top --json in
expect_json 'map(select(.name == "mix") | .library)' '["/srv/app"]'

# An idle CPU is out of the tree, but not the interrupts that it serves.
{ sample 'swapper 0 1.000000: cycles: ' intel_idle && sample 'swapper 0 1.1: cycles: ' net_rx; } >in
run tree --json in
expect_json "$selves" '[["net_rx",1]]'

good='shop 1 1.000000: 1 cycles: '
{ printf 'Warning:\nProcessed 9 events: lost 1 chunks!\n\n' && sample "$good"; } >in
run top --json in
expect_status 0
expect_json "$selves" '[["leaf",1]]'
expect_match err 'line 1: .*Warning.*2 lines skipped'

{ sample "$good" && sample 'shop 1 1.0000' lost && sample "$good"; } >in
run top --json in
expect_status 3
expect_json "$selves" '[["leaf",2]]'
expect_match err "line 6: a frame has no sample's header.*3 lines skipped"

for _ in 1 2; do sample "$good" | sed 's/4122/what/'; done >in
run info in
expect_status 3
expect_match err 'line 3: a frame must start with an address.*2 lines skipped'

# A sample that is cut short would have the wrong root, whereas a missing newline is harmless.
{ sample "$good" && sample "$good"; } >whole
head -c -12 whole >in
run top --json in
expect_status 0
expect_json "$selves" '[["leaf",1]]'
expect_match err 'line 7: the file ends within a sample'
head -c -2 whole | sed '$!s/$/\r/' >in
run top --json in
expect_empty err
expect_json "$selves" '[["leaf",2]]'

printf 'web 12 1.5: started: listening on port 80\n0000000000401000 T main\n' >in
run info in
expect_match err 'unknown format'

# In pieces as through a pipe, and as awk counts.
"$BUILD/tests/bench/make_stacks" perf-script in 5000 >planted
wanted=$(awk '/^worker/ { getline; sub(/\+.*/, "", $2); self[$2] += 1001001 }
	END { for (name in self) printf "[\"%s\",%.0f]\n", name, self[name] }' in | jq -sc sort)
for file in in -; do
	run top --json --limit 0 "$file" <in
	expect_status 0
	expect_json "$selves" "$wanted"
done
