#!/bin/sh
# The events command, held to what jq makes of the same synthetic trace, and long markers.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

# "code" is a number in one type of event, its text in another, and absent from a third.
jq -n '[range(1500) as $i | ($i * 7919 % 1009) as $r
	| {pid: 1, tid: (1 + $r % 2), ts: ($i * 10), cat: "shop", name: ["get", "put", "tick"][$r % 3],
	   args: {id: ($r - 500), ratio: ($r % 5 / 10), region: ["eu", "us", "eu-west", "007"][$r % 4]}}
	| if .name == "tick" then .ph = "i" else .ph = "X" | .dur = 1 + $r % 8 end
	| if .name == "get" then .args.code = 200 + $r % 7
	  elif .name == "put" then .args.code = (200 + $r % 7 | tostring) else . end]' >shop.json

events() {
	run events --json --limit 5000 "$@" shop.json
	expect_status 0
}

# keeps FILTER CONDITION: the filter keeps the events for which jq's condition holds.
keeps() {
	events --filter "$1"
	expect_json '[.[].time_ns]' "$(jq -c "map(select($2) | .ts * 1000)" shop.json)"
}

# groups FIELD PATH: each value has the count, total and longest that jq finds.
groups() {
	events --group "$1"
	expect_json 'map([.value, .count, .total_ns, .longest_ns]) | sort' "$(jq -c "
		def ns: if . then . * 1000 else . end;
		map({value: ($2 | if . == null then . else tostring end), dur}) | group_by(.value)
		| map([.[0].value, length, (map(.dur) | add | ns), (map(.dur) | max | ns)])
		| sort" shop.json)"
	expect_json '[.[].count] | . == (sort | reverse)' true
	events --group "$1" --sort duration
	expect_json '[.[].total_ns] | . == (sort | reverse)' true
}

events
expect_json 'map([.time_ns, .name, .fields.id, .fields.ratio, .fields.region])' \
	"$(jq -c 'map([.ts * 1000, .name, .args.id, .args.ratio, .args.region])' shop.json)"
events --sort duration
expect_json '[.[].time_ns]' "$(jq -c 'sort_by(-(.dur // -1), .ts) | map(.ts * 1000)' shop.json)"

keeps west '.args.region == "eu-west"'
keeps region=eu '.args.region == "eu"'
keeps 'region:^eu' '.args.region | startswith("eu")'
keeps '!name=get' '.name != "get"'
keeps 'id<-20' '.args.id < -20'
keeps 'id:^4.$' '.args.id >= 40 and .args.id < 50'
keeps ratio=0.1 '.args.ratio == 0.1'
keeps 'duration>=5us' '.dur >= 5'
keeps code=203 '.args.code | tostring == "203"'
keeps code= '.args.code == null'

groups name .name
groups id .args.id
groups ratio .args.ratio
groups region .args.region
groups code .args.code

# An event is in a range if the two meet.
events --range 5002us..6ms
expect_json '[.[].time_ns]' \
	"$(jq -c 'map(select(.ts + (.dur // 0) >= 5002 and .ts <= 6000) | .ts * 1000)' shop.json)"

run events --group colour shop.json
expect_match err "no event has a field called 'colour'.*region"
run events --filter 'region>3' shop.json
expect_match err 'region cannot be compared'

# A busy loop has one task of 300 ms. "request" is open across it, and "upload" across brief ones.
jq -n '{pid: 1, tid: 1, cat: "shop"} as $on
	| [(range(100) | select(. < 20 or . > 50) | {ph: "X", name: "tick", ts: (. * 10000), dur: 8000}),
	   {ph: "X", name: "parse", ts: 200000, dur: 300000},
	   {ph: "b", id: 1, name: "request", ts: 100000}, {ph: "e", id: 1, name: "request", ts: 600000},
	   {ph: "b", id: 2, name: "upload", ts: 700000}, {ph: "e", id: 2, name: "upload", ts: 900000}]
	| map($on + .) | sort_by(.ts)' >loop.json
run poi loop.json
expect_match out '300 ms +long-task .*parse'
expect_match out '200 ms +long-marker .*upload'
expect_no_match out 'request|long-marker .*  parse'
run poi --kind long-marker loop.json
expect_match out '500 ms +long-marker .*request'
