#!/bin/sh
# Folded stacks as their producers write them, as users save them, and damaged.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

selves='map(select(.self != 0) | [.name, .self]) | sort'

# expect_selves TEXT WANTED: TEXT is as printf's %b takes it.
expect_selves() {
	printf '%b' "$1" >in
	run top --json in
	expect_json "$selves" "$2"
}

expect_unknown() {
	printf '%b' "$1" >in
	run info in
	expect_status 1
	expect_match err 'unknown format'
}

# Equal stacks add up, and a name that merely starts like the one above is another.
expect_selves 'a;b 1\na;bc 2\na;b;c 4\na;b 8\na 16' '[["a",16],["b",9],["bc",2],["c",4]]'
expect_status 0
expect_empty err
run info --json in
expect_json '[.format, .complete, .metrics.samples.total]' '["folded",true,31]'

expect_selves 'a;b 0.25\na;b 1.5\na;c 1e+06\na;d 25e-1\na;e 0\n' '[["b",1.75],["c",1000000],["d",2.5]]'
expect_selves 'a;; 1\na;;b 2\n 4\n' '[["[unknown]",5],["b",2]]'
expect_selves 'main 3\nidle 4\n' '[["idle",4],["main",3]]'
expect_selves '# interval: 100\n\n  a;b\t 2  \r\n#\n' '[["b",2]]'
expect_selves '\0357\0273\0277a;b 1\ra 2\r' '[["a",2],["b",1]]'

# One line with one count makes every other number part of a name.
expect_selves 'a;worker 3 17\na;b 2\n' '[["b",2],["worker 3",17]]'
printf 'a;b 3 17\na;c 5 0\n' >in
run info --json in
expect_json '[.metrics.before.total, .metrics.samples.total]' '[8,17]'
run top --json in
expect_json "$selves" '[["b",17]]'

expect_selves 'a;x/Y.z_[j] 1\na;x/Y.z_[i] 2\na;x/Y.z_[1] 4\na;read_[k] 8\na;v_[x] 16\n' \
	'[["read",8],["v_[x]",16],["x/Y.z",7]]'

printf '%s 1\n' 'a;tax (shop/bill.py:2)' 'a;tax - bill.rb:3' 'a;bill.py:tax:4' \
	'a;JS:*tax /srv/bill.js:5:14' 'a;std::get:6' >in
run tree --json in
expect_json 'map(select(.file) | [.line, .file, .name]) | sort' \
	'[[2,"shop/bill.py","tax (shop/bill.py:2)"],[3,"bill.rb","tax - bill.rb:3"],[4,"bill.py","bill.py:tax:4"],[5,"/srv/bill.js","JS:*tax /srv/bill.js:5:14"]]'

# Warnings before the stacks cost nothing. Damage among them does, but a cut-off tail only warns.
expect_selves 'WARNING: no symbols\nSampling...\na;b 1\n' '[["b",1]]'
expect_status 0
expect_match err 'line 1: .*WARNING.*2 lines skipped'
expect_selves 'a;b 1\na;c\na;d x\na;e 99999999999999999999\na;b 2\na;b 4\n' '[["b",7]]'
expect_status 3
expect_match err 'in: line 2: no count follows the stack: "a;c" \(3 lines skipped\)'
expect_selves 'a;b 1\na;c' '[["b",1]]'
expect_status 0
expect_match err 'line 2: '

expect_unknown 'Chapter 1\nIt was late; the pager had rung 3\ntimes.\n'
expect_unknown 'name;count\napples;3\n'
expect_unknown 'int main() {\n\tfor (;;)\n\t\tf();\n}\n'
expect_unknown 'MemTotal: 100\nMemFree: 50\n'

# UTF-16 of either order, with pairs of surrogates across the edges of the input's windows.
awk 'BEGIN { for (i = 0; i < 60000; i++) print "a;𝛼𝛽𝛾" i % 2, 1 }' >plain
for order in LE BE; do
	printf '\357\273\277' | cat - plain | iconv -f UTF-8 -t "UTF-16$order" >in
	run top --json in
	expect_json "$selves" '[["𝛼𝛽𝛾0",30000],["𝛼𝛽𝛾1",30000]]'
done
printf '\377\376a\0;\0b\0 \0001\0\n\0\0\334x\0' >in
run info in
expect_status 3
expect_match err 'line 2: it is not valid UTF-16'

# A first line longer than all that is looked at to tell the format.
awk 'BEGIN { for (i = 0; i < 100000; i++) printf "frame%d;", i % 7; print "leaf 5" }' >in
run top --json in
expect_json "$selves" '[["leaf",5]]'

{ printf 'a;b 1\na;b 2\n' && head -c 270000000 /dev/zero; } | "$TRAWL" info - >out 2>err
expect_match err 'line 3: it is longer than the limit'

# In pieces as through a pipe: the first lines settle the columns, and lines count from the top.
awk 'BEGIN {
	print "main;first 1"
	for (i = 2; i <= 300000; i++)
		print i == 250000 ? "oops" : "main;some;long;stack;worker " i % 2 " 1"
}' >in
for file in in -; do
	run top --json "$file" <in
	expect_status 3
	expect_json "$selves" '[["first",1],["worker 0",149999],["worker 1",149999]]'
	expect_match err 'line 250000: no count.*1 line skipped'
done

"$BUILD/tests/bench/make_stacks" folded in 2000 >planted
run top --json --limit 0 in
expect_json 'map(.self) | add' 2000
expect_json '.[0].self' "$(awk '{ n = split($1, names, ";"); self[names[n]] += $2 }
	END { for (name in self) if (self[name] > most) most = self[name]; print most }' in)"
