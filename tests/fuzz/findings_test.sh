#!/bin/sh
# Each input here once crashed or hung its target, or upset a sanitizer.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

for finding in "$SOURCE"/tests/fuzz/findings/*/*; do
	last=$finding
	"$BUILD/tests/fuzz/$(basename "${finding%/*}")" "$finding" >out 2>err
	status=$?
	expect_status 0
done
