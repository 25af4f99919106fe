# The info command, and every way of giving a trace, good or bad. The sample's figures are those
# that dial9's own decoder gave (samples/README).
. "$SOURCE/tests/unit/lib.sh"

expect_sample() {
	expect_status 0
	expect_empty err
	expect_json '[.format, .complete, .duration_ns, (.events | add), .events.PollEndEvent]' \
		'["dial9",true,4005804245,37525,6377]'
	expect_json '[.metrics.cpu, .metrics["off-cpu"].total]' '[{"unit":"samples","total":60},1801]'
}

run info --json "$SAMPLE"
expect_sample
expect_json '[.tracks[] | select(.kind == "worker").id]' '[0,1,2,3]'
expect_json '.event_types[] | select(.name == "OrderPlaced").count' 158
expect_json .properties.service '"shop"'

run info "$SAMPLE"
expect_match out '^duration +4.01 s$'
expect_match out '^workers +4$'
expect_match out '^off-cpu +1,801 +samples$'
expect_match out '^ *6,377 +PollEndEvent$'

# The selection applies: dial9's decoder has 9 samples in the CPU-heavy poll.
run info --json --site faults.rs:26 "$SAMPLE"
expect_json .metrics.cpu.total 9
run info --json --filter rank_products_cpu_heavy "$SAMPLE"
expect_json .metrics.cpu.total 9
run info --json --filter '!rank_products_cpu_heavy' "$SAMPLE"
expect_json .metrics.cpu.total 51

# The content decides, never the name.
gzip -dc "$SAMPLE" >raw.gz
cp "$SAMPLE" gzip.zst
zstd -q raw.gz -o zstd.bin
mkdir folder && cp "$SAMPLE" folder/trace.0.bin.gz
for file in raw.gz gzip.zst zstd.bin; do
	run info --json "$file"
	expect_sample
	mkfifo pipe
	cat "$file" >pipe &
	run info --json - <pipe
	expect_sample
	rm pipe
done
run info --json folder
expect_sample

unusable() {
	run info "$1"
	expect_status 1
	expect_empty out
	expect_match err "^trawl: .*$1.*$2"
	expect_equal "$(wc -l <err)" 1
}
: >empty.bin
echo 'this is no trace' >unknown.bin
mkdir bare
ln -s loop.bin loop.bin
unusable absent.bin 'No such file'
unusable empty.bin 'empty'
unusable unknown.bin ''
unusable bare ''
unusable loop.bin 'symbolic links'
if [ "$(id -u)" != 0 ]; then
	cp raw.gz secret.bin && chmod 0 secret.bin
	unusable secret.bin 'Permission denied'
fi

# A cut-off tail only warns, since live files have one. Damage makes the result partial.
size=$(wc -c <raw.gz)
head -c $((size - 1)) raw.gz >cut.bin
head -c 100000 "$SAMPLE" >cut.bin.gz
for file in cut.bin cut.bin.gz; do
	run info --json "$file"
	expect_status 0
	expect_match err "$file"
	expect_json '[.complete, .events.PollEndEvent > 0, (.notices | length > 0)]' '[false,true,true]'
done
{ cat raw.gz && printf '\377 damage'; } >damaged.bin
run info --json damaged.bin
expect_status 3
expect_match err 'damaged.bin'
expect_json '[.complete, .events.PollEndEvent]' '[false,6377]'

# Names are swapped for hostile ones of the same length, so the file stays well formed.
hostile=$(printf '\033cZQ\302\233\377"\r')
name="$hostile.bin"
LC_ALL=C sed "s/OrderPlaced/$hostile../g; s/write_invoice/$hostile..../g" raw.gz | head -c -1 >"$name"
for command in info 'top --metric off-cpu --limit 0' 'tree --metric off-cpu --limit 0' 'poi --kind long-poll'; do
	for style in '' --json; do
		# shellcheck disable=SC2086
		run $command $style "$name"
		expect_status 0
		expect_match out 'cZQ'
		expect_match err '\?cZQ'
		expect_equal "$(cat out err | LC_ALL=C tr -dc '\000-\011\013-\037\177\233\377' | wc -c)" 0
	done
	expect_json '[.. | objects | (keys[], (.[] | strings)) | select(test("cZQ"))] | length > 0' true
done
run info --json "$name"
expect_json '.events["\u001bcZQ\u009b\ufffd\"\r.."]' 158

# A synthetic trace of many batches gives back what its generator planted.
"$BUILD/tests/bench/make_dial9" synthetic.bin 300000 >planted
run info --json synthetic.bin
expect_json '[(.events | add), .metrics.cpu.total, .metrics["off-cpu"].total]' \
	"$(jq -c '[.events, .cpu, .["off-cpu"]]' planted)"
run workers --json synthetic.bin
expect_json '[(map(.polls) | add), (map(.poll_ns) | add)]' "$(jq -c '[.polls, .poll_ns]' planted)"
