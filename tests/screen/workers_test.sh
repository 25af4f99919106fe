#!/bin/sh
# The workers pane, on the sample's planted faults (samples/README) and on many synthetic workers.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# Zoomed out, the three long polls are marked on their own workers, and the burst and the leak show.
start 120x40 "$SAMPLE"
expect '^ all +[^!]+!+[^!]+!+[^!]+!+[^!]+$'
expect '^ w0 +8% [^!]+!░+[^!]+$'
expect '^ w1 +10% [^!]+!░+[^!]+!━[^!]+$'
expect '^ w2 +4% [^!]+$'
expect '^ queue +510 '
expect '^ tasks +1203 .*█$'
expect '^ price-reload'

# Search finds a poll by its site, and Enter selects and frames it.
keys '<S-Tab>/faults.rs:23<Enter>'
expect '^>w1 '
expect 'held w1 for 120 ms, blocked in clock_nanosleep'
keys '<Enter>'
expect_line 1 'w1 › task [0-9]+'
expect '^>w1 .*!▼░+ task [0-9]+ \(faults.rs:23\) · 120 ms ░+'
expect '^ all .*\[.*!.*\]'
expect '\[━+.*━+\]'
expect 'write_invoice_blocking'

# w and b step from poll to poll.
keys w
reject 'held w1 for 120 ms'
keys b
expect 'held w1 for 120 ms'

# Zooming stops at a microsecond, still in the poll, and = shows everything.
keys 'l40+'
expect 'Workers  (9|10) ns a cell'
expect '^>w1 +100% ░+ task'
keys '='
expect '^>w1 +10% '
reject '^ all .*\['

# Panning and the cursor stop at the ends.
keys '3+$'
keys 999zL999l
expect '^ all .*\]$'
keys '0999zH999h'
expect '^ all +\['

# A range narrows the points to what is in it, and u brings them back.
keys '=:at 0.9s<Enter>v8l<Enter>'
expect '90.0 ms +long poll'
reject '150 ms +long poll'
keys u
expect '150 ms +long poll'
keys 'v3l<Esc>'
reject 'Selecting'

keys 'gg<Space>jj<Space>'
expect_line 1 'w0,w2'
reject '120 ms +long poll'
keys '<Space>gg<Space>'
expect '120 ms +long poll'

# & keeps rows by name, or else polls by site.
keys '=&w[23]$<Enter>'
expect '^.w2 '
reject '^.w0 '
keys '&faults.rs:30<Enter>'
expect '^.w0 +4% '
reject '^.w1 '
keys '&<Enter>:set time=utc<Enter>'
expect '^.w1 +10% '
expect '╷[0-9]{2}:[0-9]{2}:[0-9]{2}'

keys K
expect '░ +off the CPU'
keys q
for size in 20x8 5x5 1x1 120x40; do
	resize $size
	keys 'l+zlw-'
done
quit

# Without colour or Unicode, a blocked poll still differs from a busy one.
launch 80x24 env NO_COLOR=1 LC_ALL=C "$TRAWL" "$SAMPLE"
order wait
keys ':kind long-poll<Enter>j<Enter>'
expect '^ w1 .*\.+.?!v:+ task .* :+'
keys 'j<Enter>'
expect '^ w1 .*![=*v]+ task .* [=*v]+'
quit

# Too many workers to see: a third of the screen, and the worst point's worker among those in view.
"$BUILD/tests/bench/make_dial9" many.bin 200000 workers=500 >/dev/null
run poi --json --kind long-poll --limit 1 many.bin
worst=$(jq '.[0].worker' out)
start 80x24 many.bin
expect_line 10 'Points of interest'
expect "^ w$worst .*!"
keys ':kind long-poll<Enter><Enter>'
expect '^ workers +<?[0-9]+% '
expect "^ w$worst .* task [0-9]+"
keys '<S-Tab>/^w499$<Enter>'
expect '^>w499 '
quit
