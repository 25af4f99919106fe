#!/bin/sh
# The flame graph, on synthetic stacks and on the sample.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

printf '%s\n' 'main;zebra;stripe 600' 'main;apple;core 396' 'main;mite;leg 3' 'main;moth 1' \
	>after.folded
export NO_COLOR=1
start 80x24 after.folded
reject Chart
show_view Flame

# Siblings are in order of name, and as wide as their totals. The cursor needs no colour.
expect '^│apple {26}│zebra'
expect '^│core {27}>stripe'
expect '600 samples \(60.0%\), self 600: stripe'
reject 'mite|moth'
keys kh
expect '^>apple'

keys '<Enter>'
expect zoomed
reject zebra
keys -
expect '│zebra'

# A search zooms to what is too narrow to see, and counts a sample with two hits once.
keys '/mite|leg<Enter>'
expect '^>mite'
expect '^\*leg'
expect 'hits: 3 \(0.3%\)'
keys n
expect '^>leg'

keys '<Esc>=/core<Enter><Esc>zi'
expect_line 21 '^│all'
keys j
expect '^>apple'
keys zii
expect_line 4 '^│core.*stripe'
expect '^>apple'

# The chosen function goes to the tree, and transforms act on it.
keys i1gt
expect '^>.* apple'
show_view Flame
keys tf
expect '^│core'
reject 'zebra|main'
quit

# Tokio's frames are folded, so the application's are on the first screen.
unset NO_COLOR
start 120x40 "$SAMPLE"
keys '<Tab><C-w>o'
show_view Flame
expect '\[[0-9]+ frames\]'
expect 'faults::'
keys '<C-l>'
expect_bytes 8192
keys zf
reject '\[[0-9]+ frames\]'
quit
