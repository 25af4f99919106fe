#!/bin/sh
# `events` on a virtual machine's types. The figures are those of samples/README.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

log=$SOURCE/samples/node-faults.log.gz

run events --json --kind deopt "$log"
expect_json '[length, (map(.type) | unique)]' '[14,["deopt"]]'
run events --json --kind deopt --group function "$log"
expect_json '.[0] | [(.value | sub(":[0-9]+:[0-9]+$"; "")), .count, (.note | test("Insufficient"))]' '["applyCampaign /srv/app/faults.js",5,true]'
run events --json --kind ic --group site --filter function=shippingWeight "$log"
expect_json '.[0].value' '"/srv/app/faults.js:14:26 LoadIC"'

# A link leads to the event with that id, and can be filtered on.
run events --json --kind map-change --filter deprecates=true --filter function=reprice "$log"
map=$(jq '.[0].fields.map' out)
run events --json --kind map --filter key=price "$log"
expect_no_match out '"(layout|details)"'
run events --json --texts --kind map --filter key=price "$log"
expect_json ".[].fields | select(.id == $map) | [.layout, (.address | test(\"^0x[0-9a-f]+$\"))]" \
	'["shelf\tnone\nprice\tnone\n",true]'
run events --kind map-change --filter "map=#$map" "$log"
expect_match out "function=reprice .*map=#$map"

# Texts of many lines stay out of a table's rows, but can be searched and grouped.
run events --kind map --filter 'layout:price\sdouble' "$log"
expect_match out 'key=price'
expect_no_match out 'layout=|details='
run events --kind map --filter key=price --group layout "$log"
expect_match out 'shelf: small integer, price: double$'
run events --json --kind timer --filter state=GC --limit 1 "$log"
expect_json '.[0].fields.state' '"GC"'

run events --kind deopts "$log"
expect_status 1
expect_match err "no events of the type 'deopts'; it has .*deopt"
