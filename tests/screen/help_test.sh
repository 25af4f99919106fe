#!/bin/sh
# The help and the manual both have every action; and the pager, with the motions of any list.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

start 160x250 "$SAMPLE"
keys '?'
expect_line 3 'Where to start'
sed -n 's/^ACTION([A-Z_]*, "\([^"]*\)", [^"]*"\([^"]*\)".*/\1 \2/p' "$SOURCE/src/ui/actions.def" >actions
expect_equal "$(wc -l <actions)" "$(grep -c '^ACTION' "$SOURCE/src/ui/actions.def")"
sed -n '/^\.Sh KEYS/,/^\.Sh COMMANDS/s/^\.It //p' "$SOURCE/man/trawl.1" | sed 's/\\&//g; s/\\ //g; s/$/ /' >items
set -f
while read -r name bound; do
	expect " :$name( |\$)"
	grep -F "Ic :$name " items >item || fail "the manual lacks :$name"
	for key in $(printf '%s\n' "$bound" | tr -d '<>'); do
		grep -Fq "Ic $key " item || fail "the manual lacks the key $key of :$name"
	done
done <actions
set +f
grep -Eo 'Ic :[a-z-]+ ' items | sed 's/Ic ://' >documented
while read -r name; do
	grep -q "^$name " actions || fail "the manual has :$name, which is no action"
done <documented

# The pager shows 21 rows here.
resize 100x24
at_row() {
	keys "$1"
	expect_line 2 " $2/[0-9]+ "
	expect_line $(($3 + 2)) '^>'
}
at_row 5j 6 6
at_row L 21 21
at_row j 22 21
at_row H 2 1
at_row M 12 11
at_row zt 12 1
at_row '<C-f>' 33 1
at_row '<C-u>' 22 1
at_row zb 22 21
at_row 50G 50 11
at_row '<C-e>' 50 10
at_row ':3<Enter>' 3 3
at_row 99k 1 1

keys '/zoom'
expect_line '$' ' 1 of 3$'
expect '^>.*:zoom-in'
keys '<Enter>2n'
expect_line '$' '3 of 3'
keys nN
expect '^>.*:zoom-all'
keys y
expect_copied '^= +:zoom-all +Show the whole trace$'
keys '/Zoom<Enter>'
expect_line '$' 'of 2'

# It follows the bindings, and wraps rather than cuts.
keys 'q:map Q quit<Enter>?/:quit<Enter>'
expect '^> +ZZ, Q +:quit'
resize 40x24
reject '…$'
keys 'q<C-g>'
expect 'format +dial9'
keys '<Esc><Esc>'
expect 'Points'
order send q
order end
expect_answer 'exit 0 restored'
