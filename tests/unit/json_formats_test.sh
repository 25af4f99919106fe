#!/bin/sh
# V8's profiles, Chrome's trace events and speedscope's files, all synthetic: whole, through a pipe,
# damaged and cut off.
# shellcheck source=tests/unit/lib.sh
. "$SOURCE/tests/unit/lib.sh"

weights='map([.name, .self, .total]) | sort'

# write: standard input, with ' for ", goes on one line into the file `whole`.
write() {
	tr -d '\n' | tr "'" '"' >whole
}

# expect_weights FORMAT WANTED: in `whole`, however it arrives.
expect_weights() {
	run info --json whole
	expect_json '[.format, .complete]' "[\"$1\",true]"
	gzip <whole >compressed
	{ printf '\357\273\277\r\n' && sed 's/,/,\r\n\t/g' whole; } >resaved
	for file in whole compressed resaved; do
		run top --json "$file"
		expect_status 0
		expect_empty err
		expect_json "$weights" "$2"
	done
	gzip -d <compressed | "$TRAWL" top --json - >out
	expect_json "$weights" "$2"
}

# offset_after TEXT FILE
offset_after() {
	echo $(($(grep -boF -- "$1" "$2" | head -n 1 | cut -d: -f1) + ${#1}))
}

# expect_damage OLD NEW CAUSE KEPT: the fault is where NEW ends.
expect_damage() {
	sed "s/$1/$2/" whole >in
	run top --json in
	expect_status 3
	expect_match err "in: byte $(offset_after "$2" in): $3"
	expect_json "$weights" "$4"
}

# expect_cut TEXT STATUS KEPT: the file stops after TEXT.
expect_cut() {
	size=$(offset_after "$1" whole)
	head -c "$size" whole >in
	run top --json - <in
	expect_status "$2"
	expect_match err "byte $size: the JSON is cut off"
	expect_json "$weights" "$3"
}

# node ID NAME
node() {
	echo "'id':$1,'callFrame':{'functionName':'$2','url':'${3-file:///a.js}','lineNumber':9}"
}

# A cpuprofile. Its ids are out of order and one is huge; its samples count, not its hits.
write <<EOF
{'nodes':[{$(node 1 '(root)' ''),'children':[3]},{$(node 9000000000 parse),'hitCount':50},
{$(node 3 main),'hitCount':60,'children':[9000000000,2]},{$(node 2 render),'hitCount':70}],
'startTime':1000,'endTime':7000,'samples':[3,9000000000,2,2,2],
'timeDeltas':[1000,1000,-500,1500,1234]}
EOF
all='[["main",1,5],["parse",1,1],["render",3,3]]'
expect_weights cpuprofile "$all"
run top --json whole
expect_json '.[0] | [.file, .line]' '["file:///a.js",10]'
# The samples are at 0, 1, 1 (not 0.5), 2 and 3.234 ms.
run top --json --range 0.9ms..1.1ms whole
expect_json "$weights" '[["main",0,2],["parse",1,1],["render",1,1]]'
expect_damage 1234 '"soon"' "expected a number, not 'soon'" "$all"
expect_cut '[3,9000000000,2,' 3 '[["main",1,3],["parse",1,1],["render",1,1]]'
expect_cut '70}],' 3 '[["main",60,180],["parse",50,50],["render",70,70]]'

sed 's/2,2,2/2,2,77/' whole >in
run top --json in
expect_match err 'samples of missing nodes.*: 1'
expect_json 'map(select(.name == "(unknown)").self)' '[1]'
sed 's/"hitCount":70/"children":[3]/' whole >in
run top in
expect_status 3
expect_match err 'its own ancestor'

# The oldest layout nests its nodes, and has timestamps.
write <<EOF
{'head':{'functionName':'(root)','id':1,'children':[{'functionName':'main','id':2,'children':[
{'functionName':'parse','id':3}]}]},'startTime':1,'endTime':2,'samples':[2,3,3],
'timestamps':[1000000,1001000,1002000,1003000]}
EOF
expect_weights cpuprofile '[["main",1,3],["parse",2,2]]'

# A heapprofile. Its samples add nothing to the sizes of its nodes.
write <<EOF
{'head':{$(node 1 '(root)' ''),'selfSize':0,'children':[{$(node 2 main),'selfSize':100,'children':[
{$(node 3 parse),'selfSize':2000,'children':[]},{$(node 4 main),'selfSize':30000,'children':[]}]}]},
'samples':[{'size':7,'nodeId':3,'ordinal':1}]}
EOF
expect_weights heapprofile '[["main",30100,32100],["parse",2000,2000]]'
kept='[["main",100,2100],["parse",2000,2000]]'
expect_damage 30000 -30000 "a node's size or count is out of range" "$kept"
expect_cut '2000,"children":[]},' 3 "$kept"

awk -v node="{$(node 1 again),'selfSize':1,'children':[" 'BEGIN {
	printf "{\"head\":"
	for (i = 0; i < 20000; i++) printf "%s", node
	for (i = 0; i < 20000; i++) printf "]}"
	print "}"
}' | write
run top --json whole
expect_json "$weights" '[["again",20000,20000]]'

# Trace events. A child comes before its parent, an end has no name, and two processes share a tid.
write <<EOF
{'traceEvents':[{'ph':'X','name':'parse','pid':1,'tid':5,'ts':110,'dur':20.5},
{'ph':'B','name':'main','pid':1,'tid':5,'ts':100},{'ph':'E','pid':1,'tid':5,'ts':200},
{'ph':'b','name':'fetch','id':'0x1','pid':1,'tid':5,'ts':120},
{'ph':'e','name':'fetch','id':'0x1','pid':2,'tid':5,'ts':190},
{'ph':'M','name':'thread_name','pid':1,'tid':5,'args':{'name':'loop'}},
{'ph':'X','name':'paint','pid':2,'tid':5,'ts':150,'dur':7}]}
EOF
all='[["main",79500,100000],["paint",7000,7000],["parse",20500,20500]]'
kept='[["main",79500,100000],["parse",20500,20500]]'
expect_weights chrome "$all"
run top --json --worker loop whole
expect_json "$weights" "$kept"
run events --json whole
expect_json 'map(select(.name == "fetch").duration_ns)' '[70000]'
expect_damage '"dur":7' '"dur":true' "expected a number, not 'true'" "$kept"
expect_cut '"paint",' 0 "$kept"

# A bare array need not be closed.
sed 's/{"traceEvents"://; s/]}$/,/' whole >in && mv in whole
expect_weights chrome "$all"

# Chunks of samples belong to the thread of their profile, and add to its nodes.
chunk="'ph':'P','name':'ProfileChunk','id':'0x1','pid':1,'tid':9"
write <<EOF
[{'ph':'P','name':'Profile','id':'0x1','pid':1,'tid':5,'ts':1,'args':{'data':{'startTime':1}}},
{$chunk,'ts':20,'args':{'data':{'timeDeltas':[5,5],'cpuProfile':{'samples':[2,2],
'nodes':[{$(node 1 '(root)' '')},{$(node 2 main),'parent':1}]}}}},
{$chunk,'ts':40,'args':{'data':{'timeDeltas':[5],'cpuProfile':{'samples':[3],
'nodes':[{$(node 3 parse),'parent':2}]}}}}]
EOF
expect_weights chrome '[["main",2,3],["parse",1,1]]'
run top --json --worker 5 whole
expect_json 'map(.self) | add' 3

# speedscope's samples, as py-spy writes them: the frames last, and one for each line.
write <<EOF
{'profiles':[{'type':'sampled','unit':'seconds','samples':[[0,1],[],[0,2],[0]],
'weights':[0.01,0.5,0.02,0.04]}],'shared':{'frames':[{'name':'main','file':null},
{'name':'parse','file':'a.py','line':3},{'name':'parse','file':'a.py','line':4}]}}
EOF
expect_weights speedscope '[["main",40000000,70000000],["parse",30000000,30000000]]'
sed 's/\[0,2\]/[0,8]/' whole >in
run top --json in
expect_status 3
expect_match err "byte $(offset_after '[0,8' in): there is no frame 8"
expect_json 'map(.total) | max' 70000000

# Time with nothing open belongs to nobody.
write <<EOF
{'shared':{'frames':[{'name':'main'},{'name':'parse'}]},'profiles':[{'type':'evented',
'unit':'microseconds','startValue':0,'endValue':99,'events':[{'type':'O','frame':0,'at':1},
{'type':'O','frame':1,'at':3},{'type':'C','frame':1,'at':7},{'type':'C','frame':0,'at':11},
{'type':'O','frame':1,'at':50},{'type':'C','frame':1,'at':70}]}]}
EOF
expect_weights speedscope '[["main",6000,10000],["parse",24000,24000]]'
kept='[["main",6000,10000],["parse",4000,4000]]'
expect_damage 50 '"late"' "expected a number, not 'late'" "$kept"
expect_cut '"at":11},' 3 "$kept"

printf '{"snapshot":{},"nodes":[1,2,3]}' >in
run info in
expect_status 1
expect_match err 'JSON, but not a profile'

# Large enough for many batches of tokens, with and without a thread to make them.
for format in cpuprofile heapprofile chrome speedscope; do
	"$BUILD/tests/bench/make_profile" "$format" in 8000 >planted
	for threads in 1 2; do
		gzip -1 <in | TRAWL_THREADS=$threads "$TRAWL" info --json - >out 2>err
		expect_json '[.format, (.metrics | map_values(.total))]' \
			"[\"$format\",$(jq -c . planted)]"
	done
done
