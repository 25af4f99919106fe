#!/bin/sh
# Diffs of synthetic profiles whose changes are planted, and of two ranges of the sample.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

row() {
	echo ".[] | select(.name == \"$1\") | [.self, .self_before, .self_after, .total]"
}

printf 'main;parse 10\nmain;gone 5\nmain;same 7\nmain;tax (bill.py:2) 3\n' >before
printf 'main;parse 40\nmain;new 8\nmain;same 7\nmain;tax (bill.py:9) 1\nmain;tax (bill.py:12) 1\n' >after
run top --json --base before after
expect_status 0
expect_json 'map(.name)' '["parse","new","gone","tax","main","same"]'
expect_json "$(row gone)" '[-5,5,0,-5]'
expect_json "$(row same)" '[0,7,7,0]'
expect_json "$(row tax)" '[-1,3,2,-1]'
expect_json "$(row main)" '[0,0,0,32]'

run top --base before after
expect_match out '^25 -> 57, raw$'
expect_match out '\+30 +10 +40 .*parse'

run tree --json --invert --base before after
expect_json '.[0:2] | map([.name, .total, .total_before])' '[["parse",30,10],["main",30,10]]'

# Filters and transforms apply to both sides.
run top --json --base before --filter '!parse' after
expect_json "$(row main)" '[0,0,0,2]'

# Three times as much of everything is no change at equal totals.
awk '{ $NF *= 3; print }' before >tripled
run top --json --base before --scale equal tripled
expect_json 'map(.self, .total) | unique' '[0]'

printf 'main;a 4 9\nmain;b 6 0\n' >columns
run top --json --scale raw columns
expect_json "$(row b)" '[-6,6,0,-6]'

# The planted 90 ms poll is in the second of these ranges, which is half as long.
run top --json --base-range 0s..0.4s --range 0.95s..1.15s --scale raw "$SAMPLE"
heavy='.[] | select(.name | endswith("rank_products_cpu_heavy"))'
expect_json "$heavy | [.total_before, .total]" '[0,9]'
run top --json --base-range 0s..0.4s --range 0.95s..1.15s "$SAMPLE"
expect_json "$heavy | .total | round" 45

# A trace and its own export are the same profile in two formats.
run export --to folded --idle --output exported "$SAMPLE"
run top --json --base exported "$SAMPLE"
expect_json 'map(.self, .total) | unique' '[0]'

run top --base before --metric allocated "$SAMPLE"
expect_status 1
expect_match err 'before has nothing to compare with allocated'
run top --base absent after
expect_status 1
expect_match err 'absent: No such file'
run top --base before --scale sideways after
expect_status 2
