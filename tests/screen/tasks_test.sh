#!/bin/sh
# From the Tasks view to one task's lane and stacks, on the sample's faults (samples/README).
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

start 100x40 "$SOURCE/samples/tokio-faults.bin.gz"
keys ':view tasks<Enter>:sort unfinished<Enter>'
expect '1,200 +1,200 .*faults.rs:99'
keys '/faults.rs:23<Enter><Enter>'
expect '120 ms .*task [0-9]+ .*faults.rs:23'
keys '<Enter><Tab>:at 0.56s<Enter>'
expect 'blocked for 120 ms on w1 in .*write_invoice_blocking'
quit
