#!/bin/sh
# Inside a real tmux with its default settings, which drop what a program sends to the clipboard.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"
command -v tmux >/dev/null || exit 77

see() {
	order see "$1"
	expect_answer seen
}

launch 80x24 tmux -S socket -f /dev/null new-session "$TRAWL" "$SAMPLE" \; \
	set-option destroy-unattached on
see 'Points of interest'
order send ':set mouse<Enter>'
see 'mouse=on'
order send '<1b>[<lt>0;30;5M<1b>[<lt>0;30;5m'
see '━ Workers'
order send ':view functions<Enter>y'
see 'Copied'
order send ':quit<Enter>'
order end
expect_answer 'exit 0'
grep -aoE ']52;c?;[A-Za-z0-9+/=]*' bytes | tail -n 1 | cut -d ';' -f 3 | base64 -d >copied
expect_match copied 'black_box'
