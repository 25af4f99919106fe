#!/bin/sh
# A function's source, with the sample's own program as the text.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

program=$SOURCE/samples/tokio
line=$(grep -n 'from_micros(300)' "$program/src/faults.rs" | cut -d : -f 1)

start 80x24 --map-source "/srv/shop=$program" "$SAMPLE"
keys '2gt/format_newsletter<Enter>gd'
expect "^> +[0-9]+ +– +$line +compute_for"
expect 'fn format_newsletter'
keys 'gg]h'
expect "^>.* $line +compute_for"
keys '/fn write_invoice<Enter>'
expect '^>.*fn write_invoice'

# Text that a terminal would obey is shown, and a line of any length is cut.
mkdir -p odd/src
awk -v hot="$line" 'BEGIN {
	for (i = 1; i < hot; i++) print ""
	printf "\tone\ttwo\033[2J\r\n"
	for (i = 0; i < 100000; i++) printf "%d,", i
}' >odd/src/faults.rs
keys ':map-source /srv/shop=odd<Enter>'
expect "^>.* $line     one two\\?\\[2J\$"
expect ' 0,1,2,.*…$'
keys l
expect ' 8,9,10,'
keys ':map-source nonsense<Enter>'
expect 'is not FROM=TO'

# The standard library's source is not here, but its lines are still listed.
keys gd
expect '^>.*faults::format_newsletter'
keys '/hint::black_box<Enter>gd'
expect 'Tried /rustc/.*hint.rs|Tried .*…$'
expect ':map-source FROM=TO'
expect '^> +[0-9]+ +[0-9]+ +hint.rs:[0-9]+'
keys K
expect 'No such'
quit
