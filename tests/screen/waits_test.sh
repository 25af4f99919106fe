#!/bin/sh
# The lanes and points of threads with context switches, on the sample's faults (samples/README).
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

start 100x40 "$SOURCE/samples/threads-faults.txt.gz"
expect 'running .* no CPU .* blocked .* idle'
expect '^ client .*!'
expect 'lock wait .*post_deposit'
keys '/long wait<Enter>K'
expect 'Wake +by database'
keys q
quit
