#!/bin/sh
# :label, :group and :write, on a profile with no time axis.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"
go=$SOURCE/samples/go-cpu.pb.gz

start 80x24 "$go"
expect_line 1 '1\.40 s'
reject 'Workers|Threads|thread'
keys ':group r<Tab><Enter>'
expect_line 1 'by route'
expect '710 ms.*\[route: /login\]'
expect '120 ms.*\[no route\]'
keys ':label r<Tab>/c<Tab><Enter>'
expect_line 1 'route=/cart'
keys gg
expect '380 ms +100.*\[route: /cart\]'
reject login

mkdir saved
keys ':w sav<Tab>cart.folded<Enter>'
expect 'Wrote saved/cart.folded'
expect_equal "$(awk '/^\[route: \/cart\];/ { sum += $NF } END { print sum }' saved/cart.folded)" 380000000
keys u
expect login
keys ':write saved/c<Tab><Enter>'
expect 'saved/cart.folded exists; :write! overwrites it'
expect_no_match saved/cart.folded login
keys ':write! saved/cart.folded<Enter>'
expect_match saved/cart.folded login
keys ':write cart.png<Enter>'
expect 'end the name .cart.png. in one of .folded, .pb.gz, .svg'

keys ':group<Enter>'
reject 'route'
keys ':label user=x<Enter>'
expect "no label is called 'user'; the trace has route"

# Quitting waits for the file.
order send ':w last.svg<Enter>'
quit
expect_match last.svg '</svg>'

# A group's root stays out of the fold of the runtime's frames, and every view takes the grouping.
start 120x40 --group thread "$SAMPLE"
keys '<Tab><C-w>o'
expect ' \[thread: w1\]'
keys gtgtgtgtgtgtgt
quit

launch 80x24 "$TRAWL" export --to pprof "$go"
order end
expect_answer 'exit 1'
expect_match bytes 'pprof is binary'
