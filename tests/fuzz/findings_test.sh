#!/bin/sh
# Each input here is synthetic, and once crashed or hung its target, or upset a sanitizer.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

for finding in "$SOURCE"/tests/fuzz/findings/*/*; do
	last=$finding
	"$BUILD/tests/fuzz/$(basename "${finding%/*}")" "$finding" >out 2>err
	status=$?
	expect_status 0
done

# A site's polls last over 2^63 ns in all, and the sum must not wrap.
run tasks --json "$SOURCE/tests/fuzz/findings/readers/dial9-busy-sum"
expect_match out '"busy_ns":9223372036854775807,'
