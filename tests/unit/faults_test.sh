#!/bin/sh
# trawl finds the faults planted in the sample. The figures are the reference values and the
# planted sizes in samples/README.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

run workers --json "$SAMPLE"
expect_status 0
expect_json 'map([.id, .polls, .poll_ns, .parks, .park_ns])' \
	'[[0,1762,329038295,434,3664957375],[1,1762,387206693,427,3607008095],[2,1595,172589735,416,3411550215],[3,1258,169311884,329,3825801676]]'

# A range inside the blocking poll holds that poll alone, cut to it.
run workers --json --worker 1 --range 0.55s..0.6s "$SAMPLE"
expect_json 'map([.polls, .poll_ns, .busy, .longest_poll_ns, .parks])' '[[1,50000000,1,120159546,0]]'

run poi --json --kind long-poll --limit 3 "$SAMPLE"
expect_json 'map([.value, .time_ns, .worker, .site])' \
	'[[150083979,1505059023,0,"src/faults.rs:30:9"],[120159546,504698998,1,"src/faults.rs:23:9"],[90026734,1004636719,1,"src/faults.rs:26:9"]]'

# The mutex, the blocking call and the computation are each told once, with their cause.
run poi --limit 0 "$SAMPLE"
expect_match out '150 ms +long-poll .*read_prices_contended  blocked in Mutex::lock'
expect_match out '120 ms +long-poll .*write_invoice_blocking  blocked in .*sleep'
expect_no_match out '(150|120) ms +off-cpu-active'
run poi --filter rank_products_cpu_heavy "$SAMPLE"
expect_match out '90.0 ms +long-poll .*  on CPU'

# Meanwhile another thread computes with the lock held.
run top --range 1.51s..1.65s "$SAMPLE" --limit 0
expect_match out reload_prices_holding_lock

# The burst: most of its 1000 tasks wait for their first poll, and all are done by 2.16 s.
run poi --json --kind spawn-delay --filter faults.rs:86 "$SAMPLE"
expect_json '[length > 900 and length <= 1000, all(.time_ns > 2e9 and .end_ns < 2.17e9)]' '[true,true]'
expect_json '.[0].description | test("behind")' true

# The leak: 37.5 MiB that is never freed, estimated from samples.
run top --json --metric live "$SAMPLE"
expect_json 'map(select(.name | test("open_session_leaking")).total) | max / 1048576 | . > 30 and . < 45' true

run poi --json --kind long-poll "$SOURCE/samples/tokio-healthy.bin.gz"
expect_json length 0

run poi --json --kind long-poll --set long-poll=100ms --range 1s.. "$SAMPLE"
expect_json 'map(.value)' '[150083979]'

run poi --kind slow "$SAMPLE"
expect_status 2
expect_match err "no kind of point is called 'slow'.*wake-delay"
