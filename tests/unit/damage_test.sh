#!/bin/sh
# A file of each format, cut and corrupted at seeded places, gives a trace or says where it is wrong.
# perf_data_test.c does the same for perf.data. ROUNDS=1000 makes a longer run.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
makers=$BUILD/tests/bench

mkdir whole
{
	"$makers/make_dial9" whole/dial9 2000
	"$makers/make_firefox" whole/firefox 40
	for format in cpuprofile heapprofile chrome speedscope; do
		"$makers/make_profile" $format whole/$format 40
	done
	"$makers/make_stacks" perf-script whole/perf-script 40
	"$makers/make_stacks" folded whole/folded 40
} >planted
gzip -dc "$SOURCE/samples/go-cpu.pb.gz" >whole/pprof
gzip -dc "$SOURCE/samples/node-faults.log.gz" | awk 'NR < 200 || /^(tick|map|code-deopt)/ && !(NR % 40)' >whole/v8-log
gzip <whole/dial9 >whole/gzip
tr "'" '"' >whole/gecko <<'END'
{'meta':{'version':27,'interval':1,'startTime':1},'libs':[],'threads':[{'name':'main','tid':1,
'samples':{'schema':{'stack':0,'time':1},'data':[[1,1],[0,2],[1,3]]},
'stackTable':{'schema':{'frame':0,'prefix':1},'data':[[0,null],[1,0]]},
'frameTable':{'schema':{'location':0},'data':[[0],[1]]},'stringTable':['main','work (a.js:1)']}]}
END

seed=1
# draw BOUND: sets `drawn`.
draw() {
	seed=$(((seed * 1103515245 + 12345) % 2147483648))
	drawn=$((seed / 64 % $1))
}

# judge WHAT: a complaint names the file, and a place unless the format itself cannot be told.
judge() {
	last=$1
	timeout 60 "$TRAWL" report damaged >out 2>err
	status=$?
	case $status in
	0) ;;
	1 | 3)
		expect_match err '^trawl: damaged: .*((byte|line|offset|sample|location|function|mapping) [0-9]|[0-9] bytes|unknown format|not a profile|no events|compressed data|gzip data)'
		;;
	*) fail "status $status" ;;
	esac
}

for file in whole/*; do
	run info "$file"
	expect_status 0
	size=$(wc -c <"$file")
	for _ in $(seq "${ROUNDS-6}"); do
		draw $((size - 1))
		head -c $((drawn + 1)) "$file" >damaged
		judge "$file cut after byte $drawn"
		cp "$file" damaged
		draw "$size"
		place=$drawn
		# Half are digits, which keep text well formed and so reach what comes after parsing.
		draw 512
		byte=$((drawn < 256 ? drawn : 48 + drawn % 10))
		printf '%b' "\\0$(printf %o $byte)" |
			dd of=damaged bs=1 seek=$place conv=notrunc status=none
		judge "$file with $byte at byte $place"
	done
done
