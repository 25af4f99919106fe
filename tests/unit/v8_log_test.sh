#!/bin/sh
# The traps of V8's log, on synthetic records.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

# log FILE: writes a header and then standard input.
log() {
	{ echo 'v8-version,99,0,0,0,0' && cat; } >"$1"
}

# expect_stacks FILE LINE...
expect_stacks() {
	run export --to folded "$1"
	shift
	expect_equal "$(sort out)" "$(printf '%s\n' "$@" | sort)"
}

# Addresses mean what they meant when the tick was written, and tiers are one function.
log moves.log <<'END'
code-creation,JS,10,1,0x1000,256,first /a.js:1:1,0x10,~
code-creation,JS,13,2,0x2000,256,first /a.js:1:1,0x10,o*'
tick,0x1010,1000,0,0x0,0
tick,0x2010,2000,0,0x0,0,0x1010
code-move,0x1000,0x3000
code-move,0x9999,0x3000
tick,0x3010,3000,0,0x0,0
code-creation,JS,10,3100,0x2080,16,second /a.js:5:1,0x10,?
tick,0x2081,4000,0,0x0,0,0x2010,0x1010
code-delete,0x2080
tick,0x2081,5000,0,0x0,0,0x3010
END
expect_stacks moves.log 'first 2' 'first;first 1' 'second 1' 'first;(unknown) 1'

# Ticks that end alike need not have the same callers: the code may have changed, the addresses may
# be differences, or the likeness may begin within an address.
log alike.log <<'END'
code-creation,JS,10,1,0x1000,256,a /a.js:1:1,0x10,~
code-creation,JS,10,1,0x2000,256,b /a.js:2:1,0x20,~
code-creation,JS,10,1,0x3000,256,c /a.js:3:1,0x30,~
code-creation,JS,10,1,0x12000,256,d /a.js:4:1,0x40,~
tick,0x1010,1000,0,0x0,0,0x3010,0x2010,0x1010,0x1010
tick,0x2010,2000,0,0x0,0,0x2010,0x2010,0x1010,0x1010
tick,0x2010,3000,0,0x0,0,0x2010,0x12010,0x1010,0x1010
tick,0x2010,4000,0,0x0,0,0x1010
tick,0x1010,5000,0,0x0,0,0x3010,0x3010,0x3010,0x2010
code-creation,JS,10,5500,0x2000,256,e /a.js:5:1,0x50,~
tick,0x1010,6000,0,0x0,0,0x3010,0x3010,0x3010,0x2010
tick,0x1010,7000,0,0x0,0,+0000,+0000,+0000,+1000
tick,0x2010,8000,0,0x0,0,+0000,+0000,+0000,+1000
END
expect_stacks alike.log 'a;a;b;c;a 1' 'a;a;b;b;b 1' 'a;a;d;b;b 1' 'a;b 1' 'b;c;c;c;a 1' \
	'e;c;c;c;a 1' 'e;a;a;a;a 1' 'c;e;e;e;e 1'

# Names are not escaped. The leaf may be a callback, and frames may be differences.
# The last tick is idle, and so left out of the stacks.
log names.log <<'END'
code-creation,JS,10,1,0x1000,256,get a,b\n /my app/a.js:1:1,0x10,~
code-creation,LazyCompile,10,1,0x2000,256,two
lines node:fs:2:1,0x20,^
code-creation,Builtin,2,1,0x3000,256,ArrayMap
tick,0x0,1000,1,0x3000,6,overflow,0x1010
tick,0x3010,2000,0,0x1010,0
tick,0x3010,3000,0,0x0,0,-2000
tick,0x0,4000,0,0x0,1
tick,0x0,5000,0,0x0,8
END
expect_stacks names.log 'get a,b\n;ArrayMap 3' '(garbage collector);(unknown) 1'
expect_match err 'overflowed'
run info --json names.log
expect_json '[.events["code-creation"], .events.tick]' '[3,5]'

# A damaged line costs only itself, and an unknown record nothing.
log damaged.log <<'END'
code-creation,JS,10,1,0x1000,256,kept /a.js:1:1,0x10,~
novelty,1,2
tick,0x10zz,1000,0,0x0,0
code-deopt,1500,64,0x7000,-1,-1,deopt-lazy,<unknown>,(unknown)
feedback-vector,1600,0x50,1,0x7000,10x51: [FeedbackVector]
tick,0x1010,2000,0,0x0,0
END
printf 'tick,0x1010,3000,0,0x0,0' >>damaged.log
run info --json damaged.log
expect_json '[.metrics.cpu.total, .events.novelty, .events["code-deopt"]]' '[1,1,1]'
expect_match err 'line 4'

# What was inlined is in its own file, whose offsets count UTF-16 units.
log inlined.log <<'END'
code-creation,JS,10,1,0x1000,16,inner /b.js:1:1,0x10,~
script-source,2,/b.js,\ud83d\ude00\xe9\x2C\nx.y\nz
code-source-info,0x1000,2,0,9,C0O0,,
sfi-move,0x10,0x30
code-creation,JS,13,2,0x2000,256,outer /a.js:1:1,0x20,*
script-source,1,/a.js,a\nb\ninner()
code-source-info,0x2000,1,0,9,C0O0C16O7I0,F0O4,S0x30
LoadIC,0x2020,10,3,4,P,N,0x500,y,,
code-deopt,20,64,0x2000,0,7,deopt-eager,</b.js:2:1> inlined at </a.js:3:1>,wrong map
END
run events --json inlined.log
expect_match out '"/b.js:2:3"'
expect_match out '"/b.js:2:1"'
expect_match out 'megamorphic'

# An inlining that names itself as its caller comes to an end.
sed 's/F0O4,/F0O4I0,/' inlined.log >circular.log
run events --json circular.log
expect_match out '"/b.js:2:3"'

# A loop that sleeps leaves a gap, which is not charged to what ran before it.
{
	echo 'code-creation,JS,10,1,0x1000,256,busy /a.js:1:1,0x10,~'
	for time in $(seq 1000 1000 200000) $(seq 901000 1000 1200000); do
		echo "tick,0x1010,$time,0,0x0,0"
	done
} | log sleep.log
run poi sleep.log
expect_no_match out '200 ms +long-task' # The start-up.
expect_match out '299 ms +long-task'
run tree --json sleep.log
expect_no_match out '"traced_ns": *[0-9]'

# Isolates of one process are tracks, each with its own code.
cp moves.log isolate-0x1-7-v8.log
cp moves.log isolate-0x1-8-v8.log
log isolate-0x2-7-v8.log <<'END'
code-creation,Eval,10,1,0x1000,256, node:internal/main/worker_thread:1:1,0x10,~
tick,0x1010,1000,0,0x0,0
END
run info isolate-*-7-v8.log
expect_match out ' 5 +main 1'
expect_match out ' 1 +worker 2'
run info isolate-0x1-*-v8.log
expect_match err 'different processes'

# V8 keeps 255 frames, so a stack of that many has lost its root.
{
	echo 'code-creation,JS,10,1,0x1000,256,deep /a.js:1:1,0x10,~'
	for count in 254 255; do
		echo "tick,0x1010,${count}000,0,0x0,0$(printf ',0x1010%.0s' $(seq "$count"))"
	done
} | log deep.log
expect_stacks deep.log "$(printf 'deep;%.0s' $(seq 254))deep 1" \
	"(truncated);$(printf 'deep;%.0s' $(seq 255))deep 1"
expect_match err '255 frames in 1 of the ticks'

# A map is followed when it moves, and one made at its old address is another. An edge that would
# close a cycle, or give a map a second parent, is only listed.
log maps.log <<'END'
map-create,1,0x100
map,InitialMap,1,0x0,0x100,0x0,-1,-1,,Point
map-move,2,0x100,0x200
map-move,2,0x999,0x200
map-create,3,0x100
map,Transition,3,0x200,0x100,0x0,-1,-1,,x
map-create,4,0x300
map,Transition,4,0x100,0x300,0x0,-1,-1,,y
map,Transition,5,0x300,0x200,0x0,-1,-1,cycle,z
map,Transition,6,0x200,0x300,0x0,-1,-1,second,z
map-create,7,0x400
map,Transition,7,0x400,0x400,0x0,-1,-1,itself,z
LoadIC,0x0,8,-1,-1,0,1,0x200,x,,
map-details,9,0x100,[Map]\n - back pointer: 0x1 <undefined>\n  [0]: #a (data field 0:s) @ A\n  [1]: #x (data field 1:d) @ X
map-details,9,0x300,[Map]\n - back pointer: 0x101 <Map[24]>\n  [0]: #x (data field 0:d) @ X\n  [1]: #y (const data field 1:h\x2C p: 0) @ Y
END
run events --json --kind map maps.log
expect_json 'map(.fields | [.id, .key, .parent])' '[[0,"Point",null],[1,"x",0],[2,"y",1],[3,null,null]]'
run events --json --kind map-change maps.log
expect_json 'map(.fields | [.reason, .map, .target])' '[["cycle",2,0],["second",0,2],["itself",3,3]]'
run events --json --kind ic maps.log
expect_json 'map(.fields.map)' '[0]'

# Every property is in the layout. The details leave to a parent what it has.
run events --json --texts --kind map maps.log
expect_json '.[2].fields.layout' '"x\tdouble\ny\theap object\n"'
expect_json '.[1:3] | map([.fields.details | scan("@ .")])' '[["@ A","@ X"],["@ Y"]]'

# An end closes the last start of its name, whatever lies between. What is open lasts to the end.
log timers.log <<'END'
timer-event-end,Stray,5
timer-event-start,A,10
timer-event-start,B,20
timer-event-start,A,30
timer-event-end,A,34
timer-event-end,A,40
timer-event-start,V8.GCScavenger,45
timer-event-end,B,70
timer-event,Mark,100
END
run events --json --kind timer timers.log
expect_json 'map([.name, .duration_ns, .fields.state])' \
	'[["A",30000,null],["B",50000,null],["A",4000,null],["V8.GCScavenger",55000,"GC"],["Mark",null,null]]'

# A listing has offsets, lines and instructions: bytecode counts in decimal, machine code in hex.
log listings.log <<'END'
code-creation,JS,10,1,0x1000,32,f /a.js:1:1,0x10,~
script-source,1,/a.js,a\nb\nc
code-source-info,0x1000,1,0,5,C0O2C10O4,,
code-disassemble,0x1000,INTERPRETED_FUNCTION,Frame size 0\n    2 S> 0x1000 @    0 : 0b 03             Ldar a0\n         0x100a @   10 : a9                Return\nConstant pool (size = 0)\n0x1 @ 1 : 00 No
code-creation,JS,13,2,0x2000,32,f /a.js:1:1,0x10,*
code-source-info,0x2000,1,0,5,C0O0C16O4,,
code-disassemble,0x2000,TURBOFAN,Instructions (size = 32)\n0x2000     0  4889e5               movq rbp\x2Crsp\n0x2010    10  c3                   retl\n\nSafepoints (entries = 1)\n0x2010    10  00 slots
feedback-vector,3,0x50,1,0x2000,487520x51: [FeedbackVector]\n - length: 1
END
run events --json --texts listings.log
expect_json '.[0].fields.listing' '"0\t/a.js:2\tLdar a0\n10\t/a.js:3\tReturn\n"'
expect_json '.[1].fields.listing' '"0\t/a.js:1\tmovq rbp,rsp\n16\t/a.js:3\tretl\n"'
expect_json '.[1].fields.feedback' '"0x51: [FeedbackVector]\n - length: 1"'

# A function event is written at its end, with its length in milliseconds.
log scripts.log <<'END'
script,create,7,100
script-details,7,/a\x2Cb.js,0,0,
function,parse-function,7,10,20,0.25,1000,get x
compilation-cache,hit,script,7,0,30,2000
code-disable-optimization,a,b,too big
END
run events --json --kind function scripts.log
expect_json '.[] | [.name, .time_ns, .duration_ns, .fields]' \
	'["parse-function",650000,250000,{"script":7,"from-offset":10,"to-offset":20,"subject":"get x"}]'
run events --json --filter script=7 scripts.log
expect_json 'map(.name)' '["create","/a,b.js","parse-function","hit"]'
run events --json --kind code-disable-optimization scripts.log
expect_json '.[] | [.name, .fields.reason]' '["a,b","too big"]'

# Functions of one name are groups of their own, as are the kinds of cache at one site. A group's
# value selects just that group. A table cuts a long pattern short.
log groups.log <<'END'
code-creation,JS,10,1,0x1000,32, /a.js:1:1,0x10,~
code-creation,JS,13,2,0x2000,32, /a.js:1:1,0x10,*
code-creation,JS,10,3,0x3000,32, /a.js:1:10,0x20,~
code-creation,RegExp,4,4,0x4000,32,^(?:a::b|c.d)0123456789\xe9\xe9\xe9\xe9\xe9\xe9\xe9\xe9the-end$
LoadIC,0x1004,5,2,3,0,1,0x100,x,,
LoadIC,0x1004,6,2,3,1,P,0x200,x,,
StoreIC,0x1008,7,2,3,0,1,0x100,x,,
END
run events --json --kind code --group function --filter function:anonymous groups.log
expect_json 'map([.value, .count])' '[["(anonymous) /a.js:1:1",2],["(anonymous) /a.js:1:10",1]]'
expect_json '.[0].note' '"interpreted; turbofan"'
run events --json --kind ic --group site groups.log
expect_json 'map([.value, .count])' '[["/a.js:2:3 LoadIC",2],["/a.js:2:3 StoreIC",1]]'
for case in '2 code function=(anonymous) /a.js:1:1' '3 code function=(anonymous)' \
	'2 code function!=(anonymous) /a.js:1:1' '1 ic site=/a.js:2:3 StoreIC' '3 ic site=/a.js:2:3'; do
	rest=${case#* }
	run events --json --kind "${rest%% *}" --filter "${rest#* }" groups.log
	expect_json length "${case%% *}"
done
run events --kind code groups.log
expect_match out 'RegExp: \^\(\?:a::b\|c\.d\)0123456789\.\.\. '
