#!/bin/sh
# The settings file does what the same options would, for the commands and the explorer.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# Of the planted long polls, two last over 100 ms.
mkdir -p config/trawl
file=config/trawl/settings
expect_polls() {
	wanted=$1
	shift
	run poi --kind long-poll "$@" "$SAMPLE"
	expect_status 0
	expect_equal "$(grep -Ec '[0-9] ms' out)" "$wanted"
}
for text in 'set long-poll=100ms' ':set long-poll=100ms\n' '#\rset long-poll=100ms\r' \
	'\0357\0273\0277set long-poll=100ms\r\n\r\n# set long-poll=1s\r\n' \
	'set long-poll=1s\n  \n\tset\tlong-poll=100ms \t# Ours are slow.\n'; do
	printf '%b' "$text" >$file
	expect_polls 2
	expect_empty err
done
expect_polls 1 --set long-poll=140ms

mkdir home
mv config home/.config
for folder in '' relative; do
	HOME=$PWD/home XDG_CONFIG_HOME=$folder "$TRAWL" poi --kind long-poll "$SAMPLE" >found
	cmp -s found out && fail 'the option had no effect'
	expect_equal "$(grep -Ec '[0-9] ms' found)" 2
done
mv home/.config config

# Each mistake is told with its line, and the other lines hold.
printf '%s\r\n' 'set colour=red' '# Fine.' 'set sched=soon' quit 'map x nonsense' 'set mouse=yes' \
	'set own' 'set long-poll=100ms' >$file
expect_polls 2
expect_equal "$(sed "s|^trawl: $PWD/$file:\([0-9]*\): .*|\1|" err | xargs)" '1 3 4 5 6 7'
run --version
expect_empty err
start 80x24 "$SAMPLE"
expect_line '$' "1 of 6: trawl/settings:1: no setting is called 'colour'"
quit
expect_match bytes 'settings:7: own needs a value'

unreadable() {
	run info "$SAMPLE"
	expect_status 0
	expect_match err "/settings$1"
	rm -r $file
}
printf '\377\376s\0e\0t\0' >$file
unreadable ': not UTF-8'
mkfifo $file
unreadable ': not a regular file'
seq 1000 >$file
unreadable ':21: too many'

printf '%s\n' 'set mouse' 'set ascii' 'map # set time=utc # UTC' 'map q' >$file
start 80x24 "$SAMPLE"
expect_match bytes '\[\?1000h'
reject '─'
keys '#'
expect_line '$' 'time=utc'
keys q
expect 'does nothing'
quit
start 80x24 --set mouse=off --set noascii "$SAMPLE"
expect_no_match bytes '\[\?1000h'
expect '─'
quit

: >$file
run top "$SAMPLE"
mv out inlined
run top --no-inline "$SAMPLE"
mv out charged
cmp -s inlined charged && fail 'the sample has no inlined functions'
printf '%s\n' 'set noinline' 'set idle' 'set long-poll=100ms' 'set sched=5ms' >$file
run top "$SAMPLE"
cmp -s out charged || fail 'noinline was ignored'
run top --set inline "$SAMPLE"
cmp -s out inlined || fail 'the option did not win'

# A printed command does the same with the file and without it.
run report --json --set sched=100us --set inline "$SAMPLE"
for option in long-poll=100ms sched=100us inline=on; do
	expect_match out "trawl .*--set $option"
done
start 100x30 "$SAMPLE"
keys ':set noidle<Enter>:share<Enter>'
keys y
expect_copied '--no-inline --set long-poll=100ms --set sched=5ms --set idle=off'
quit
