#!/bin/sh
# Threads' waits, in the sample (samples/README) and in synthetic `perf script` text.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
bank="$SOURCE/samples/threads-faults.txt.gz"

run workers --json "$bank"
expect_json 'map(select(.name == "teller-0 2371") | [.preempted_ns, .preemptions, .blocked_ns, .waits])' \
	'[[182853554,36,297784307,10]]'
expect_json 'map(select(.name == "client 2404") | [.blocked_ns, .waits])' '[[560479498,43]]'

run poi "$bank"
expect_match out 'lock-wait .*post_deposit .* by 3 threads'
expect_match out 'long-wait .*client .*query_balance'
expect_match out '1[23][0-9] ms +sleep .*retry_backoff +3 sleeps'
expect_no_match out 'heartbeat|mailer|pthread_join'
expect_empty err

run top --json --metric off-cpu --limit 0 "$bank"
expect_json 'map(select(.name == "retry_backoff") | .total | . > 120e6 and . < 140e6)' '[true]'
run tree --metric off-cpu --limit 0 "$bank"
expect_match out post_deposit
expect_no_match out 'heartbeat|mailer'

# Each line in is "MILLISECONDS THREAD in", "... block FUNCTION", "... preempt FUNCTION" or
# "... wake THREAD".
as_script() {
	sort -s -n -k 1,1 | awk '
		{ head = sprintf("t%d %d [000] %.6f:", $2, $2, 10 + $1 / 1000) }
		$3 == "in" { print head, "PERF_RECORD_SWITCH IN" }
		$3 == "wake" {
			print head, "sched:sched_waking: comm=a pid=9 pid=" $4, "prio=120 target_cpu=000"
			print "\t10 release (/bin/app)\n"
		}
		$3 == "block" || $3 == "preempt" {
			print head, "sched:sched_switch: prev_comm=a b prev_pid=" $2, "prev_prio=120",
				"prev_state=" ($3 == "block" ? "S" : "R+"), "==> next_comm=c next_pid=0 next_prio=120"
			print "\t20", $4, "(/bin/app)\n"
			print head, "PERF_RECORD_SWITCH OUT", $3 == "block" ? "" : "preempt"
		}'
}

# waits THREAD FUNCTION MILLISECONDS...: the thread runs for 1 ms before each.
waits() {
	thread=$1 place=$2 now=0
	shift 2
	echo "0 $thread in"
	for length; do
		echo "$((now + 1)) $thread block $place"
		now=$((now + 1 + length))
		echo "$now $thread in"
	done
}

# The same 100 ms is a stall in one thread, habit in another, and a lack of work in a third.
{
	waits 1 fetch 2 2 2 2 2 100 2 2 2 2
	waits 2 fetch 100 100 100 100 100 100 100 100 100 100
	waits 3 epoll_wait 2 2 2 2 2 100 2 2 2 2
} | as_script >habits.txt
run poi --json habits.txt
expect_json 'map([.kind, .value, .time_ns])' '[["long-wait",98000000,16000000]]'

# A range cuts the waits that cross its edges.
run top --json --metric off-cpu --range 20ms..50ms habits.txt
expect_json 'map([.name, .self])' '[["fetch",60000000],["epoll_wait",30000000]]'

# Threads that wake each other from one place are at a lock, unless its name says otherwise.
take_turns() {
	for start in 0 40 80 120; do
		echo "$start 1 in"
		echo "$((start + 1)) 2 block $1"
		echo "$((start + 20)) 1 wake 2"
		echo "$((start + 20)) 2 in"
		echo "$((start + 21)) 1 block $1"
		echo "$((start + 40)) 2 wake 1"
	done
	echo "160 1 in"
}
take_turns futex_wait | as_script >turns.txt
run poi --json turns.txt
expect_json 'map([.kind, .value, .count])' '[["lock-wait",152000000,8]]'
take_turns pipe_read | as_script >turns.txt
run poi --json turns.txt
expect_json length 0

as_script >starved.txt <<END
0 1 in
0 2 in
1 1 block fetch
5 2 wake 1
45 1 in
50 1 preempt crunch
80 1 in
90 2 block fetch
END
run poi --json starved.txt
expect_json 'map([.kind, .value, .time_ns])' \
	'[["wake-delay",40000000,5000000],["preempted",30000000,50000000]]'
expect_json 'all(.description | test("while t2 2 ran"))' true

printf 'app 1 1.0: 1 cpu-clock:\n\t10 main (/bin/app)\n\napp 1 2.0: 1 cpu-clock:\n\t10 main (/bin/app)\n' >plain.txt
for command in workers poi; do
	run "$command" plain.txt
	expect_match err 'scheduling was not recorded.*--switch-events'
done
