# Prints seeded orders for drive.c: keys, commands, clicks and resizes, in each view in turn.
#
#	awk -v seed=N -v steps=N -v views='Tree|Flame' -f random_keys.awk src/ui/actions.def
#
# Keys and commands come from the table of actions, so new ones take part. Every step closes any
# prompt that it opens, so stray keys never spell a command, and files have fixed, relative names.

# Park and Miller's generator: awks differ in rand().
function below(limit) {
	seed = seed * 48271 % 2147483647
	return seed % limit
}

function pick(list,    items) {
	return items[1 + below(split(list, items, "|"))]
}

function moment() {
	return below(3) ? below(9000) "ms" : pick("0|1ns|1s|2.5s|-1s|03:12:40|9223372036s|1e99s|nan")
}

function range() {
	return below(4) ? moment() pick("..|..|+-") moment() : pick("..|..2s|3s..|1s..1s|2s..1s|")
}

function word() {
	return pick("a|e|main|poll|::|.|.*|^$|(|[a-m]|\\b|!e|!.|=|0|7|99999999999|-1|%s%n|é|漢字|")
}

function place(    words, count) {
	for (count = 1 + below(3); count > 0; count--)
		words = words " " pick("r|t|x|c|k|w|p|o|f|z|n|s|F|U") \
			pick("|0|1|2|5|40|1,2|0.1.2|1.1|99999|4294967296|18446744073709551615|-1")
	return words
}

function setting() {
	if (below(2))
		return pick("idle|noidle|inline|noinline|ascii|noascii|time=utc|time=local|own=e|own=")
	return pick("long-poll|wake-delay|sched|long-wait|long-task|long-marker|gc-pause|burst-gap" \
		    "|deopt-loop|hot-percent|cpu-sampled") "=" pick("any|0|1|1us|20ms|100|9223372036s")
}

function completed(    tabs, count) {
	for (count = 1 + below(6); count > 0; count--)
		tabs = tabs "<Tab>"
	return tabs
}

function argument(name) {
	if (name ~ /^(write|share)/)
		return pick("out.folded|out.svg|out.pb.gz|out.md")
	if (name == "map")
		return pick("x|X|gx") " " pick("down|range 1s..2s|transform|base|view Flame|")
	if (name == "scope")
		return pick("|range " range() "|worker 0|metric off-cpu")
	if (name ~ /^(range|window)$/ || (name == "base" && below(2)))
		return range() (name == "window" && below(2) ? "@" moment() : "")
	if (name == "at")
		return moment()
	if (name == "place")
		return place()
	if (name == "set")
		return setting()
	if (name == "transform")
		return completed() " " completed()
	return below(3) ? completed() : word()
}

function key(    keys) {
	keys = bound[below(bound_count)]
	if (keys ~ /^[\/&]$/)
		return keys word() pick("<Enter>|<Enter>|<Enter>|<Esc>")
	if (keys ~ /^[m']$/)
		return keys pick("a|b|?")
	if (keys == "t")
		keys = keys pick("f|F|S|g|m|M|d|c|C|r|R|k|p|l|e|E|j|n|a|?")
	if (keys ~ /^[tf]/)
		return keys completed() "<Enter>" # It may ask a question.
	return (below(6) || keys == "0" ? "" : pick("2|3|17|500|99999999")) keys
}

function step(    chance, name) {
	chance = below(100)
	if (chance < 4)
		return "resize " pick("1|2|7|20|39|61|80|80|133|250") "x" pick("1|2|3|5|9|24|24|50|70")
	if (chance < 8)
		return "keys <1b>[<lt>" pick("0|0|64|65") ";" 1 + below(100) ";" 1 + below(40) "M"
	if (chance < 24) {
		name = commands[below(command_count)]
		return "keys :" name " " argument(name) "<Enter>"
	}
	if (chance < 55)
		return "keys " pick("j|j|5j|k|l|h|G|<Enter>|<Enter>|K|K<Esc>|u|<Backspace>|s|x")
	return "keys " key()
}

BEGIN {
	FS = "\""
}

/^ACTION/ && $2 !~ /^(quit|dismiss|suspend|command)$/ {
	for (at = split($4, sequences, " "); at > 0; at--)
		bound[bound_count++] = sequences[at]
	if ($6 != "")
		commands[command_count++] = $2
}

END {
	seed = seed * 7919 + 1
	view_count = split(views, view_names, "|")
	for (view = 1; view <= view_count; view++) {
		print "resize " pick("80x24|80x24|120x40|160x50")
		# Or else most views would be met with nothing selected.
		if (below(3))
			print "keys 99u"
		print "keys <Esc><Esc>:view " view_names[view] "<Enter>"
		for (count = 0; count < steps; count++)
			print step()
	}
}
