#!/bin/sh
# Names, inlined frames and debug files, for a program built here. binutils gives the right values.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"
for tool in cc nm addr2line objcopy objdump readelf; do
	command -v "$tool" >/dev/null || exit 77
done
export HOME="$PWD/home"

cat >shop.c <<'END'
#include <stdio.h>
#define INLINED static inline __attribute__((always_inline))
volatile int sink;
INLINED void tax(int n) { sink += n * RATE; }
INLINED void price(int n) { for (int i = 0; i < n; i++) tax(i); }
__attribute__((noinline)) static void order(int n) { price(n); sink = 1; tax(sink); }
int main(int count, char **words) { order(count); return puts(*words); }
END
build() {
	cc -O1 -g -fPIE -pie -Wl,--build-id "$@" shop.c || exit 77
}
build -DRATE=3 -o whole
build -DRATE=5 -o rebuilt
id=$(readelf -n whole | sed -n 's/.*Build ID: //p')
id_path=.build-id/$(echo "$id" | sed 's|..|&/|')

# profile ADDRESS...: an unsymbolicated Firefox profile of ./shop, with a sample at each.
profile() {
	printf '%d\n' "$@" | jq -s --arg path "$PWD/shop" --arg id "$id" '{
		meta: { preprocessedProfileVersion: 49, interval: 1, startTime: 0 },
		libs: [{ name: "shop", path: $path, codeId: $id }],
		threads: [{
			samples: { stack: keys, time: keys },
			stackTable: { frame: keys, prefix: map(null) },
			frameTable: { func: keys, address: . },
			funcTable: { name: map(0), resource: map(0) },
			resourceTable: { name: [1], lib: [0] },
			stringArray: ["0x1", "shop"] }] }' >profile.json
}

addresses=$(objdump -d --disassemble=order whole | sed -n 's/^ *\([0-9a-f]*\):.*/0x\1/p')
# shellcheck disable=SC2086
profile $addresses
for address in $addresses; do
	addr2line -fi -e whole "$address" | sed -n 'p;n' | tac | paste -sd';'
done | sort | uniq -c | awk '{ print $2, $1 }' >inlined
expect_match inlined '^order;price;tax '
echo "order $(echo "$addresses" | wc -l)" >plain

# expect_stacks FILE OPTION...
expect_stacks() {
	wanted=$1
	shift
	run export --to folded "$@" profile.json
	expect_equal "$(sed 's/_\[i\]//g' out | sort)" "$(cat "$wanted")"
}

expect_unnamed() {
	run export --to folded profile.json
	expect_no_match out order
	run info profile.json
	expect_match err "$PWD/shop \\($1"
}

expect_unnamed missing
cp rebuilt shop
expect_unnamed 'a different build'
mkdir -p "root$PWD"
cp whole "root$PWD/shop"
expect_stacks inlined --symfs root
mkdir -p "home/.debug/$id_path"
cp whole "home/.debug/$id_path/elf"
expect_stacks inlined
rm -r home root

cp whole shop
expect_stacks inlined
expect_stacks plain --no-inline
objcopy --strip-debug whole shop
expect_stacks plain
objcopy --strip-all whole shop
expect_unnamed 'stripped\); install its debug symbols'

objcopy --only-keep-debug --compress-debug-sections whole shop.debug
mkdir -p "root/usr/lib/debug/$(dirname "$id_path")"
cp shop.debug "root/usr/lib/debug/$id_path.debug"
expect_stacks inlined --symfs root
objcopy --add-gnu-debuglink=shop.debug shop
expect_stacks inlined
objcopy --only-keep-debug rebuilt shop.debug
expect_unnamed stripped

cp whole shop
profile "$(objdump -d whole | sed -n 's/^\([0-9a-f]*\) <puts@plt>:/0x\1/p')"
echo 'puts@plt 1' >stub
expect_stacks stub

# The same in pprof, with the file mapped whole at 0. Here code is linked for its offset in the file.
varint() {
	rest=$(($1))
	while [ "$rest" -ge 128 ]; do
		printf '%b' "\\0$(printf %o $((rest % 128 + 128)))"
		rest=$((rest / 128))
	done
	printf '%b' "\\0$(printf %o "$rest")"
}
# number FIELD VALUE; message FIELD, of the input.
number() {
	varint $(($1 * 8)) && varint "$2"
}
message() {
	cat >body && varint $(($1 * 8 + 2)) && varint "$(wc -c <body)" && cat body
}
address=$(echo "$addresses" | head -n 1)
{
	{ number 1 1 && number 2 2; } | message 1
	{ number 1 1 && number 2 7; } | message 2
	{ number 1 1 && number 3 0x100000 && number 5 3 && number 6 4; } | message 3
	{ number 1 1 && number 2 1 && number 3 "$address"; } | message 4
	for text in '' samples count "$PWD/shop" "$id"; do
		printf %s "$text" | message 6
	done
} >profile.pb
run export profile.pb
expect_equal "$(sed 's/_\[i\]//g' out)" \
	"$(addr2line -fi -e whole "$address" | sed -n 'p;n' | tac | paste -sd';') 7"
