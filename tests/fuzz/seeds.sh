#!/bin/sh
# Run in a build tree after `make check`. Fills fuzz/corpus/FORMAT/ with small inputs, and writes
# fuzz/FORMAT.dict from the strings in the format's reader.
set -eu
BUILD=$PWD
SOURCE=$(cd "$(dirname "$0")/../.." && pwd)
TRAWL=$BUILD/trawl
TRAWL_SEEDS=$(mktemp -d)
export BUILD SOURCE TRAWL TRAWL_SEEDS
trap 'rm -rf "$TRAWL_SEEDS"' EXIT

# Given TRAWL_SEEDS, the tests leave there a copy of each input that they write.
for test in dial9 firefox_test perf_data_test perf_scheduling_test; do
	"tests/unit/$test" >/dev/null 2>&1
done
for test in folded json_formats perf_script pprof scheduling v8_log; do
	sh "$SOURCE/tests/unit/${test}_test.sh" >/dev/null
done

for sample in "$SOURCE"/samples/*.gz; do
	gzip -dc "$sample" | head -c 16000 >"$TRAWL_SEEDS/${sample##*/}.head"
done
for format in cpuprofile heapprofile chrome speedscope; do
	tests/bench/make_profile $format "$TRAWL_SEEDS/$format" 5
done >/dev/null
tests/bench/make_dial9 "$TRAWL_SEEDS/dial9" 300 tasks=4 >/dev/null

find "$TRAWL_SEEDS" "$SOURCE/tests/fuzz/findings/readers" -type f -size -32k | while read -r seed; do
	format=$("$TRAWL" info --json "$seed" 2>/dev/null | sed -n 's/.*"format": *"\([^"]*\)".*/\1/p')
	[ -z "$format" ] || install -D -m 644 "$seed" "fuzz/corpus/$format/${seed##*/}"
done

# dictionary FORMAT SOURCE...
dictionary() {
	format=$1
	shift
	{
		grep -hv '^#include' "$@" | LC_ALL=C grep -o '"[!#-[_-~]\{2,40\}"' | sort -u
		printf '"%s"\n' -1 4294967295 4611686018427387903 9223372036854775807 1e15 1e308 null
	} >"$BUILD/fuzz/$format.dict"
}

cd "$SOURCE/src/formats"
dictionary dial9 dial9/*.c
dictionary perf-data perf/data*.c perf/naming.c
dictionary perf-script perf/sc*.c perf/naming.c
dictionary folded folded*.c
dictionary pprof pprof/*.c
dictionary v8-log v8/*.c
dictionary firefox firefox/*.c
dictionary gecko firefox/*.c
dictionary cpuprofile chrome/cpuprofile.c chrome/v8*.c
dictionary heapprofile chrome/cpuprofile.c chrome/v8*.c
dictionary chrome chrome/*.c
dictionary speedscope speedscope.c
