# What Tab offers is what the help lists, and what the program then accepts.
. "$SOURCE/tests/unit/lib.sh"

offers() {
	"$TRAWL" --complete "$@" | cut -f 1 | xargs
}

run --help
listed() {
	sed -n "/^$1/,/^\$/s/^  \([a-z-]*=\{0,1\}\).*/\1/p" out | xargs
}
expect_equal "$(offers '')" "$(listed Commands) :files"
expect_equal "$(offers -)" "$(grep -o '^  --[a-z-]*' out | xargs)"
expect_equal "$(offers --set '')" "$(listed Settings)"

expect_equal "$(offers --limit 3 --json wo)" 'workers :files'
expect_equal "$(offers top '')" :files
expect_equal "$(offers - '')" :files
expect_equal "$(offers -- -)" :files
expect_equal "$(offers --limit '')" ''
expect_equal "$(offers --nonsense=)" ''
expect_equal "$(offers --symfs '')" :directories
expect_equal "$(offers --set time=u)" time=utc
expect_equal "$(offers --set=time=l)" --set=time=local
expect_equal "$(offers export --to '')" 'folded pprof svg'
expect_equal "$("$TRAWL" --complete --map-source=/a=/b)" "$(printf ':directories\t--map-source=/a=')"

# accepted WORD...: values are offered, and none is wrong usage, which is found before loading.
accepted() {
	values=$(offers "$@" '')
	[ -n "$values" ] || fail "nothing is offered after $*"
	for value in $values; do
		case $value in *:) value=${value}main ;; esac
		run "$@" "$value" absent
		expect_status 1
	done
}
accepted poi --kind
accepted tasks --sort
accepted tasks --group
accepted spans --sort
accepted events --sort
accepted top --scale
accepted top --transform

for value in $(offers --metric '' | sed 's/[^ ]*/--metric=&/g') $(offers top --group=); do
	run top "$value" "$SAMPLE"
	expect_status 0
done
