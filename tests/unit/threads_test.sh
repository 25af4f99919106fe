# Every answer is the same on any number of threads. The generated files are large enough to be
# divided, and differently by two threads and by three.
. "$SOURCE/tests/unit/lib.sh"

# same_on_any_threads FILE COMMAND...: each command may carry options.
same_on_any_threads() {
	file=$1
	shift
	for command; do
		for TRAWL_THREADS in 1 2 3; do
			export TRAWL_THREADS
			# shellcheck disable=SC2086
			run $command "$file"
			expect_status 0
			[ "$TRAWL_THREADS" != 1 ] || cp out alone
			cmp -s out alone || fail "$TRAWL_THREADS threads differ from one: $(diff alone out | head)"
		done
	done
}

for sample in "$SOURCE"/samples/*.gz; do
	same_on_any_threads "$sample" 'report --json' 'export --to folded'
done

"$BUILD/tests/bench/make_dial9" dial9.bin 600000 >planted
same_on_any_threads dial9.bin 'report --json' 'info --json' 'tasks --json' 'spans --json' \
	'poi --json --limit 500' 'tree --json --metric off-cpu'

"$BUILD/tests/bench/make_stacks" perf-script perf.txt 8000 >planted
"$BUILD/tests/bench/make_stacks" folded stacks.folded 20000 >planted
"$BUILD/tests/bench/make_firefox" firefox.json 20000 >planted
"$BUILD/tests/bench/make_profile" cpuprofile node.cpuprofile 5000 >planted
"$BUILD/tests/bench/make_profile" chrome chrome.json 10000 >planted
for generated in perf.txt stacks.folded firefox.json node.cpuprofile chrome.json; do
	same_on_any_threads "$generated" 'top --json' 'export --to folded'
done
