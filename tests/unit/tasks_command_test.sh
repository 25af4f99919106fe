#!/bin/sh
# The command `tasks` and the metric task-time, on the faults and reference values of samples/README.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

run tasks --json "$SAMPLE"
expect_status 0
expect_json '[(map(.polls) | add), (map(.busy_ns) | add)]' '[6377,1058146607]'
run tasks --json --sort unfinished --limit 1 "$SAMPLE"
expect_json 'map([.site, .tasks, .unfinished, .lifetime_ns])' '[["src/faults.rs:99:5",1200,1200,null]]'
run tasks --json --site faults.rs:86 --sort poll-max "$SAMPLE"
expect_json '[length, .[0].poll_max_ns, .[1].poll_max_ns]' '[1000,8057127,5888803]'
run tasks --sort size "$SAMPLE"
expect_match err 'not an order'

run top --metric task-time --site faults.rs:23 --limit 1 "$SAMPLE"
expect_match out '120 ms'
run tree --metric task-time --site faults.rs:26 --limit 0 "$SAMPLE"
expect_match out 'rank_products_cpu_heavy'

run tasks --json --group task "$SOURCE/samples/threads-faults.txt.gz"
expect_json '.[0].site' '"database"'
