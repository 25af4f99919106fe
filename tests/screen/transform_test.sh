#!/bin/sh
# Inversion and transforms in the tree, on synthetic stacks.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

cat >stacks <<END
main;serve;parse;scan 50
main;serve;render 30
main;sweep;parse 11
END

# With no time axis, the views have the whole screen.
start 80x24 stacks
expect_line 2 'Tree'
keys ':map X transform drop<Enter>'
expect ' 91 .* main'

# The cursor keeps its function, below the heaviest leaf and back.
keys '/serve<Enter>i'
expect_line 2 'inverted'
expect '^> +50 .* serve'
expect '^ +30 +30 .* render'
keys '/sweep<Enter>'
expect '^> +11 .* sweep'
keys tM
expect 'needs a path from the root'
keys i
reject inverted
expect '^> +11 .* sweep'

# A merged function leaves the cursor on its caller.
keys '/render<Enter>tm'
expect '^> +80 +30 .* serve'
keys u

keys '/parse<Enter>t'
expect 'focus.*merge'
keys f
expect_line 1 'focus parse'
expect '^> +61 +11 .* parse'
reject ' main'
keys ':transform merge sca<Tab><Enter>'
expect_line 1 'focus parse › merge scan'
expect '^> +61 +61 .* parse'
keys X
expect 'no .* sample passes the transforms'
keys '<Backspace><Backspace>'
expect_line 1 'focus parse *$'
keys u
expect_line 1 'merge scan'
keys '<Backspace><Backspace>tC'
expect 'no library is known'
keys tj
expect 'the transforms leave no frames'
keys ta
expect '^. +91 .* main'
quit

start 80x24 --invert --transform drop:scan stacks
expect_line 1 'drop scan'
expect '^> +30 +30 .* render'
quit
