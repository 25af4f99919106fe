# Options, wrong usage and exit statuses.
. "$SOURCE/tests/unit/lib.sh"

run --version
expect_status 0
expect_match out '^trawl [0-9]+\.[0-9]+'

# The help fits a terminal, and the manual has every command, option and setting in it.
run --help
expect_status 0
expect_empty err
expect_no_match out '.{81}'
manual=$SOURCE/man/trawl.1
names_under() {
	sed -n "/^$1/,/^\$/s/^  -*\([a-z-]*\).*/\1/p" out
}
for name in $(names_under Commands); do expect_match "$manual" "^\.Ss $name( |\$)"; done
for name in $(names_under Selecting) $(names_under For) $(names_under Other); do
	expect_match "$manual" "^\.It (.* )?Fl -$name( |\$)"
done
for name in $(names_under Settings); do expect_match "$manual" "^\.It Cm $name( |\$)"; done
expect_equal "$(names_under Commands | head -n 1) $(names_under Settings | tail -n 1)" 'report time'

# Wrong usage is found before loading: were it not, the missing file would give status 1.
refused() {
	message=$1
	shift
	run "$@"
	expect_status 2
	expect_empty out
	expect_match err "^trawl: .*$message"
	expect_equal "$(wc -l <err)" 1
}
refused 'name a trace'
refused 'name a trace' info
refused "unknown option '--nonsense'" info absent --nonsense
refused "unknown option '-x'" -x absent
refused "unknown option '--\?\[2J'" "$(printf -- '--\033[2J')" absent
refused '--limit needs a value' info absent --limit
refused '--json takes no value' info --json=yes absent
refused '--limit' top --limit -1 absent
refused '--limit' top --limit 5x absent
refused '--range' info --range soon absent
refused '--task' info --task 0 absent
refused '--max-memory' info --max-memory lots absent
refused '--max-memory' info --max-memory 0 absent
refused 'bad pattern' top --filter '!(' absent
refused 'no setting' poi --set colour=red absent
refused 'long-poll' poi --kind dull absent
refused 'does not take --kind' top --kind long-poll absent
refused 'does not take --invert' poi --invert absent
refused 'does not take --limit' --limit 3 absent

# An option that names what the trace lacks is a failure, not an empty answer.
lacking() {
	run top "$1" "$2" "$SAMPLE"
	expect_status 1
	expect_empty out
	expect_match err "$3"
}
lacking --metric nonsense 'has cpu, off-cpu'
lacking --worker 0,w9 "'w9'"
lacking --task 999999 999999
lacking --site nowhere.rs nowhere.rs
lacking --site faults.rs 'could be src/faults.rs:[0-9:]+ or src/faults.rs'
lacking --range 10s..11s 'outside the trace'

# Options go anywhere, and a file may have any name.
cp "$SAMPLE" top
cp "$SAMPLE" ./--odd
for words in '--json info top' 'info top --json' '--json ./top' '--json -- top' 'info --json -- --odd'; do
	# shellcheck disable=SC2086
	run $words
	expect_json .format '"dial9"'
done

run "$SAMPLE"
expect_status 0
expect_match out '^INCIDENTS$'

run workers --limit 1 "$SAMPLE"
expect_match out '1 of 4 rows'
run workers --limit 1 --json "$SAMPLE"
expect_json length 1
expect_match err '--limit 0'

for words in --help "info top" "tree --limit 0 --json top"; do
	last="trawl $words >/dev/full"
	# shellcheck disable=SC2086
	"$TRAWL" $words >/dev/full 2>err
	expect_equal $? 1
	expect_match err 'cannot write.*No space'
done

# The output is larger than a pipe holds, and the signal starts out ignored.
last='trawl poi | head'
(trap '' PIPE && "$TRAWL" poi --kind wake-delay --set wake-delay=any --json "$SAMPLE" 2>err) |
	head -n 1 >out
expect_empty err
expect_match out '^\[$'
