#!/bin/sh
# Each fault that samples/README lists as planted gets its true cause.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
threads=$SOURCE/samples/threads-faults.txt.gz
node=$SOURCE/samples/node-faults.log.gz

# explain CLASS ARGUMENT...: leaves the claims, as "KIND: TEXT", in the file "claims".
explain() {
	class=$1
	shift
	run explain --json "$@"
	expect_status 0
	expect_json .cause.class "\"$class\""
	jq -r '.claims[] | "\(.kind): \(.text)"' out >claims
}

explain sleep "$SAMPLE" --at 0.55s
expect_json '[.value, .cause.own.function, .cause.site]' \
	'[120159546,"shop::faults::write_invoice_blocking","src/faults.rs:23:9"]'
expect_match claims '^why: .*asleep in clock_nanosleep, called by faults::write_invoice_blocking'

# A claim's options select its evidence.
evidence=$(jq -r '.claims[1].evidence' out)
eval "run export --to folded \"\$SAMPLE\" $evidence"
expect_equal "$(wc -l <out)" 1
expect_match out 'write_invoice_blocking;.*nanosleep'

explain on-cpu "$SAMPLE" --at 1.05s
expect_match claims '^why: .*on CPU .*rank_products_cpu_heavy'

# The holder of a lock is not in the trace, so it is not claimed.
explain lock "$SAMPLE" --at 1.6s
expect_match claims '^why: .*on a lock .*read_prices_contended'
expect_match claims '^meanwhile: price-reload .*reload_prices_holding_lock'
expect_match claims '^unknown: Who held the lock'
expect_match claims '^record: '

explain queued "$SAMPLE" --kind spawn-delay
expect_json .cause.site '"src/faults.rs:86:9"'
expect_match claims "^why: Tasks spawned at faults.rs:86 took (9.|100)% of the 4 workers' time"
expect_match claims '^why: .*format_newsletter'
expect_match claims '^meanwhile: As it was spawned.*faults.rs:33'

# The burst is to blame for the waits of other tasks too.
explain queued "$SAMPLE" --kind wake-delay
expect_json .cause.site '"src/faults.rs:86:9"'
expect_match claims '^wake: It was woken by'

# Its polls stretch only by preemption, which is not blocking.
run explain --json "$SAMPLE" --kind long-poll --site faults.rs:86
expect_json '[.value, .cause.class]' '[8057127,"descheduled"]'

explain lock "$threads" --kind lock-wait
expect_json .cause.own.function '"post_deposit"'
expect_match claims '^wake: teller-. .* woken by teller-. .* in post_deposit'

explain blocked "$threads" --kind long-wait
expect_json .cause.own.function '"query_balance"'
expect_match claims '^wake: Until then database .* ran for 15. ms .*rebuild_index'

explain sleep "$threads" --kind sleep
expect_json .cause.own.function '"retry_backoff"'

explain on-cpu "$node"
expect_json .cause.own.function '"exportCatalogue"'

explain gc "$node" --kind gc-pause
expect_match claims "^meanwhile: .*'gc' in expireSessions \(faults.js:65\)"

explain deopt "$node" --kind deopt-loop
expect_equal "$(sed -n 's/^why: .*applyCampaign (faults.js:\([0-9]*\)).*/\1/p' claims | xargs)" \
	'22 23 24 25 26'

explain megamorphic "$node" --kind megamorphic
expect_json '.cause.own | [.function, .line]' '["shippingWeight",14]'

explain deprecated-map "$node" --kind deprecated-map --range 2.4s..2.5s
expect_json '.cause.own | [.function, .line]' '["reprice",42]'

# The third longest poll, as text.
run explain "$SAMPLE" --kind long-poll --nth 3
expect_match out '^what +Task .* held w1 for 90.0 ms'
expect_match out '^ +--range .* --worker w1'

# With no kind, the numbers are the report's, though many delays are longer than these polls.
for pair in 2:30 3:23 4:26; do
	run explain "$SAMPLE" --nth "${pair%:*}"
	expect_match out "^what +Task .*faults.rs:${pair#*:}"
done
run explain "$SAMPLE" --nth 100000
expect_match err 'past the last incident'

run explain "$SAMPLE" --kind long-poll --nth 100000
expect_match err 'past the last point'
run explain "$SOURCE/samples/go-cpu.pb.gz"
expect_match err 'no point of interest'
expect_empty out
run explain "$SAMPLE" --nth 0
expect_status 2
run poi "$SAMPLE" --at 1s
expect_status 2
