#!/bin/sh
# The Deopts, ICs, Code and Maps views, and going between them, on the faults of samples/README.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

start 160x50 "$SOURCE/samples/node-faults.log.gz"
show_view Deopts
expect '^> +5 .* applyCampaign +faults.js:22:.*Insufficient type feedback'
keys '<Enter>2j'
expect '^>.* s +faults.js:24:'
keys gd
expect '\[Source\]'
expect '^>.* 24 +case 3: return'
keys u
expect '\[Deopts\]'
expect '^>.* s +faults.js:24:'
keys '<C-r>'
expect '^>.* 24 +case 3: return'
keys ugc
expect '\[Disassembly\]'
keys ugh
expect_line '$' 'This has no map'

# A second level of groups, and back out of both.
keys 'fsite<Enter>'
expect_equal "$(grep -c '^. *1 *20.0% *faults.js:2[2-6]:' screen)" 5
keys 'j<Enter>h'
expect '^> +1 +20.0% +faults.js:23:'
keys h
expect '^> +5 .* applyCampaign'

# Each list has filters of its own.
show_view ICs
keys '&function=shippingWeight<Enter>'
expect '^> +[0-9]+ .* faults.js:14:26 +megamorphic +grams'
keys '<Enter>/polymorphic +megamorphic<Enter>'
expect '^>.* LoadIC .* grams +polymorphic +megamorphic +#[0-9]+ .*grams: '
keys gh
expect '\[Maps\]'
expect '^>.* \+grams .*makeProduct'
keys u
expect '^>.* grams +polymorphic +megamorphic'
show_view Deopts
expect '^> +5 .* applyCampaign'

show_view Code
keys '/applyCampaign<Enter>'
expect '^>.* applyCampaign .*interpreted'
keys gf
expect '\[Functions\]'
expect '^>.* applyCampaign'

show_view Maps
keys 'zMgg/^price$<Enter>'
expect '^>.* \+price +deprecated \(price: became double\)'
keys K
expect 'deprecated by +reprice .*faults.js:42:16'
keys qgd
expect '^>.* 42 +item.price'
keys u
expect '^>.* \+price +deprecated'
keys zM
reject '\+price'

show_view Events
keys 'ftype<Enter>'
expect ' timer$'
reject ' (ic|map|code|deopt)$'
quit
