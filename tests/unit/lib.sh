# shellcheck shell=sh
# What the command-line tests share. `make check` sets TRAWL (the program), SOURCE and BUILD (the
# two trees). A test runs in an empty folder of its own, and fails if any expectation did:
#
#	. "$SOURCE/tests/unit/lib.sh"
#	run info --json "$SAMPLE"
#	expect_status 0
#	expect_json .format '"dial9"'

set -u
export LC_ALL=C.UTF-8 TZ=UTC
export SAMPLE="$SOURCE/samples/tokio-faults.bin.gz"
failures=0
scratch=$(mktemp -d) && cd "$scratch" || exit 99
export XDG_CONFIG_HOME="$scratch/config"
trap 'ended=$?; rm -rf "$scratch"; [ "$failures" = 0 ] || ended=1; exit $ended' EXIT

# run ARGUMENT...: runs trawl, keeping its status, and its output in the files out and err.
run() {
	last="trawl $*"
	"$TRAWL" "$@" >out 2>err
	status=$?
	[ -z "${TRAWL_SEEDS-}" ] || keep_seeds "$@"
}

# See tests/fuzz/seeds.sh.
keep_seeds() {
	for seed; do
		[ ! -f "$seed" ] || cp -- "$seed" "$TRAWL_SEEDS/$(cksum <"$seed" | tr ' ' -)"
	done
}

fail() {
	printf 'FAILED: %s: %s\n' "${last-}" "$*"
	head -n 20 out err
	failures=$((failures + 1))
}

# expect_equal GOT WANTED
expect_equal() {
	[ "$1" = "$2" ] || fail "got '$1', wanted '$2'"
}

expect_status() {
	expect_equal "status $status" "status $1"
}

# expect_match FILE REGEX, expect_no_match FILE REGEX: as grep -E takes it.
expect_match() {
	grep -aEq -- "$2" "$1" || fail "nothing in $1 matches '$2'"
}

expect_no_match() {
	! grep -aEq -- "$2" "$1" || fail "something in $1 matches '$2'"
}

expect_empty() {
	[ ! -s "$1" ] || fail "$1 is not empty"
}

# expect_json FILTER WANTED: what jq makes of the output, on one line.
expect_json() {
	expect_equal "$(jq -c "$1" out)" "$2"
}
