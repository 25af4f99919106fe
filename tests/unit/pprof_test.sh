#!/bin/sh
# The pprof reader, and labels. The recording's values are those of `go tool pprof`.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
go=$SOURCE/samples/go-cpu.pb.gz

run info --json "$go"
expect_json '[.format, .complete, (.metrics | map_values(.total))]' \
	'["pprof",true,{"cpu":1210000000,"samples":121}]'
expect_json '[(.duration_ns / 1e7 | round), (.start_unix_ns / 1e9 | floor | todate)]' \
	'[140,"2027-01-02T18:29:53Z"]'
expect_json .labels '{"route":{"/login":710000000,"/cart":380000000}}'
gunzip <"$go" >plain
run top --json --metric samples --limit 3 - <plain
expect_json 'map([.name, .self, .total])' \
	'[["main.mix",68,68],["main.price",38,38],["main.digest",15,83]]'
run top --json --metric samples --no-inline "$go"
expect_json '.[0] | [.name, .self]' '["main.digest",83]'

expect_samples() {
	wanted=$1
	shift
	run info --json "$@" "$go"
	expect_json .metrics.samples.total "$wanted"
}
expect_samples 38 --label route=cart
expect_samples 83 --label '!route=cart'
expect_samples 12 --label '!route=.'
expect_samples 71 --label 'route=^/' --label '!route=cart'
expect_samples 121 --group route
roots='map(select(.depth == 0) | [.name, .total])'
run tree --json --metric samples --group route "$go"
expect_json "$roots" '[["[route: /login]",71],["[route: /cart]",38],["[no route]",12]]'
run export --metric samples --group route --label route=cart --base "$go" "$go"
expect_match out '^\[route: /cart\];runtime.main;'
expect_equal "$(awk '$NF != $(NF - 1)' out)" ""
run top --label rout=x "$go"
expect_status 1
expect_match err "no label is called 'rout'; the trace has route$"
run top --label route "$go"
expect_status 2

# Any format's threads are labels.
run info --json --worker w1 "$SAMPLE"
total=$(jq .metrics.cpu.total out)
run tree --json --idle --group thread --label 'thread=^w1$' "$SAMPLE"
expect_json "$roots" "[[\"[thread: w1]\",$total]]"

# bytes HEX...: and field KEY HEX..., the hex of a message with its key and length.
bytes() {
	for byte; do
		printf '%b' "\\0$(printf %o "0x$byte")"
	done
}
field() {
	key=$1
	shift
	printf '%s %x %s ' "$key" $# "$*"
}

# Strings 1 to 5 are a, b, seconds, /x and 0f. Type b is in seconds, and a is the default. The
# one location, 7, is at 0x30 in a mapping of /x from offset 0x40 at 0x20.
strings='32 00 32 01 61 32 01 62 32 07 73 65 63 6f 6e 64 73 32 02 2f 78 32 02 30 66'
head="$(field 0a 08 01) $(field 0a 08 02 10 03) 70 01 $(field 1a 08 01 10 20 20 40 28 04 30 05)
	$(field 22 08 07 10 01 18 30) $strings"
# shellcheck disable=SC2086
profile() {
	bytes $head $1 >made
}

# Numbers packed and not, a negative one, no stack, and unknown fields of each wire type.
profile "$(field 12 0a 01 07 12 02 05 02) $(field 12 08 07 10 01 10 00 1a 04 08 01 18 09)
	$(field 12 10 ff ff ff ff ff ff ff ff ff 01 10 01) a5 01 00 00 00 00 a1 01 0 0 0 0 0 0 0 0"
run info --json made
expect_json '[.metrics[] | [.unit, .total]] + [.labels]' \
	'[["count",5],["ns",3000000000],{"a":{"9":1}}]'
run top --json made
expect_json 'map([.name, .self, .library])' '[["x+0x50",6,"/x"]]'

# expect_fault HEX STATUS MESSAGE: of what follows the 57 bytes of the head.
expect_fault() {
	profile "$1"
	run info made
	expect_status "$2"
	expect_match err "made: $3"
}
good=$(field 12 08 07 10 01 10 01)
expect_fault "$(field 12 08 09 10 01 10 01)" 1 'at byte 57: a sample names location 9, which is not'
expect_fault "$good $(field 12 08 07 10 01)" 3 'at byte 65: a sample has 1 values for 2 sample types'
expect_fault "$(field 12 0a 05 07)" 1 'at byte 57: a sample is malformed'
expect_fault "$(field 2a 08 01 10 09)" 1 'at byte 57: a function names string 9, but there are 6'
expect_fault "$(field 22 08 07)" 1 'at byte 57: a location repeats the id 7'
expect_fault "$(field 22 08 08 22 02 08 03)" 1 'at byte 57: a location names function 3'
expect_fault "$good 0f 00" 3 'at byte 65: no field of a profile starts with 0x0f'
expect_fault "$good 12 06 08" 0 'cut off at byte 65'

head -c 300 plain >short
run info short
expect_status 1
expect_match err 'cut off at byte [0-9]+, before the names|at byte [0-9]+: the profile ends with no strings'

printf 'heap profile: 1: 8 [1: 8] @ heap/1048576\n1: 8 [1: 8] @ 0x1\n' >old
run info old
expect_status 1
expect_match err "a heap profile in text, an older pprof format; 'pprof -proto' converts it"
bytes 0 0 0 0 0 0 0 0 3 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 10 27 >old
run info old
expect_match err 'a gperftools CPU profile'
