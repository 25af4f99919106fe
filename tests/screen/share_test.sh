#!/bin/sh
# :share and --do. The fault is the sample's planted one: write_invoice_blocking sleeps 120 ms.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"
PATH=$(dirname "$TRAWL"):$PATH

# reopen COLSxROWS FILE: runs the command that a screen or a handoff holds.
reopen() {
	sed -n '/^trawl /,/[^\\]$/p' "$2" | sed -e '1s/^/exec /' -e '/[^\\]$/q' >again
	launch "$1" sh again
	order wait
	expect_answer settled
}

mkdir "it's \$here"
cp "$SAMPLE" "it's \$here/trace.7.bin.active"
start 80x24 "it's \$here"
keys '/write_invoice<Enter><Esc><Enter>'
sed -n '1s/.*  //p' screen >header
keys ':share<Enter>'
day=$("$TRAWL" info "$SAMPLE" | grep -Eo '[0-9]{4}-[0-9]{2}-[0-9]{2}' | head -n 1)
expect "^it's .here, $day [0-9:.]+ UTC, for 120 ms"
expect 'for 120 ms, blocked in'
expect "--range ${day}T[0-9:.]+Z\\+120\\.[0-9]+ms"
expect '^Copy these before they rotate away:$'
expect "/trace.7.bin.active'$"
expect '^The .active segment'
keys y
expect_copied "^trawl .*--do scope.*[^\\\\]$"
expect_copied '^why .*write_invoice_blocking'
expect_copied '^  shop::faults::write_invoice_blocking +/.*faults.rs:[0-9]+$'

# However narrow the screen, what it shows is the command.
resize 28x60
cp screen narrow
resize 80x24
keys 'q:share note<Enter>'
expect_line '$' 'Wrote note'
cmp copied note || fail 'the file is not what y copies'
echo mine >note
keys ':share note<Enter>'
expect_line '$' 'note exists; :share! overwrites it'
expect_equal "$(cat note)" mine
keys ":share! it's \$here/trace.7.bin.active<Enter>"
expect_line '$' 'never overwritten'
keys ':share! note<Enter>'
expect_match note '^trawl '
quit

# The segment has been sealed meanwhile.
mv "it's \$here/trace.7.bin.active" "it's \$here/trace.7.bin.gz"
reopen 80x24 narrow
expect_equal "$(sed -n '1s/.*  //p' screen)" "$(cat header)"
quit

# Names that would mean something to a shell or a terminal.
# shellcheck disable=SC2016
printf 'main;$(touch ran)`touch ran`'\''\033[2J\377 \t";leaf 3\nmain;other 1\n' >odd.folded
start 80x24 odd.folded
keys '/touch<Enter><Esc>tf:view calls<Enter>:share odd<Enter>'
sed '$d' screen >shared
quit
expect_no_match odd "$(printf '[\033\t]')"
reopen 80x24 odd
sed '$d' screen | diff shared - || fail 'the screens differ'
[ ! -e ran ] || fail 'a name was run'
quit

# A command line can only show things.
for command in 'write out.svg' 'w! out.svg' 'share note' 'map j write! x.svg' copy suspend; do
	run --do "$command" "$SAMPLE"
	expect_status 2
	expect_match err 'can only be typed in the explorer'
done
start 80x24 "$SAMPLE" --do 'scope write out.svg' --do 'view flame' --do 'place z9.9.9 w99 n7.'
expect '\[Flame\]'
expect_line '$' ':scope takes a command that selects'
[ ! -e out.svg ] || fail 'a file was written'
quit
