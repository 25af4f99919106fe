#!/bin/sh
# Costs, marked source and disassembly, on the faults that samples/README lists.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

log=$SOURCE/samples/node-faults.log.gz

start 120x40 "$log"
show_view Functions
keys '<C-w>o'
expect 'cost +% +self +total +% +function, by cost'
keys '/applyCampaign<Enter>K'
expect 'by tier'
expect 'deoptimised at 2\.3.*Insufficient type feedback'
keys 'q<Enter>'
expect '^ code .*D'

# The deopt loop, the megamorphic site and the deprecation are each at their lines.
keys gd
for line in 22 23 24 25 26; do
	expect " D +$line .*deopts?: Insufficient type feedback"
done
keys 14G
expect '^>.* M +14 .*megamorphic LoadIC grams'
keys 42G
expect '^>.* [XD] +42 '
keys K
expect 'faults.js:42:16 +map deprecated'

# From a deopt's line to the code that it ended, and back.
keys q23Ggc
expect '\[Disassembly\]'
expect 'applyCampaign, [0-9]+ of [0-9]+: '
expect 'deoptimised at .*Insufficient type feedback'
keys '/Feedback vector<Enter>'
expect '^> *Feedback vector'
keys '99[c'
expect 'applyCampaign, 1 of [0-9]+: interpreted'
keys '/faults.js:20<Enter>'
expect '^>.*faults.js:20 +switch \(campaign\)'
keys '[c'
expect 'No earlier compilation'
keys u
expect '^>.* D +23 '

# Inlined code is charged where it was written.
keys 'gf/orderTotal<Enter>gd'
expect '^>.* 19 .*inlines lineTotal'
keys '<Enter>'
expect 'lineTotal in shop.js'
expect '^> +[0-9]+ .* 1[12] '
keys u
expect '^>.* 19 .*inlines lineTotal'
quit

gzip -dc "$log" | grep -av '^code-disassemble' >plain.log
start 80x24 plain.log
show_view Functions
keys '/exportCatalogue<Enter>gc'
expect 'node --log-code-disassemble'
quit

# A log without ticks still has its marks and its code.
gzip -dc "$log" | grep -av '^tick,' >tickless.log
start 120x40 tickless.log
show_view Deopts
keys '<C-w>o/applyCampaign<Enter>gd'
expect ' D +23 .*Insufficient type feedback'
keys Kq23Ggc
expect 'applyCampaign, [0-9]+ of [0-9]+: '
quit
