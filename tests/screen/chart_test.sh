#!/bin/sh
# The stack chart, on synthetic samples 10 ms apart.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# samples THREAD FIRST COUNT LEAF: as perf script prints them.
samples() {
	at=$2
	while [ "$at" -lt $(($2 + $3)) ]; do
		printf 'shop %s 1.%02d0000: 10000000 cpu-clock:\n' "$1" "$at"
		printf '\t1000 %s (/shop)\n\t2000 main (/shop)\n\n' "$4"
		at=$((at + 1))
	done
}

{
	samples 7 0 20 parse
	samples 7 20 40 render
	samples 8 60 10 flush
	samples 7 80 20 parse
} >shop.txt
start 100x30 shop.txt
show_view Chart
keys '<C-w>o'

# The busiest thread comes first, and nothing lasts across its pause.
expect '7 \(1 of 2\)'
expect 'parse +.render +│parse'
expect '│main +│main'
keys '/render<Enter><Esc>'
expect 'about 400 ms at 0.2[0]* s: render'
keys l
expect 'about 200 ms at 0.8[0]* s: parse'
keys hk
expect 'about 600 ms at 0.0[0]* s: main'

keys W
expect 'same widths'
expect 'not to scale: 3 stacks'
keys 'W]t'
expect '8 \(2 of 2\)'
expect flush
reject render

keys '[t/render<Enter><Esc><Enter>1gt'
expect '^>.* render'
reject parse
quit

# Ragged stacks make boxes of every width and colour, with gaps between.
awk 'BEGIN {
	for (at = 0; at < 200; at++) {
		printf "shop 7 %d.%02d0000: 10000000 cpu-clock:\n", 1 + at / 100, at % 100
		if (at % 5 == 0)
			seed = (seed * 75 + 74) % 65537
		for (depth = 10 + seed % 30; depth > 0; depth--)
			printf "\t1000 step_%d (/shop)\n", seed * depth % 997
		print ""
	}
}' >ragged.txt
start 120x40 ragged.txt
show_view Chart
for key in '<C-w>o' + + zl - '/_1' '<Esc>:view Flame<Enter>' i; do
	keys "$key"
	expect_bytes 8000
done
expect 'step_'
quit
