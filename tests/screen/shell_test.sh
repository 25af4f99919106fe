#!/bin/sh
# The selection and its history, the command line, searching and the layout.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

start 100x30 "$SAMPLE"
expect_line 1 'tokio-faults.bin.gz · 20..-..-.. ..:..:.. UTC'
expect '^━ Points'
keys j
expect_bytes 300

# Each command is a step, shown as a breadcrumb.
keys ':range 1s..2s<Enter>:worker 0,2<Enter>:filter !malloc<Enter>'
expect_line 1 '1\.0* s – 2\.0* s › w0,w2 › &!malloc$'
keys u
expect_line 1 'w0,w2$'
keys 'ma2u'
expect_line 1 'workers$'
keys u
expect 'Nothing to undo'
keys '<C-r>'
expect_line 1 '2\.0* s$'
keys "'a"
expect_line 1 'w0,w2$'
keys '<C-r>'
expect 'Nothing to redo'
keys "'b"
expect 'mark b is not set'

# Backspace drops the workers, then the range.
keys '<Backspace>'
expect_line 1 '2\.0* s$'
keys '<Backspace><Backspace>'
expect_line 1 'workers$'
expect 'The whole trace is selected'

# Going to a point is one step too.
keys 'gg<Enter>'
expect_line 1 ' s – .* › w[0-9]'
keys u
expect_line 1 'workers$'

# A mistake is a message, and changes nothing.
for mistake in "frob:'frob' names no one command" 'at:usage: :at TIME' 'undo 3:usage: :undo' \
	'at 1h:outside the trace' 'range 1h..2h:outside the trace' "worker 99:called '99'" \
	"task x:not a task's number" "metric x:no metric is called 'x'" 'filter (:parenthesis' \
	"set x=1:no setting is called 'x'" 'set mouse=2:mouse is on or off'; do
	keys ":${mistake%%:*}<Enter>"
	expect_line '$' "${mistake#*:}"
	expect_line 1 'workers$'
done

# Completion, editing and history.
keys ':ran<Tab>'
expect_line '$' '^:range$'
keys '<C-u>set ti<Tab><Tab>'
expect '^ relative +utc +local$'
keys '<Tab><Tab>'
expect_line '$' '^:set time=utc$'
keys '<Enter>:range 1s..2s<Enter>'
expect_line 1 '..:..:..\.[0-9]+ – ..:..:..\.[0-9]+$'
keys 'u:se<Up>'
expect_line '$' '^:set time=utc$'
keys '<C-w>é<Left>x<C-a><Delete><C-e><Backspace>'
expect_line '$' '^:et time=x$'
keys '<Esc>:set time=relative<Enter>'

keys ':map <lt>F1> worker 1<Enter><F1>'
expect_line 1 'w1$'
keys 'u:map u<Enter>u'
expect 'That key does nothing'

# A prefix shows what may follow, and Esc takes it back.
keys '3<C-w>'
expect 'o maximise'
expect_line '$' '^ 3C-w$'
keys '<Esc>'
reject 'maximise'

keys '<C-w>o'
reject ' Workers |\[Tree\]'
keys '<Tab>'
expect '^━\[Tree\]'
reject 'Points'
keys '<C-w>o<C-w>k<C-w>k'
expect '^━ Workers'
title_line() {
	grep -n -m 1 " $1 " screen | cut -d : -f 1
}
before=$(title_line Points)
[ "$before" -le 12 ] || fail 'the timeline takes more than a third'
keys '2<C-w>+'
expect_equal "$(title_line Points)" $((before + 2))
keys '<C-w>=<C-w>j'
expect_equal "$(title_line Points)" "$before"

# A search goes to the pane that has a hit, and Esc goes back.
cp screen unsearched
keys '/Runtime::block_on|worker::run$'
expect '^━\[Tree\]'
expect_line '$' ' [0-9]+ of [0-9]+$'
keys '<Esc>'
cmp -s screen unsearched || fail 'the screen is not as it was'
keys '/no such thing<Enter>'
expect_line '$' 'no hits'
keys '/a(<Enter>'
expect_line '$' 'parenthesis'
quit

# Keys typed ahead do what they do when typed one by one.
start 100x30 "$SAMPLE"
for step in ':set long-poll=5ms<Enter>' j j '<Enter>' '<Tab>' G k; do
	keys "$step"
done
mv screen slowly
start 100x30 "$SAMPLE"
keys ':set long-poll=5ms<Enter>jj<Enter><Tab>Gk'
cmp -s screen slowly || fail "typed slowly, it was: $(cat slowly)"
quit

# The options are the first selection.
start 100x30 --range 1s..2s --worker 1 "$SAMPLE"
expect_line 1 '2\.0* s › w1$'
quit
