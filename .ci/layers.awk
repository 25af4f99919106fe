# Checks that includes run one way. Give it the files under src/.
BEGIN {
	count = split("base io model symbols formats analysis report ui", order)
	for (i = 1; i <= count; i++)
		level[order[i]] = i
}

function refuse(why) {
	printf "%s:%d: %s\n", FILENAME, FNR, why
	status = 1
}

FNR == 1 {
	folder = split(FILENAME, path, "/") > 2 ? path[2] : ""
	if (folder && !(folder in level))
		refuse("this folder has no place in the order of layers")
}

/^#include "[a-z]+\// && folder {
	split($2, included, /["\/]/)
	if (level[included[2]] > level[folder])
		refuse(folder "/ may not include " included[2] "/")
	else if (included[2] == "formats" && folder != "formats" &&
		 (folder != "ui" || included[3] !~ /^(load|follow)\.h$/))
		refuse("only formats/ knows the formats")
}

/^#include <(n?curses|termkey)/ && folder != "ui" {
	refuse("only ui/ knows the terminal libraries")
}

/^#include <yajl/ && FILENAME !~ /^src\/io\/json[a-z_]*\.c$/ {
	refuse("only io/json*.c knows yajl")
}

/^#include <(gelf|libelf|elfutils|libiberty)/ && folder != "symbols" {
	refuse("only symbols/ knows elfutils and libiberty")
}

END {
	exit status
}
