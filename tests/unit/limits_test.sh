#!/bin/sh
# What the manual's LIMITS promise: depth, bombs, cycles, special files and the memory budget.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
makers=$BUILD/tests/bench

# repeat COUNT TEXT
repeat() {
	yes "$2" | head -n "$1"
}

json() {
	printf '%s' "$1" | tr "'" '"' >in
}

{ echo 'a;b 1' && repeat 249999 'f;' | tr -d '\n' && echo 'g 2'; } >deepest
run top --json deepest
expect_status 0
expect_json 'map(select(.name == "g").self)' '[2]'
sed '2s/^/f;/' deepest >in
run top --json in
expect_status 3
expect_match err 'in: line 2: it has more than 250,000 frames'
expect_json 'map(.name)' '["b","a"]'

header='shop 1 1.000000: 1 cycles: '
frame=$(printf '\t 12 f+0x1 (/x)')
{ printf '%s\n' "$header" "$frame" '' "$header" && repeat 250001 "$frame"; } >in
run top --json in
expect_status 3
expect_match err 'in: line 250005: the sample has more than 250,000 frames'
expect_json 'map(.self)' '[1]'

# A pprof sample of 250,001 times location 1.
{
	gzip -dc "$SOURCE/samples/go-cpu.pb.gz"
	printf '\022\231\241\017\012\221\241\017'
	head -c 250001 /dev/zero | tr '\0' '\1'
	printf '\020\001\020\001'
} >in
run top in
expect_status 3
expect_match err 'in: .* has more than 250,000 frames'

{ printf '{"traceEvents":[{"args":' && head -c 250000 /dev/zero | tr '\0' '['; } >in
run info in
expect_status 1
expect_match err 'in: byte [0-9]+: JSON nested more than 250000 deep'

# Bombs of 16 GiB, in members of 4 MiB: zeros after a trace, and one record repeated.
"$makers/make_dial9" dial9 100 >planted
record="main;$(repeat 500 f | tr -d '\n') 1"
for packer in gzip $(command -v zstd); do
	head -c 4194304 /dev/zero | $packer >zeros
	repeat 8192 "$record" | tr f a | $packer >records
	for _ in 1 2 3 4 5 6; do
		for file in zeros records; do
			cat $file $file $file $file >larger && mv larger $file
		done
	done
	run info zeros
	expect_status 1
	expect_match err 'zeros: unknown format'
	{ $packer <dial9 && cat zeros; } >padded
	[ "$packer" = gzip ] && bomb=padded || bomb=records
	run info "$bomb"
	expect_status 3
	expect_match err "$bomb: this looks like a decompression bomb.* after [0-9,]+ bytes"
done

# Cycles: of children, of parents, and of prefixes.
node() {
	echo "{'id':$1,'callFrame':{'functionName':'f$1'},$2}"
}

for nodes in "$(node 1 "'children':[2]"),$(node 2 "'children':[1,2]")" \
	"$(node 1 "'parent':2"),$(node 2 "'parent':1")" "$(node 2 "'parent':2")"; do
	json "{'nodes':[$nodes],'startTime':0,'endTime':9,'samples':[2,2],'timeDeltas':[1,1]}"
	run tree in
	expect_match err '^trawl: in: '
	[ "$status" -le 3 ] || fail "status $status"
done
json "{'meta':{'version':27,'interval':1},'threads':[{'stringTable':['a'],
'samples':{'schema':{'stack':0,'time':1},'data':[[1,1]]},
'stackTable':{'schema':{'frame':0,'prefix':1},'data':[[0,1],[0,0]]},
'frameTable':{'schema':{'location':0},'data':[[0]]}}]}"
run tree in
expect_match err 'in: .*gives stack 0 the parent 1'

# Nobody writes to this pipe, so reading it would never end.
json "{'meta':{'version':27,'interval':1},'libs':[{'start':0,'end':99,'path':'$PWD/in.syms.json'}],
'threads':[{'stringTable':['0x10'],'samples':{'schema':{'stack':0,'time':1},'data':[[0,1]]},
'stackTable':{'schema':{'frame':0,'prefix':1},'data':[[0,null]]},
'frameTable':{'schema':{'location':0},'data':[[0]]}}]}"
mkfifo in.syms.json
last='a pipe for a file of symbols'
timeout 60 "$TRAWL" top in >out 2>err
expect_equal $? 0

# What is cut off before its names or its weights keeps its shape.
json "{'profiles':[{'unit':'none','samples':[[0,1],[0]],'weights':[5,2]}],'shared':{'fra"
run top --json in
expect_json 'map([.name, .self, .total])' '[["(frame 1)",5,5],["(frame 0)",2,7]]'
expect_match err 'in: byte 82: the JSON is cut off'
json "{'profiles':[{'unit':'seconds','samples':[[0,1],[0,1],[0"
run top --json in
expect_json 'map([.name, .self, .total])' '[["(frame 1)",2,2],["(frame 0)",0,2]]'

printf 'main (app.py:3) 5\nidle loop 3\nadd(int, int) 1\n' >in
run top --json in
expect_json 'map([.name, .self])' '[["main (app.py:3)",5],["idle loop",3],["add(int, int)",1]]'

# Each format stops at the budget, and says how much fitted.
mkdir large
{
	"$makers/make_dial9" large/dial9 100000
	"$makers/make_firefox" large/firefox 20000
	for format in cpuprofile heapprofile chrome speedscope; do
		"$makers/make_profile" $format large/$format 20000
	done
	"$makers/make_stacks" perf-script large/perf-script 2000
	"$makers/make_stacks" folded large/folded 5000
} >planted
cp "$SOURCE/samples/node-faults.log.gz" large/v8-log
"$TRAWL" export --to pprof --output large/pprof large/firefox
for file in large/*; do
	run info --max-memory 100K "$file"
	expect_status 3
	expect_match err "only the first [0-9][^ ]*( [A-Za-z]+)? of ${file#*/} fitted in the memory budget"
done
run info --max-memory 100K large/dial9
expect_match err 'use --range'
expect_match out '[0-9] +PollStartEvent'
{ printf '{"a":[' && repeat 300000 0,; } >in
run info --max-memory 100K in
expect_status 1
expect_match err 'in: the first .* fill the memory budget'

# Inverted, a chain with a sample at every depth has millions of nodes.
awk 'BEGIN { for (i = 0; i < 2000; i++) print (stack = stack ";f" i), 1 }' | cut -c 2- >chain
last='an answer beyond the budget'
"$TRAWL" tree --invert --limit 0 --max-memory 60M chain >/dev/null 2>err
expect_equal $? 1
expect_match err 'the answer does not fit in the memory budget of 60.0 MiB; use --range'
