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
