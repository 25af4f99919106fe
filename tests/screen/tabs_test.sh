#!/bin/sh
# The row of tabs, and :view.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# Where they do not fit, the tabs give way to the title and scroll round the current one.
start 64x24 "$SAMPLE"
keys ':view tree<Enter>'
expect '^.\[Tree\] Functions .*>.* samples'
keys ':view SO<Enter>'
expect '^.<.*\[Source\].* samples'
reject ' Tree '
keys ':view fl<Enter>'
expect '\[Flame\] Chart '
keys ':view nothing<Enter>'
expect 'views are: Tree, Functions'
expect '\[Flame\]'
keys ':view Fu<Tab><Enter>'
expect '\[Functions\]'
resize 160x50
expect '^. Tree \[Functions\] Calls  Flame  Chart  Source '
quit
