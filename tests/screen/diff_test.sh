#!/bin/sh
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# Two synthetic profiles. A diff opens on what changed most, with both sides.
printf 'main;parse 100\nmain;steady 900\nmain;gone 20\n' >before
printf 'main;parse 400\nmain;steady 900\n' >after
start 80x24 --base before after
expect_line 1 'vs before'
expect '\[Functions\]'
expect '^> +\+300 +100 +400 +\+300 +parse'
expect '-20 +20 +– +-20 +gone'
expect '1,020 → 1,300, raw'
expect ' \+280 samples net '
keys K
expect 'Self +\+300 samples against the baseline'
keys q
show_view Calls
expect 'total +before +after +self'
expect '^> +\+300 +100 +400 +\+300 .*parse'
expect ' \+280 samples net '
show_view Flame
expect '\+300 parse'
expect ' \+280 samples net '
show_view Tree
expect '\+280 .* main'
expect ' \+280 samples net '
keys ':scale equal<Enter>'
expect 'at equal totals'
keys ':base none<Enter>'
expect '1,300 .* main'
reject 'vs before'
keys 'u'
expect_line 1 'vs before'
keys ':base 1s..2s<Enter>'
expect 'has no times'
quit

# A quiet range against the one that holds the planted 90 ms poll, which has 9 samples.
start 120x40 --range 0s..0.4s "$SAMPLE"
keys 'gb:range 0.95s..1.15s<Enter>'
expect_line 1 'vs 0.00 s – 0.40 s'
expect '\[Functions\]'
expect ' in 400 ms → 9 in 200 ms, per second'
expect 'samples/s net'
keys '<C-w>j<C-w>j'
show_view Calls
expect '^ after '
show_view Chart
expect 'after only'
show_view Source
expect 'total +before +after +self'
quit
