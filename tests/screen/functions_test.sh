#!/bin/sh
# The list of functions, and the callers and callees of one.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

cat >synthetic.folded <<'END'
main;serve;parse;parse;copy 100
main;serve;parse 20
main;load;parse;check;deep 50
main;load;zip 30
END

# Recursion counts once, and the tree's function is kept.
start 80x24 synthetic.folded
keys '/zip<Enter>2gt'
expect '^> +30 +15.0% +30 +15.0% +zip'
expect '^ +20 +10.0% +170 +85.0% +parse'
reject 'Source'
keys gd
expect 'no line numbers'
keys s
expect '^> +– +200 +100.0% +main'
keys ':sort name<Enter>'
expect '^>.* check'
keys '/^p|^z<Enter>'
expect '^>.* parse'
expect_line '$' '1 of 2'
keys N
expect '^>.* zip'
expect_line '$' '2 of 2'

# Callers lie above and callees below, the heaviest nearest. There is no time, so no strip.
keys 'n<Enter>'
reject '^ ran'
expect_line 4 '^ +50 +25.0% +▸ load'
expect_line 5 '^ +120 +60.0% +▸ serve'
expect_line 6 '^> +170 +85.0% +20 +• parse'
expect_line 7 '^ +100 +50.0% +– +▸ parse'
keys kl
expect '^> +120 .* main'
keys hh
reject main

# A search opens the way to its hit, and Esc closes it.
keys /deep
expect '^> +50 +25.0% +50 +deep'
keys '<Esc>'
reject deep

keys '<Enter>'
expect '^> +120 .*• serve'
keys u
expect '^> +170 .*• parse'
keys ':filter zip<Enter>'
expect 'no samples of parse'
keys 'uGtm'
reject '▸ check'
expect '^ +50 .* deep'
keys 1gt
expect '^>.* parse'
quit

# The strip lies under the timeline's cells, and follows its window.
start 80x24 "$SAMPLE"
keys '2gt/format_newsletter<Enter><Enter>'
expect '^ ran +(·){20,}(▁|▂|▃|▄|▅|▆|▇|█)+(·){20,}$'
expect 'faults::send_newsletter_burst'
keys ':range 0s..1s<Enter>'
expect 'no samples of faults::format_newsletter|no cpu samples'
quit
