#!/bin/sh
# Seeded keys, commands and resizes in every view of every kind of trace. The explorer must settle
# after each, and leave cleanly; the sanitizers' builds look deeper. For a longer run:
#
#	SEEDS="$(seq 100)" STEPS=50 make check TESTS=tests/screen/random_keys_test.sh
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

samples=$SOURCE/samples
stacks='Tree|Functions|Calls|Flame|Source'
tokio="Workers|Points|$stacks|Chart|Tasks|Spans|Events"
node="Threads|Points|$stacks|Chart|Disassembly|Deopts|ICs|Code|Maps|Map list|Events"

# wander VIEWS ARGUMENT...: if `between` is set, it is run before each order.
wander() {
	round=$((round + 1))
	awk -v seed=$((seed * 100 + round)) -v steps="${STEPS-12}" -v views="$1" \
		-f "$SOURCE/tests/screen/random_keys.awk" "$SOURCE/src/ui/actions.def" >plan
	shift
	start 80x24 "$@"
	taken=0
	while [ "$answer" = settled ] && read -r step; do
		taken=$((taken + 1))
		${between-}
		order "$step"
	done <plan
	if [ "$answer" = settled ]; then
		order send '<Esc>:quit<Enter>'
		order end
	fi
	case "$answer $first $second $taken" in
	"exit "[03]" restored $(wc -l <plan)") ;;
	*)
		fail "seed $seed, trawl $*: '$answer $first $second' at the last of these:"
		head -n "$taken" plan
		tail -c 6000 bytes | sed -n '/ERROR: \|runtime error\|Assertion/,$p'
		;;
	esac
}

grow() {
	[ $((taken % 8)) != 0 ] || head -c 40000 <&6 >>live/trace.0.bin.active
}

jq -n '[range(60) | {name: "task \(. % 3)", ph: "X", ts: (. * 50000), dur: (. * . * 20),
		     pid: 1, tid: (. % 2), cat: "shop", args: {id: .}}]' >synthetic.json
printf 'main;parse;parse;lex 100\nmain;steady 900\nmain;gone 20\n' >synthetic.folded
gzip -dc "$SAMPLE" >whole.bin
mkdir live

for seed in ${SEEDS-1}; do
	round=0
	wander "$tokio" --map-source "/srv/shop=$samples/tokio" "$SAMPLE"
	wander "$node" "$samples/node-faults.log.gz"
	wander "Threads|Points|$stacks|Chart|Events" "$samples/threads-faults.txt.gz"
	wander "$stacks" --map-source ".=$samples/go" "$samples/go-cpu.pb.gz"
	wander "$stacks" synthetic.folded
	wander 'Threads|Points|Tree|Chart|Spans|Events' synthetic.json
	wander "$tokio" --base "$samples/tokio-healthy.bin.gz" "$SAMPLE"
	wander "$node" --base-range 0s..2s --range 2s..4s "$samples/node-faults.log.gz"
	wander "$tokio" --range 3.5s..4.5s "$SAMPLE"

	exec 6<whole.bin
	head -c 200000 <&6 >live/trace.0.bin.active
	between=grow
	wander "$tokio" --follow live
	unset between
done
