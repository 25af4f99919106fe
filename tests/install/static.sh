# static.sh PROGRAM: alone in a root with the samples, it answers as the usual build, $TRAWL, does.
# shellcheck shell=sh source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"
touch screen

size=$(wc -c <"$1")
[ "$size" -lt 5000000 ] || fail "the program has $size bytes"

mkdir root
cp "$1" "$SOURCE"/samples/*.gz root
printf '\357\273\277main;work 3\n' | iconv -f UTF-8 -t UTF-16LE | gzip >root/utf-16.gz
confined='unshare --root=root'
[ "$(id -u)" = 0 ] || confined="$confined --map-root-user"

# shellcheck disable=SC2086
for sample in root/*.gz; do
	name=${sample#root/}
	for command in 'top --json' 'poi --json' 'export --to folded'; do
		run $command "$sample"
		$confined /trawl $command "/$name" >alone 2>err
		expect_equal "status $?" "status $status"
		cmp -s out alone || fail "alone, it says: $(cat err; diff out alone | head)"
	done
	launch 80x24 $confined /trawl "/$name"
	order wait
	expect_answer settled
	expect_line 1 "$name"
	keys '?'
	expect 'Help'
	quit
done
