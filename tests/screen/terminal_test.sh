#!/bin/sh
# Whatever happens, the terminal is left as it was found.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

start 80x24 "$SAMPLE"
keys '<Enter>'
head -n 1 screen >header
for size in 1x1 2x3 7x5 30x9 500x2 3x100 300x100; do
	resize $size
	keys '<Tab>jK<Esc>?Gq:<Tab><Tab><Esc>/e<Esc>z<Esc>'
	keys ':<Tab>'
	keys '<Esc>?'
	keys q
done
resize 80x24
expect_equal "$(head -n 1 screen)" "$(cat header)"
expect_line '$' '\? help'
keys ''
expect_bytes 0

# Keys that queue up on a slow link cost one frame, and C-s does not stop the output.
keys "<C-s>$(printf 'jk%.0s' $(seq 50))"
expect_bytes 1000

keys ':set mouse<Enter>'
order signal 20
expect_answer 'stopped 0 restored'
order resume
order send '<C-z>'
order end
expect_answer 'stopped 0 restored'
reject 'Workers'
order resume
expect 'Workers'
# A click, as xterm sends it.
keys '<1b>[<lt>0;30;5M<1b>[<lt>0;30;5m'
expect '^━ Workers'

# A paste runs nothing, nor does a long sequence that never ends; Esc and a key are not Alt.
keys '<1b>[200~qq<Enter><1b>[201~'
expect 'To paste'
keys ':<1b>[200~set<Enter> ascii<1b>[201~'
expect_line '$' '^:set ascii$'
keys "<C-u><1b>[$(printf '%0400d' 0)"
keys '<Esc>:<1b>?'
expect ' Help '
keys 'q:'
order send '<1b>'
order see '? help'
expect_answer seen

# That Esc has been given up on, but it was the start of a click, whose M would fold the tree.
keys '[<lt>0;30;20M'
expect '^━\[Tree'
# A click is one key wherever it is split, and so is a sequence too long for any key.
for split in '[ <lt>0;30;5M' '[<lt> 0;30;5M' '[<lt>0;3 0;5M' '[<lt>0;30;5 M'; do
	keys '<1b>[<lt>0;30;20M'
	order send "<1b>${split% *}"
	order read
	keys "${split#* }"
	expect '^━ Workers'
done
cp screen before
for long in "$(printf '%0400d' 1)" "$(seq -s ';' 200)"; do
	keys "<1b>[${long}q"
	cmp -s screen before || fail 'the screen changed'
done

# Keys that terminals send in more than one way.
keys ':b<1b>OHa<1b>OFc<1b>[1~1<1b>[4~xy<7f><08>é'
expect_line '$' '^:1abcé$'
keys '<C-u>set time=utc<0a>'
expect_line '$' 'time=utc'
quit

# shellcheck disable=SC3045
ulimit -c 0
for signal in 1 2 3 6 11 15; do
	start 80x24 "$SAMPLE"
	keys ':set mouse<Enter>'
	order signal $signal
	expect_answer "signal $signal restored"
done
for thread in main other; do
	launch 80x24 "$BUILD/tests/screen/overflow" $thread
	order end
	expect_answer 'signal 11 restored'
	expect_match bytes '\[\?1000h'
done

# A dropped link ends it, though no SIGHUP comes: when idle, with queries pending, and following.
hang_up() {
	order hangup
	expect_answer 'exit 0'
}
start 80x24 "$SAMPLE"
hang_up
start 80x24 "$SAMPLE"
order send ':view flame<Enter>:filter a<Enter>:view tasks<Enter>'
hang_up
mkdir live
launch 80x24 "$TRAWL" --follow live
order see 'Waiting for a trace'
hang_up
cp "$SAMPLE" live
start 80x24 --follow live
hang_up

# That, and quitting, work while the trace is still to come.
mkfifo stalled
exec 9<>stalled
launch 80x24 "$TRAWL" -
order see 'Loading standard input'
hang_up
for key in q '<C-c>'; do
	launch 80x24 "$TRAWL" -
	order see 'Loading standard input'
	order send "$key"
	order end
	expect_answer 'exit 0 restored'
done

# The keys come from the terminal when the trace is piped.
exec 9<"$SAMPLE"
start 80x24 -
keys '<Enter>'
expect_line 1 ' › w[0-9]'
quit
exec 9<&-

expect_failure() {
	order end
	expect_answer 'exit 1 restored'
	expect "^trawl: .*$1"
	expect_equal "$(grep -c . screen)" 1
}
launch 160x24 "$TRAWL" missing.bin
expect_failure 'missing.bin'
launch 160x24 "$TRAWL" --worker 99 "$SAMPLE"
expect_failure "'99'"
launch 160x24 env TERM=dumb "$TRAWL" "$SAMPLE"
expect_failure 'TERM=dumb'

# What was lost is told on the screen, and damage in the exit status.
gzip -dc "$SAMPLE" >whole.bin
head -c $(($(wc -c <whole.bin) - 1)) whole.bin >cut.bin
start 80x24 cut.bin
expect_line 1 'cut off'
quit
{
	head -c $(($(wc -c <whole.bin) / 2)) whole.bin
	head -c 4096 /dev/zero | tr '\0' '\377'
	tail -c 10000 whole.bin
} >damaged.bin
start 80x24 damaged.bin
expect_line 1 'PARTIAL'
keys '<C-g>'
expect 'Warnings'
quit 3

# A name is not obeyed, and a wide one stays in its row, whichever column it is cut at.
wide=$(printf '語%.0s' $(seq 60))
jq -n --arg wide "$wide" '{ startTime: 0, endTime: 3000, samples: [2, 3], timeDeltas: [1000, 1000],
	nodes: [{ id: 1, callFrame: { functionName: "(root)" }, children: [2, 3] },
		{ id: 2, callFrame: { functionName: "a\u001b[2Jb\bc\u202ed" } },
		{ id: 3, callFrame: { functionName: $wide } }] }' >names.cpuprofile
for size in 60x12 61x12; do
	start $size --do 'view functions' --do maximise names.cpuprofile
	expect 'a\?\[2Jb.c\?d'
	reject '^語'
	expect '語…'
	quit
done

start_with() {
	launch 80x24 env "$@" "$TRAWL" "$SAMPLE"
	order wait
	expect 'Points of interest'
}
# With the built-in description, which needs no file, the screen is what it is under xterm's.
wander() {
	keys '<Enter><Tab>zR<C-w>o'
	for key in G '<C-b>' '<C-y>' '<C-e>' '3<C-e>' '?' j q; do keys "$key"; done
}
start_with TERM=xterm-256color
wander
cp screen usual
for terminal in TERM=unheard-of -uTERM; do
	start_with $terminal
	wander
	cmp -s screen usual || fail 'the screen differs'
	expect_match bytes '38;5;'
	quit
done

# Without a controlling terminal there is no /dev/tty to open.
start_with setsid -w
keys '?'
expect ' Help '
quit

start_with LC_ALL=xx_XX.UTF-8
expect '─'
start_with -uLC_ALL LANG=C.UTF-8 LC_TIME=xx_XX
expect '─'
start_with LINES=10 COLUMNS=30
expect_line 24 '\? help'
for terminal in xterm screen linux; do
	start_with TERM=$terminal
	expect_match bytes '[[;]3[1-6][;m]'
	expect_no_match bytes '38;5;'
done
start_with TERM=vt100
expect_no_match bytes '[[;]3[0-8][;m]'
for terminal in xterm tmux-256color unheard-of; do
	start_with TERM=$terminal
	resize 400x24
	keys ':set mouse<Enter><1b>[<lt>0;300;5M<1b>[<lt>0;300;5m'
	expect '^━ Workers'
	quit
done
start 1x1 "$SAMPLE"
resize 80x24
expect 'Points of interest'
start_with NO_COLOR=1
expect_no_match bytes '[[;](3[0-8]|9[0-7])[;m]'
start_with LC_ALL=C
keys '<Enter>'
expect_equal "$(tr -d ' -~\n' <screen)" ''
reject '\?\?'
quit
