#!/bin/sh
# The report of each sample against the faults that samples/README says were planted in it.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

# report SAMPLE [OPTION]...: leaves the JSON in out, and the text on one line in page.
report() {
	sample=$SOURCE/samples/$1
	shift
	run report "$@" "$sample"
	expect_status 0
	grep -av '^ *\$ trawl ' out >prose
	expect_no_match prose '^.{81}'
	tr -s ' \n' '  ' <out >page
	run report --json "$@" "$sample"
}

# expect_incident FILTER WANTED: of the one incident that FILTER selects, its cause and milliseconds.
expect_incident() {
	expect_json "[.incidents[] | select($1) | .cause, (.value / 1e6 | floor)]" "$2"
}

warnings='[.health[] | select(.verdict == "warning")]'

report tokio-faults.bin.gz
expect_json '[.verdict, (.incidents | length)]' '["warning",4]'
expect_incident '.site == "src/faults.rs:23:9"' '["sleep",120]'
expect_incident '.site == "src/faults.rs:26:9"' '["on-cpu",90]'
expect_incident '.site == "src/faults.rs:30:9"' '["lock",150]'
expect_json '[.incidents[] | select(.site == "src/faults.rs:86:9") | .cause]' '["queued"]'
expect_json "$warnings | map(select(.site) | [.check, .value, .site])" \
	'[["task-leak",1200,"src/faults.rs:99:5"],["queue",510,"src/faults.rs:86:9"]]'
expect_json "$warnings | map(.function // empty) | unique" '["shop::faults::open_session_leaking"]'
for name in write_invoice_blocking rank_products_cpu_heavy read_prices_contended \
	reload_prices_holding_lock open_session_leaking; do
	expect_match page "$name"
done

report tokio-faults.bin.gz --range 0.4s..0.9s
expect_json '[.incidents[].site]' '["src/faults.rs:23:9"]'
expect_match page 'Only from 0.400 s to 0.900 s.* leaking tasks not checked'
report tokio-faults.bin.gz --site faults.rs:26
expect_json '[.incidents[].site]' '["src/faults.rs:26:9"]'
report tokio-faults.bin.gz --limit 1
expect_json '.incidents | length' 1
expect_match page '4 incidents.*3 more; --limit 0'

# A pipe cannot be read twice.
run report - <"$SAMPLE"
expect_match out '\$ trawl FILE --range'
expect_no_match out 'trawl - '
expect_match out 'came through a pipe'

report node-faults.log.gz
expect_json '[.optimisation[].kind] | sort' '["deopt-loop","deprecated-map","megamorphic"]'
expect_incident '.function.name == "exportCatalogue"' '["on-cpu",420]'
expect_incident '.kind == "gc-pause"' '["gc",78]'
expect_match page 'applyCampaign \(faults.js:22\), 5 times'
expect_match page 'shippingWeight \(faults.js:14\), LoadIC of grams'
expect_match page 'reprice \(faults.js:42\), price'

report threads-faults.txt.gz
expect_json '[.incidents[] | [.function.name, .cause]]' \
	'[["post_deposit","lock"],["query_balance","blocked"],["retry_backoff","sleep"]]'
expect_match page rebuild_index

for healthy in tokio-healthy.bin.gz node-healthy.log.gz; do
	report $healthy
	expect_json '[.verdict, .incidents, .optimisation, ([.health[].verdict] | unique)]' \
		'["ok",[],[],["ok"]]'
	expect_match page 'Nothing is wrong'
done
expect_json '.hottest.functions[0].name' '"orderTotal"'

# A profile cannot show that nothing is wrong. Its names stay text.
printf 'main;work\033[2J 7\nmain;rest 1\n' >profile.folded
run profile.folded
expect_no_match out 'Nothing is wrong'
expect_match out 'stalls +not checked'
expect_match out '^ +7  work\?\[2J$'
run report --json profile.folded
expect_json .verdict '"unknown"'

# What could not be read is on the page, which may be all that the reader gets.
gzip -dc "$SAMPLE" | head -c 300000 >cut.bin
run report cut.bin
expect_status 0
expect_match out 'cut off'
expect_match out '^NOTES$'
printf 'main;work 7\nmain;rest many\nmain;work 1\n' >damaged.folded
run report damaged.folded
expect_status 3
expect_match out 'Only part'
