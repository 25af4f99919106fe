#!/bin/sh
# Fresh recordings of a C++ program weigh each function as `perf report` does. Skipped where perf
# cannot record.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
export HOME="$PWD" DEBUGINFOD_URLS=
period=250000
command -v g++ >/dev/null && perf record -q -N -e cpu-clock:u -o probe.data true 2>err || exit 77

cat >codec.cc <<'END'
namespace shop {
volatile unsigned long sink;
void digest(int rounds) { while (rounds--) sink = sink * 31 + 7; }
}
END
cat >shop.cc <<'END'
#include <pthread.h>
#define APART __attribute__((noipa))
namespace shop {
extern volatile unsigned long sink;
void digest(int rounds);
inline __attribute__((always_inline)) void scale(int n) { while (n--) sink = sink / 3 + n; }
template <class T> struct Ledger {
	APART static void total() { scale(3000000); digest(2000000); sink = sizeof(T); }
};
APART void walk(int depth) { depth ? walk(depth - 1) : digest(5000000); sink = depth; }
APART void *work(void *) { Ledger<long>::total(); Ledger<char>::total(); return nullptr; }
}
int main() {
	pthread_t thread;
	pthread_create(&thread, nullptr, shop::work, nullptr);
	shop::walk(9);
	return pthread_join(thread, nullptr);
}
END

# Both print "name self total", in samples, for the program's functions.
perf_top() {
	perf report -i perf.data --stdio --children -g none -n --sort sym -t '|' "$@" 2>err |
		awk -F ' *[|] *' -v period=$period '
			/^# Event count/ { sub(/.*: /, ""); samples = $0 / period }
			sub(/^\[\.\] /, "", $4) && $4 ~ /^(shop::|main)[^@]*$/ {
				sub(/ .*/, "", $4)
				self[$4] += $3
				total[$4] += $1 * samples / 100
			}
			END { for (name in self) printf "%s %d %.0f\n", name, self[name], total[name] }' |
		sort
}

trawl_top() {
	run top --json --limit 0 "$@" perf.data
	jq -r --argjson period $period '.[] | select(.name | test("^(shop::|main)[^@]*$")) |
		"\(.name) \(.self / $period) \(.total / $period)"' out | sort
}

for way in fp dwarf; do
	flags='-O2 -g -fomit-frame-pointer'
	[ $way = dwarf ] || flags='-O2 -g -fno-omit-frame-pointer'
	# shellcheck disable=SC2086
	g++ $flags -shared -fPIC -o libcodec.so codec.cc &&
		g++ $flags -pthread -o shop shop.cc -L. -lcodec -Wl,-rpath,"$PWD" &&
		perf record -q -N -e cpu-clock:u -c $period --call-graph $way ./shop || exit 99
	trawl_top --no-inline >found
	expect_equal "$(cat found)" "$(perf_top --no-inline)"
	expect_match found '^shop::Ledger<char>::total [1-9]'
	expect_match found '^shop::work [0-9]+ [1-9]'

	trawl_top >found
	expect_match found '^shop::scale [1-9]'
done

# perf leaves an inlined function's self with its host, so only totals compare; and perf 6.1 finds
# none in a chain of frame pointers.
expect_equal "$(cut -d ' ' -f 1,3 found)" "$(perf_top --inline | cut -d ' ' -f 1,3)"
