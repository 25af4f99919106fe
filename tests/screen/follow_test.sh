#!/bin/sh
# Following: planted traces and the sample, written a piece at a time. Any key makes the explorer
# catch up before the screen counts as settled.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

plant() {
	"$BUILD/tests/screen/plant" "$@"
}

catch_up() {
	keys '<C-l>'
}

# segment RUN FROM LENGTH: ten seconds of two workers, with a stall of that length a second in.
segment() {
	plant opening "$1"
	plant busy 0 "$2" $(($2 + 1000))
	plant poll 0 $(($2 + 1000)) $(($2 + 1000 + $3))
	plant busy 0 $(($2 + 2000)) $(($2 + 10000))
	plant busy 1 "$2" $(($2 + 10000))
}

# It waits for a process to begin, and sees a change with no key pressed.
mkdir live
launch 100x30 "$TRAWL" --follow --set follow-window=25s --do 'kind long-poll' live
order see 'Waiting for a trace'
expect_answer seen
mkdir live/run
segment run 0 111 >live/run/t.0.bin.active
order see '111 ms'
expect_answer seen
catch_up
expect_line 1 '^ following live .* 9.99 s'
plant poll 0 10000 10222 >>live/run/t.0.bin.active
order see '222 ms'
expect_answer seen

# Half a batch is no cause for a warning, and is read once it is whole.
plant poll 0 10500 10833 >batch
head -c -3 batch >>live/run/t.0.bin.active
catch_up
reject 'cut off|333 ms'
tail -c 3 batch >>live/run/t.0.bin.active
catch_up
expect '333 ms +long poll +10.50 s'

# Through sealing, compression and deletion, the selection, cursor, mark and pager hold.
keys '/222 ms<Enter><Enter>maK'
mv live/run/t.0.bin.active live/run/t.0.bin
segment run 11000 444 >live/run/t.1.bin.active
catch_up
expect 'Details'
keys q
expect_line 1 '10.00 s – 10.22 s'
expect '^>.*222 ms'
expect '444 ms +long poll +12.00 s'
gzip live/run/t.0.bin
catch_up
expect_equal "$(grep -c '^. *333 ms' screen)" 1
rm live/run/t.0.bin.gz
catch_up
expect '^>.*222 ms'
keys u
reject '10.00 s – 10.22 s'
keys "'a"
expect_line 1 '10.00 s – 10.22 s'

# What is selected outlasts the window. Then it drops out, and times stay as they were.
for number in 2 3 4; do
	mv "live/run/t.$((number - 1)).bin.active" "live/run/t.$((number - 1)).bin"
	segment run $((number * 10000 + 1000)) $((number + 500)) >"live/run/t.$number.bin.active"
done
catch_up
expect_line 1 ' 51.0 s .* 10.00 s – 10.22 s'
keys 'u:zoom-all<Enter>'
plant busy 1 51000 51020 >>live/run/t.4.bin.active
catch_up
expect_line 1 ' 30.0 s '
expect '504 ms +long poll +42.00 s'
reject '444 ms'

# F stops and starts.
keys F
reject '^ following'
plant poll 0 51000 51666 >>live/run/t.4.bin.active
catch_up
reject '666 ms'
keys F
expect '666 ms +long poll +51.00 s'

# Another run in the same directory replaces it.
segment other 70000 777 >live/run/t.5.bin.active
order see '777 ms'
expect '777 ms +long poll +1.00 s'
reject '666 ms'
quit

# A poll whose end may be in its thread's buffer is no hang, until it has outlasted a drain.
{ plant opening run && plant poll 0 500 0 && plant busy 1 0 9000; } >t.bin.active
start 100x30 --follow --do 'kind unfinished-poll' t.bin.active
reject '[0-9] [mnµ]?s +unfinished|warning'
plant busy 1 9000 40000 >>t.bin.active
catch_up
expect '39.5 s +unfinished'
quit

# One growing file is bounded too. The timeline tracks the end only from the end.
segment run 0 111 >one.bin
start 100x30 --follow --set follow-window=20s one.bin
keys ':end<Enter>3+'
plant busy 1 10000 15000 >>one.bin
catch_up
expect '╷14\.'
keys ':at 5s<Enter>'
plant busy 1 15000 20000 >>one.bin
catch_up
expect '╷5\.'
keys '='
for from in 20000 30000 40000; do
	plant busy 1 "$from" $((from + 10000)) >>one.bin
	catch_up
done
expect_line 1 ' (20|25|30).0 s '
reject '111 ms'
segment run 0 888 >one.bin
catch_up
expect '888 ms .* 1.00 s'
quit

# The sample's names come last. Every view goes through a refresh, and keeps what it shows.
gzip -dc "$SAMPLE" >whole
head -c 300000 whole >sample.bin
start 120x40 --follow sample.bin
tail -c +300001 whole >>sample.bin
catch_up
expect 'write_invoice_blocking'
keys zo
for view in Tree Functions Calls Flame Chart Source Tasks Spans Events; do
	show_view "$view"
	keys 'jjjzcj'
	sed '$d' screen >before
	plant opening "$("$TRAWL" info --json "$SAMPLE" | grep -Eo '[a-z]{4}-[0-9]+' | head -n 1)" >>sample.bin
	catch_up
	sed '$d' screen | diff before - || fail "the $view view has moved"
done
quit

# Other formats are read whole.
echo 'main;first 1' >stacks
start 80x24 --follow stacks
echo 'main;second 5' >>stacks
catch_up
expect 'second'
quit

# Of several processes, the newest is offered first.
mkdir -p many/aaaa-1 many/bbbb-2
segment aaaa-1 0 123 >many/aaaa-1/t.0.bin
segment bbbb-2 0 456 >many/bbbb-2/t.0.bin
touch -t 202001010000 many/aaaa-1/t.0.bin many/aaaa-1
launch 80x24 "$TRAWL" many
order see 'Enter open'
expect '^> bbbb-2'
keys 'j<Enter>'
expect_line 1 '^ aaaa-1'
expect '123 ms'
quit

run top --follow one.bin
expect_status 2
run info many
expect_status 1
