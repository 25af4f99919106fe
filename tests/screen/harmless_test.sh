#!/bin/sh
# trawl leaves the machine alone, and does not mind what becomes of its files.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

tour() {
	for view in tree functions calls flame chart source; do
		keys ":view $view<Enter>j"
	done
	keys ':range 1s..2s<Enter>K<Esc>'
}

gzip -dc "$SAMPLE" >trace
start 100x30 trace
: >trace
tour
mv trace rotated && rm rotated
keys 'u:view tree<Enter>'
expect '\[Tree\].* samples'
quit

strace -o calls true 2>err || exit "$((failures > 0 ? 1 : 77))"

# A profile whose one address is in trawl itself, so that symbols and debug files are looked for.
tr "'" '"' >native <<END
{'meta':{'version':27,'interval':1},
'libs':[{'start':0,'end':99999999,'path':'$TRAWL','codeId':'12ab'}],
'threads':[{'stringTable':['0x20000'],'samples':{'schema':{'stack':0,'time':1},'data':[[0,1]]},
'stackTable':{'schema':{'frame':0,'prefix':1},'data':[[0,null]]},
'frameTable':{'schema':{'location':0},'data':[[0]]}}]}
END

# LeakSanitizer cannot work under a tracer. Nothing may connect to the address, so none listens.
export DEBUGINFOD_URLS=http://127.0.0.1:1 ASAN_OPTIONS="${ASAN_OPTIONS-}:detect_leaks=0"
set -- strace -f -qq -y -A -o calls -e trace=%network,%file,mmap "$TRAWL"
: >calls
for file in native "$SOURCE"/samples/*-faults.*.gz "$SOURCE/samples/go-cpu.pb.gz"; do
	last="trawl report $file"
	"$@" report "$file" >out 2>err || fail "status $?"
done
"$@" export --to svg native >out 2>err || fail "status $?"
launch 100x30 "$@" "$SAMPLE"
order wait
expect_answer settled
tour
quit

grep -avE '"/dev/tty"|resumed>|^[0-9]+ +(---|\+\+\+)' calls >screen
expect 'open.*tokio-faults'
expect "open.*\"$TRAWL\", O_RDONLY.*O_PATH"
reject 'O_WRONLY|O_RDWR|O_CREAT|O_TRUNC'
reject '^[0-9]+ +(socket|connect|bind|send|creat|mkdir|mknod|rename|link|symlink|unlink|truncate)'
reject "mmap\\(.*<($TRAWL|$SOURCE/samples/.*|$PWD/native)>"
