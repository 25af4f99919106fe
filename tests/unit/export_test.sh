#!/bin/sh
# The export command: what comes back through the readers, and what happens to files.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
go=$SOURCE/samples/go-cpu.pb.gz

# Each function's self and total, by name, with the semicolons that folded stacks cannot hold.
weights() {
	"$TRAWL" top --json "$@" | jq -c 'map(.name |= gsub(";"; ":")) | group_by(.name) |
		map([.[0].name, (map(.self) | add)])' | cksum
}

round_trip() {
	for file in back.folded back.pb.gz; do
		run export --idle --force --output $file "$@"
		expect_status 0
		expect_equal "$(weights $file)" "$(weights "$@")"
	done
}

for sample in "$SOURCE"/samples/*.gz; do
	round_trip "$sample"
	round_trip --no-inline "$sample"
done
round_trip --metric off-cpu --group thread --filter '!sleep' "$SAMPLE"
round_trip --label route=login --transform merge:main.mix "$go"

# The stack, root first, and the count that `go tool pprof` gives.
run export --metric samples --no-inline --label '!route=.' "$go"
expect_equal "$(cat out)" 'runtime.main;main.main;main.digest 12'
"$TRAWL" export --to pprof "$go" | "$TRAWL" info --json - >out
expect_json '[(.metrics | map_values([.unit, .total])), (.duration_ns / 1e7 | round)]' \
	'[{"cpu":["ns",1210000000]},140]'
"$TRAWL" export --idle --to pprof "$SAMPLE" | "$TRAWL" info --json - >out
expect_json '.metrics | map_values([.unit, .total])' '{"cpu":["samples",60]}'
run export --to svg --group route "$go"
expect_match out '<svg'
expect_match out 'route: /cart'

# Fractions survive in folded stacks, and in pprof their total does.
printf 'a 0.4\nb 0.4\nc 0.4\nd 0.8\n' >fractions
run export fractions
expect_match out '^d 0.80*$'
"$TRAWL" export --to pprof fractions | "$TRAWL" info --json - >out
expect_json .metrics.samples.total 2

# A pprof profile whose one function is called "# a;b", a newline and an escape.
printf '\n\2\10\1\22\4\10\1\20\3\42\6\10\1\42\2\10\1\52\4\10\1\20\2\62\0\62\1n\62\7# a;b\n\33' >odd
run export odd
expect_equal "$(cat out)" '#_a:b   3'

mkdir files
echo precious >files/kept.folded
run export --output files/kept.folded "$go"
expect_status 1
expect_match err 'kept.folded exists; --force overwrites it'
run export --force --output files/kept.folded --filter nothing-matches "$go"
expect_status 1
expect_match err 'nothing to write'
# A limit on the size of files stands in for a full disk.
for file in kept.folded new.folded; do
	(ulimit -f 1 && "$TRAWL" export --force --output files/$file "$SAMPLE" 2>err)
	expect_equal $? 1
	expect_match err "cannot write files/$file: File too large"
done
expect_equal "$(ls -A files) $(cat files/kept.folded)" 'kept.folded precious'

chmod 600 files/kept.folded
ln -s files/kept.folded link.folded
run export --force --output link.folded fractions
expect_equal "$(stat -c %a files/kept.folded) $(wc -l <files/kept.folded)" '600 4'
for input in files/kept.folded - "--base files/kept.folded fractions"; do
	# shellcheck disable=SC2086,SC2217
	run export --force --output link.folded $input <files/kept.folded
	expect_status 1
	expect_match err 'is being read, and is never overwritten'
done

run export --output absent/a.svg "$go"
expect_match err 'cannot write absent/a.svg: No such file'
for words in '--output a.png' '--to png' --json --invert; do
	# shellcheck disable=SC2086
	run export $words "$go"
	expect_status 2
done
run top --output a.svg "$go"
expect_status 2
