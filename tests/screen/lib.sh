# shellcheck shell=sh
# What the screen tests share. A test drives the real program on an emulated terminal, and each
# step returns once the screen has settled:
#
#	. "$SOURCE/tests/screen/lib.sh"
#	start 80x24 "$SAMPLE"
#	keys '<Tab>/sleep<Enter>'
#	expect '^>.*sleep'
#	quit
#
# The screen's text is in the file "screen", and all that was sent to it in "bytes".

# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
export TERM=xterm-256color
unset NO_COLOR TMUX LINES COLUMNS

fail() {
	printf 'FAILED: after %s: %s\n' "${last-}" "$*"
	cat screen
	failures=$((failures + 1))
}

# order ORDER [ARGUMENT]: see drive.c. Sets answer; when that is "settled", first and second are
# the microseconds and bytes that the order took.
order() {
	last="$*"
	printf '%s\n' "$*" >&7
	read -r answer first second <&8
}

expect_answer() {
	case "$answer $first $second" in
	"$1"*) ;;
	*) fail "got '$answer $first $second', wanted '$1'" ;;
	esac
}

# launch COLSxROWS COMMAND [ARGUMENT...]: starts any command, and does not wait for it.
launch() {
	exec 7>&- 8<&-
	[ -z "${driver-}" ] || wait "$driver"
	size=$1
	shift
	rm -f orders answers
	mkfifo orders answers
	"$BUILD/tests/screen/drive" "$size" screen bytes "$@" <orders >answers &
	driver=$!
	exec 7>orders 8<answers
	read -r answer <&8
}

# start COLSxROWS ARGUMENT...: starts trawl, and waits for its first full screen.
start() {
	size=$1
	shift
	launch "$size" "$TRAWL" "$@"
	order wait
	expect_answer settled
}

# keys KEYS: in vi's notation, such as '3j<C-w>o:range 1s..2s<Enter>'.
keys() {
	order keys "$1"
	expect_answer settled
}

resize() {
	order resize "$1"
	expect_answer settled
}

# expect REGEX, reject REGEX: some line of the screen matches, or none does, as grep -E takes it.
expect() {
	expect_match screen "$1"
}

reject() {
	expect_no_match screen "$1"
}

# expect_line NUMBER REGEX: counts from 1; '$' is the last.
expect_line() {
	sed -n "$1p" screen | grep -aEq -- "$2" || fail "line $1 does not match '$2'"
}

# expect_bytes LIMIT: the last keys made the program send no more than this.
expect_bytes() {
	[ "$second" -le "$1" ] || fail "$second bytes were sent, more than $1"
}

# expect_copied REGEX: of the text last sent to the clipboard.
expect_copied() {
	grep -aoE ']52;c;[A-Za-z0-9+/=]*' bytes | tail -n 1 | cut -c 7- | base64 -d >copied
	expect_match copied "$1"
}

# quit [STATUS]: quits, and checks the exit status and that the terminal is as it was found.
# shellcheck disable=SC2120
quit() {
	order send ':quit<Enter>'
	order end
	expect_answer "exit ${1-0} restored"
}

# show_view NAME: puts that tab of the bottom pane on show.
show_view() {
	grep -aq "\[$1\]" screen || keys ":view $1<Enter>"
	expect "\[$1\]"
}
