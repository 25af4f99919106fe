#!/bin/sh
# After any seeded walk through the explorer, the command that :share gives shows the same screen.
# shellcheck source=tests/screen/lib.sh
. "$SOURCE/tests/screen/lib.sh"
PATH=$(dirname "$TRAWL"):$PATH

cat >steps <<'END'
<Tab>
<Tab>
<S-Tab>
j
3j
7j
k
<C-d>
<C-e>
h
l
3l
<Enter>
<Enter>
]p
2]p
u
<Backspace>
gt
gt
gT
2gT
4gt
5gt
7gt
gt<Enter>
gm
gd
gf
gb
i
e
s
zf
zi
zO
zR
zM
za
+
-
zl
w
W
]t
]c
v9l<Enter>
<Space>
tf
tm
<C-w>o
&e<Enter>
&!x'y z<Enter>
/poll|main<Enter><Esc>
:set time=utc<Enter>
:set long-poll=1500us<Enter>
:range 0.1s..0.9s<Enter>
:group thread<Enter>
:scale raw<Enter>
:view tasks<Enter>sj
:view tasks<Enter>j<Enter>
:view spans<Enter>sj
:view spans<Enter><Enter>3j<Enter>
:view points<Enter>lj
END

# walk SEED: some steps, by a generator that is the same in every awk.
walk() {
	awk -v seed="$1" '{ step[NR] = $0 } END {
		for (i = 0; i < 16; i++) {
			seed = seed * 16807 % 2147483647
			if (i >= 4)
				printf "%s", step[int(seed / 7) % NR + 1]
		} }' steps
}

# round_trip SEED ARGUMENT...
round_trip() {
	typed=$(walk "$1")
	shift
	start 100x36 "$@"
	keys "$typed<Esc><Esc>:share! handoff<Enter>"
	sed '$d' screen >shared
	quit
	launch 100x36 sh -c "exec $(grep -a '^trawl ' handoff)"
	order wait
	expect_line '$' '\? help$'
	if ! sed '$d' screen | diff shared - >changes; then
		cat changes
		fail "$* $typed: $(grep -a '^trawl ' handoff)"
	fi
	quit
}

for sample in tokio-faults.bin.gz node-faults.log.gz threads-faults.txt.gz go-cpu.pb.gz; do
	for _ in $(seq "${WALKS:-8}"); do
		seed=$((${seed:-${SEED:-0}} + 1))
		round_trip "$seed" "$SOURCE/samples/$sample"
	done
done
round_trip 1 "$SOURCE/samples/tokio-faults.bin.gz" --base "$SOURCE/samples/tokio-healthy.bin.gz"
