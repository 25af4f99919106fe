#!/bin/sh
# The points pane, on the sample's planted faults (samples/README).
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"

start 100x30 "$SAMPLE"
expect '^>! +151 ms +spawn delay 2.00 s .* queued behind tasks from faults.rs:86'
expect ' 150 ms +long poll +1.50 s +w0 +faults::read_prices_contended  blocked in Mutex::lock'
expect ' 120 ms +long poll +0.50 s +w1 +faults::write_invoice_blocking  blocked in clock_nanosleep'

keys 4j
expect '^>! +1,?[0-9]{3} +task leak .* tasks from faults.rs:99 pile up'
keys gg

# An incident opens into its points, and closes from any of them. The tree is left alone.
keys l
expect '▾ queued behind'
reject ' 150 ms +long poll'
keys lj
expect '^> +151 ms +spawn delay .* task [0-9]+ \(faults.rs:86\)'
keys h
expect '^>! .*▸ queued behind'
keys zo
expect '▾ queued behind'
keys zc
expect ' 150 ms +long poll'
keys 'fstalls<Enter>'
reject 'queued behind'
expect 'stalls · worst first · the worst 500'
keys 'fincidents<Enter>'
expect '4 incidents, 1 leak · worst first'

# Going to a point shows its stack in the metric that has one, and leaves the list alone.
keys '/invoice<Enter><Enter>'
expect_line 1 '0.50 s – 0.62 s › w1 › task'
expect '\[Tree\] .* off-cpu · 1 sample'
expect 'write_invoice_blocking.*faults.rs'
expect '^ w3 '
expect ' 150 ms +long poll'
keys y
expect_copied '^120 ms  long poll  0.50 s  w1  faults::write_invoice_blocking'
keys K
expect '120159546 ns'
expect 'Spawned +src/faults.rs:23:9'
keys qu
expect_line 1 '4 workers'

# One kind, worst first and then by time; ]p and [p work from any pane.
keys 'flong-poll<Enter>'
reject 'spawn delay'
keys '<Tab>]p'
expect_line 1 '1.50 s – 1.65 s › w0'
keys '2]p'
expect_line 1 '1.004 s – 1.094 s › w1'
expect '\[Tree\] .* cpu · 9 samples'
keys '2[p[p'
expect 'This is the first point'
keys '<S-Tab>s'
expect 'in time order'
expect '^> +120 ms'

# & matches stacks as well as words.
keys '&rank_products<Enter>'
expect '^> +90.0 ms'
reject '120 ms +long poll'
keys '&nothing_at_all<Enter>'
expect 'No long-poll in this selection'
keys '<Enter>'
expect 'There is no point to go to'
keys '&<Enter>s:set long-poll=1s<Enter>'
expect 'No points over the threshold'

# A long list grows as it is read, and the cursor keeps its place.
keys ':kind spawn-delay<Enter>'
expect 'the worst 500 .* 1/500'
keys G
expect ' 500/1,?[0-9]{3} '
quit

# A small screen keeps the cause, and the caller of a helper that many share.
start 80x24 "$SAMPLE"
expect_line 23 '^ Task [0-9]+ \(faults.rs:86\) waited .* behind [0-9]+ polls\.$'
expect '90.0 ms .*compute_for  on CPU under faults::rank_products'
expect_line '$' 'gt view  K details'
resize 160x24
expect_line 23 'polls\. .* lost, with'
keys '4j<Enter>'
expect '\[Tasks\]'
quit

# Each of the Node service's faults is one row, and the same services without faults raise no alarm.
start 100x50 "$SOURCE/samples/node-faults.log.gz"
expect '^>! +421 ms +long task .* exportCatalogue'
expect '^ !78.6 ms +GC pause .*×3'
reject 'mostly GC'
expect 'megamorphic .* shippingWeight'
expect 'deopt loop .* applyCampaign'
expect 'deprecated .* reprice'
quit
start 100x50 "$SOURCE/samples/threads-faults.txt.gz"
expect '3 incidents · '
expect '^>! .* lock wait .* post_deposit'
expect '^ ! .* long wait .* query_balance'
expect '^ ! .* sleep .* retry_backoff'
quit
for healthy in tokio-healthy.bin.gz node-healthy.log.gz; do
	start 100x30 "$SOURCE/samples/$healthy"
	expect 'no alarm'
	quit
done
