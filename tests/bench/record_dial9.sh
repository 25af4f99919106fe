#!/bin/sh
# record_dial9.sh FILE EVENTS: records the shop of samples/tokio for about that many events.
set -eu

rate=20000
events_in_request=17
traces=$(mktemp -d)
trap 'rm -rf "$traces"' EXIT

shop --dir "$traces" --rate $rate --seconds $(($2 / rate / events_in_request + 1)) >&2
gzip -dc "$traces"/*/trace.0.bin.gz >"$1"
