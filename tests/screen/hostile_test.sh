#!/bin/sh
# Text that a terminal would obey, planted in every kind of name, must not come out of any view or
# command. The samples are altered in place, by words of the same length.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

# Each is four bytes, which no program sends of itself: Esc, OSC, C1, overrides and broken UTF-8.
escape=$(printf '\033#8\016')
title=$(printf '\033]2\007')
c1=$(printf '\302\233\302\235')
override=$(printf '\342\200\256\177')
broken=$(printf '\233\300\233\377')
nasty=$escape$title$c1$override$broken$(printf '\342\201\246<a>&"')

# expect_harmless FILE: apart from the sequences that curses and the driver's probe need.
expect_harmless() {
	LC_ALL=C sed -E 's/\x1b(\[[?0-9;]*[A-Za-z@`]|\(B|[=>M78]|\](104|7777;settled|52;c;[A-Za-z0-9+/=]*)\x07)//g' \
		"$1" | tr -d '\r\b\t' >text
	! LC_ALL=C grep -aqP '[\x00-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80[\xaa-\xae]|\xe2\x81[\xa6-\xa9]' text ||
		fail "$1 holds a control"
	iconv -f UTF-8 -t UTF-8 text >/dev/null || fail "$1 is not UTF-8"
}

# infect SAMPLE WORD...: replaces the words, which have four letters, by the five above in turn.
infect() {
	sample=$1
	script=
	shift
	for bad in "$escape" "$title" "$c1" "$override" "$broken" "$escape" "$title" "$c1"; do
		[ $# = 0 ] || { script="${script}s/$1/$bad/g;" && shift; }
	done
	gzip -dc "$SOURCE/samples/$sample" | LC_ALL=C sed "$script"
}

# on_terminal ARGUMENT...: a command, whose output may differ there.
on_terminal() {
	launch 100x30 "$TRAWL" "$@"
	order end
	last="trawl $*"
	expect_answer exit
	expect_harmless bytes
}

try_commands() {
	for command in report info top tree workers tasks poi explain spans events; do
		on_terminal "$command" "$@"
		run "$command" --json "$@"
		expect_harmless out
		expect_harmless err
		jq . out >/dev/null || fail "that is not JSON"
	done
	on_terminal export --to folded "$@"
	run export --to svg "$@"
	expect_harmless out
	expect_no_match out '<a>|&"'
}

# try_views VIEWS ARGUMENT...: each view, with its details, copy, search, completions and handoff.
try_views() {
	views=$1
	shift
	start 160x50 "$@"
	keys '<C-g>'
	keys '<Esc>'
	for command in metric worker site label group 'transform focus' write; do
		keys ":$command <Tab>"
		keys '<Tab><Tab><Enter>'
		keys '9u'
	done
	for view in $views; do
		for step in ":view $view<Enter>" y K '<Esc>*' '<Esc><Enter>' ":view $view<Enter>jK" \
			'<Esc>:kind <Tab>' '<Tab><Enter>' ':share<Enter>' '<Esc>9u'; do
			keys "$step"
		done
	done
	keys ':share! handoff<Enter>'
	order send ':quit<Enter>'
	order end
	expect_answer exit
	expect_match bytes '\?#8\?|\?]2\?'
	expect_harmless bytes
	expect_harmless handoff
	expect_copied .
	expect_harmless copied
}

try() {
	try_views "$@"
	shift
	try_commands "$@"
}

mkdir "d$nasty" "source$nasty" "source$nasty/src"
stacks='Tree Functions Calls Flame Source'

infect tokio-faults.bin.gz shop cart ques rout -rt- main rder ults >"d$nasty/t$nasty"
yes "$nasty" | head -n 300 >"source$nasty/src/fa${c1}.rs"
try "Workers Points $stacks Chart Tasks Spans Events" --map-source "/srv/$escape=source$nasty" \
	"d$nasty/t$nasty"

infect node-faults.log.gz ults Camp gram Tota uffi shop Load egis >"n$nasty"
try "Threads Points $stacks Chart Disassembly Deopts ICs Code Maps Events" "n$nasty"

infect threads-faults.txt.gz tell data post bank clie mail >"p$nasty"
try "Threads Points $stacks Chart" "p$nasty"

infect go-cpu.pb.gz main rout cart logi ampl nano >"g$nasty"
try "$stacks" --base "g$nasty" --scale raw --group "${title}e" "g$nasty"

jq -n --arg bad "$nasty" '[{ph: "M", name: ("thread_name", "process_name"), args: {name: $bad}},
	{ph: ("X", "i"), name: $bad, cat: $bad, ts: 0, dur: 900000, args: {($bad): $bad}},
	{ph: "C", name: $bad, ts: (1, 500), args: {($bad): 5}}] | map(.pid = 1 | .tid = 1)' >synthetic.json
try 'Threads Points Tree Chart Spans Events' synthetic.json
on_terminal spans --span "$escape" synthetic.json
on_terminal events --group "$escape" synthetic.json

# Notices and errors quote files, their contents and options.
head -c 300000 "d$nasty/t$nasty" >"cut$nasty"
printf '%s\n' "$nasty" >"d$nasty/junk$nasty"
try Points "cut$nasty"
on_terminal info "d$nasty"
on_terminal "cut$nasty" "d$nasty"
on_terminal "missing$nasty"
on_terminal "d$nasty/junk$nasty"
on_terminal "--$nasty"
for option in range worker site span band where metric filter transform label group base set 'do' \
	kind sort at symfs output; do
	on_terminal poi "--$option" "($nasty" "p$nasty"
done

# The list of processes' folders, and the wait for a first file.
mkdir -p "many/a$nasty" "many/b$nasty" "empty$nasty"
cp "p$nasty" "many/a$nasty"
cp "p$nasty" "many/b$nasty"
for arguments in many "--follow empty$nasty"; do
	# shellcheck disable=SC2086
	launch 100x30 "$TRAWL" $arguments
	order see '?#8?'
	expect_answer seen
	expect_harmless bytes
done
