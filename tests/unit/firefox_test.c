/* Firefox profiles, all synthetic. They are written with ' for ", to be legible. */
#include "testing.h"

#include "recorder.h"

#include "formats/load.h"

#include <stdio.h>

#define META(version)                                                                          \
	"'meta':{'preprocessedProfileVersion':" #version ",'startTime':1700000000000,"         \
	"'interval':2,'sampleUnits':{'threadCPUDelta':'µs'},'categories':["                   \
	"{'name':'Idle','color':'transparent'},{'name':'Other','color':'grey'},"               \
	"{'name':'JS','color':'yellow','subcategories':['Other','JIT']}],'markerSchema':["     \
	"{'name':'Query','tableLabel':'{marker.data.sql} {marker.data.hit ? \\u0027hit\\u0027" \
	" : \\u0027miss\\u0027}','fields':[{'key':'sql','format':'unique-string'},"            \
	"{'key':'wait','format':'microseconds'}]}]}"

#define LIBS "'libs':[{'name':'shop','path':'/bin/shop','breakpadId':'AB120','codeId':'12ab'}]"
#define STRINGS "'stringArray':['main','work','0x10','a.js']"

/* Stack 0 is main, 1 is work inlined into it, and 2 is an idle address called by it. */
#define OLD_TABLES                                                               \
	"'stackTable':{'frame':[0,1,2],'prefix':[null,0,0]},"                    \
	"'frameTable':{'func':[0,1,2],'address':[-1,-1,16],'inlineDepth':[0,1]," \
	"'line':[null,7],'category':[null,2,0],'subcategory':[null,1]},"         \
	"'funcTable':{'name':[0,1,2],'isJS':[false,true],'resource':[-1,-1,0],"  \
	"'fileName':[null,3],'lineNumber':[null,5]},'resourceTable':{'name':[0],'lib':[0]}"
#define NEW_TABLES                                                                      \
	"'stackTable':{'frame':[0,1,2],'prefixOffset':[0,1,2]},"                        \
	"'frameTable':{'func':[0,1,2],'address':[0,0,16],'lib':[0,0,0],'line':[0,7,0]," \
	"'category':[0,2,0],'subcategory':[0,1,0],'flags':[0,21,6]},"                   \
	"'funcTable':{'name':[0,1,2],'resource':[0,0,0],'source':[0,0,0],"              \
	"'lineNumber':[0,5,0],'flags':[0,25,0]},'sources':{'filename':[3],'content':['f()']}"
#define SAMPLES "'samples':{'stack':[0,1,2],'time':[1,3,5]}"
#define THREAD(contents) \
	"{" META(49) "," LIBS ",'threads':[{" contents "," OLD_TABLES "," STRINGS "}]}"

static void
add_json(struct buffer *out, const char *text)
{
	for (; *text; text++)
		buffer_append(out, *text == '\'' ? "\"" : text, 1);
}

static struct trace *
load_json(const char *text)
{
	struct buffer out = { 0 };

	add_json(&out, text);

	struct trace *trace = load_recording(&out);

	buffer_free(&out);
	return trace;
}

static const struct table *
samples_of(const struct trace *trace, size_t track, const char *name)
{
	const struct metric *metric = trace_metric(trace, name);

	assert_non_null(metric);
	return &trace->tracks.items[track].samples[metric - trace->metrics.items];
}

static struct frame
leaf(const struct trace *trace, const struct table *samples, size_t row)
{
	const struct stack *node =
		&trace->stacks.nodes.items[table_get(samples, SAMPLE_STACK, row)];

	return trace->stacks.frames.items[node->frame];
}

static void
assert_text(const struct trace *trace, int64_t id, const char *wanted)
{
	assert_string_equal(trace_text(trace, (string_id) id), wanted);
}

/* `wanted` is the names from the leaf up, each followed by a blank. */
static void
assert_stack(const struct trace *trace, int64_t stack, const char *wanted)
{
	const struct stacks *stacks = &trace->stacks;
	struct buffer names = { 0 };

	for (; stack; stack = stacks->nodes.items[stack].parent) {
		function_id id = stacks->frames.items[stacks->nodes.items[stack].frame].function;

		buffer_printf(&names, "%s ", trace_text(trace, stacks->functions.items[id].name));
	}
	assert_string_equal(buffer_text(&names), wanted);
	buffer_free(&names);
}

static void
assert_column(const struct table *table, int column, const int64_t *wanted, size_t count)
{
	assert_int_equal(table->count, count);
	for (size_t row = 0; row < count; row++)
		assert_int_equal(table_get(table, column, row), wanted[row]);
}

#define ASSERT_COLUMN(table, column, ...)                        \
	assert_column(table, column, (int64_t[]){ __VA_ARGS__ }, \
		      COUNT_OF(((int64_t[]){ __VA_ARGS__ })))

static void
check_tables(struct trace *trace)
{
	const struct table *samples = samples_of(trace, 0, "cpu");
	struct frame work = leaf(trace, samples, 1);
	struct function function = trace->stacks.functions.items[work.function];

	assert_string_equal(trace->format, "firefox");
	assert_int_equal(trace->integrity, TRACE_WHOLE);
	ASSERT_COLUMN(samples, SAMPLE_TIME, 1000000, 3000000, 5000000);
	ASSERT_COLUMN(samples, SAMPLE_IDLE, 0, 0, 1);
	assert_stack(trace, table_get(samples, SAMPLE_STACK, 1), "work main ");
	assert_stack(trace, table_get(samples, SAMPLE_STACK, 2), "shop+0x10 main ");
	assert_text(trace, leaf(trace, samples, 2).category, "Idle");
	assert_text(trace, work.subcategory, "JIT");
	assert_text(trace, function.file, "a.js");
	assert_true(work.line == 7 && work.flags == FRAME_INLINED);
	assert_true(function.line == 5 && function.flags == FUNCTION_SCRIPT);
	assert_text(trace, trace->categories.items[0].key, "Other");
	assert_text(trace, trace->build_ids.items[0].value, "12ab");
	assert_int_equal(trace->metrics.items[0].interval, 2 * MILLISECOND);
	assert_int_equal(trace_wall_time(trace, trace->start), 1700000000001 * MILLISECOND);
	trace_release(trace);
}

TEST(every_version_reads_alike)
{
	check_tables(load_json(THREAD(SAMPLES)));
	check_tables(load_json(
		"{" META(24) ",'threads':[{" SAMPLES "," LIBS "," OLD_TABLES
			     ",'stringTable':{'_array':['main','work','0x10','a.js']}}]}"));
	check_tables(load_json("{'threads':[{" OLD_TABLES "," SAMPLES "}],'shared':{" STRINGS
			       "}," LIBS "," META(57) "}"));

	struct trace *trace = load_json("{'shared':{" NEW_TABLES "," STRINGS "}," LIBS "," META(
		99) ",'threads':[{'samples':{'stack':[0,1,2],'timeDeltas':[1,2,2]}}]}");

	assert_text(trace, trace->sources.items[0].value, "f()");
	assert_non_null(strstr(trace->notices.items[0], "version 99"));
	check_tables(trace);
}

/* Slab 0 is the root, and slab 1 holds the 16-bit numbers 1, 3 and 5. */
static void
add_container(struct buffer *out, const char *root)
{
	uint32_t size = (uint32_t) strlen(root);
	const uint32_t words[] = { 1, 2, 0, 10, 50, size, 3, 44, 6 };

	buffer_append(out, "\xdc\xdfJSLB\x01", 8);
	for (size_t i = 0; i < COUNT_OF(words); i++)
		buffer_append(out, &(uint32_t){ htole32(words[i]) }, 4);
	buffer_append(out, "\1\0\3\0\5", 6);
	add_json(out, root);
}

static void
check_fault(struct trace *trace, const char *cause)
{
	bool is_told = false;

	assert_int_equal(trace->integrity, TRACE_PARTIAL);
	array_each (notice, &trace->notices)
		is_told |= strstr(*notice, cause) != NULL;
	if (!is_told)
		fail_msg("no notice says '%s'", cause);
	trace_release(trace);
}

TEST(slabs_stand_for_columns)
{
	struct buffer out = { 0 };

	add_container(&out, THREAD("'samples':{'stack':[0,1,2],'time':{'$s':1}}"));
	check_tables(load_recording(&out));
	add_container(&out, THREAD(SAMPLES ",'x':{'$s':0}"));
	check_fault(load_recording(&out), "byte 20: slab 0 is included in itself");
	add_container(&out, THREAD(SAMPLES ",'x':{'$s':2}"));
	check_fault(load_recording(&out), "slab 2 is wanted");
	buffer_free(&out);
}

TEST(a_sidecar_names_addresses)
{
	struct buffer out = { 0 };
	struct error error;

	add_json(&out, "{'string_table':['nap'],'data':[{'debug_id':'ab-120',"
		       "'symbol_table':[{'symbol':0}],'known_addresses':[[16,0]]}]}");
	save_recording(&out, "p.syms.json", false);
	add_json(&out, THREAD(SAMPLES));
	save_recording(&out, "p.json", false);

	struct load_request request = { .paths = (const char *[]){ "p.json" }, .path_count = 1 };
	struct trace *trace = load_trace(&request, NULL, &error);

	assert_stack(trace, table_get(samples_of(trace, 0, "cpu"), SAMPLE_STACK, 2), "nap main ");
	trace_release(trace);
	buffer_free(&out);
}

#define GECKO(start, pid, rest)                                                                  \
	"{'meta':{'version':36,'stackwalk':1,'startTime':" #start "},'libs':[{'path':'/l/c.so'," \
	"'start':4096,'end':8192,'offset':256}],'threads':[{'pid':" #pid ",'tid':" #pid ","      \
	"'samples':{'data':[[4,1]],'schema':{'stack':0,'time':1}},"                              \
	"'markers':{'schema':{'name':0,'startTime':1,'phase':2,'data':3},'data':[[0,1,0,"        \
	"{'type':'JS allocation','size':64,'className':'Map','stack':{'samples':{"               \
	"'schema':{'stack':0},'data':[[1]]}}}]]},"                                               \
	"'stackTable':{'schema':{'frame':0,'prefix':1},'data':[[0],[1,0],[2,1],[3,2],[3,3]]},"   \
	"'frameTable':{'schema':{'location':0,'line':1},'data':[[0],[1,9],[2],[3]]},"            \
	"'stringTable':['f(int) (in /l/c.so) + 4','get (x) (a -> b.js:3:4)[2]','c.js:1',"        \
	"'0x1010']}]" rest "}"

TEST(gecko_rows_and_processes)
{
	struct trace *trace = load_json(GECKO(100, 1, ",'processes':[" GECKO(110, 2, "") "]"));
	const struct table *child = samples_of(trace, 1, "cpu");
	const struct table *allocations = samples_of(trace, 0, "js-allocations");
	struct frame get = leaf(trace, allocations, 0);
	struct function function = trace->stacks.functions.items[get.function];

	assert_string_equal(trace->format, "gecko");
	ASSERT_COLUMN(child, SAMPLE_TIME, 11 * MILLISECOND);
	assert_stack(trace, table_get(child, SAMPLE_STACK, 0),
		     "c.so+0x110 c.so+0x10f (root scope) c.js get (x) f(int) ");
	ASSERT_COLUMN(allocations, SAMPLE_WEIGHT, 64);
	assert_text(trace, function.file, "b.js");
	assert_true(function.line == 3 && function.column == 4 && get.line == 9);
	assert_int_equal(trace->event_types.count, 0);
	assert_int_equal(trace_wall_time(trace, trace->start), NONE);
	trace_release(trace);
}

TEST(weights_and_arguments)
{
	/* At offset 4, the three arguments 7, true and "hi". */
	struct trace *trace = load_json(
		THREAD("'samples':{'stack':[0,null,1],'time':[1,2,3],'weight':[2,9,-0.25],"
		       "'threadCPUDelta':[5,6,7],'argumentValues':[null,null,4]},"
		       "'tracedValuesBuffer':'AgAAAAMAAACBEgYCAGhp'"));
	const struct table *samples = samples_of(trace, 0, "cpu");

	ASSERT_COLUMN(samples, SAMPLE_WEIGHT, 2, 0, -1);
	ASSERT_COLUMN(samples, SAMPLE_FRACTION, 0, 0, 750000000);
	ASSERT_COLUMN(samples_of(trace, 0, "cpu-time"), SAMPLE_WEIGHT, 7000);
	assert_text(trace, table_get(samples, SAMPLE_ARGUMENTS, 2), "7, true, \"hi\"");
	trace_release(trace);
	trace = load_json(THREAD(
		"'samples':{'stack':[0],'time':[1],'weight':[1.5],'weightType':'tracing-ms'}"));
	ASSERT_COLUMN(samples_of(trace, 0, "wall"), SAMPLE_WEIGHT, 1500000);
	trace_release(trace);
}

/* Address 8 is allocated twice and freed once, and address 9 only freed. */
TEST(frees_match_the_latest_allocation)
{
	struct trace *trace =
		load_json(THREAD("'nativeAllocations':{'time':[1,2,3,4],'stack':[0,1,2,2],"
				 "'weight':[10,20,-20,-5],'memoryAddress':[8,8,8,9]}"));
	const struct table *freed = samples_of(trace, 0, "native-deallocations-memory");

	ASSERT_COLUMN(samples_of(trace, 0, "native-allocations"), SAMPLE_WEIGHT, 10, 20);
	ASSERT_COLUMN(samples_of(trace, 0, "native-deallocations-sites"), SAMPLE_WEIGHT, -20, -5);
	ASSERT_COLUMN(samples_of(trace, 0, "native-retained-allocations"), SAMPLE_RELEASED, NONE,
		      3 * MILLISECOND);
	ASSERT_COLUMN(freed, SAMPLE_WEIGHT, -20);
	assert_stack(trace, table_get(freed, SAMPLE_STACK, 0), "work main ");
	trace_release(trace);
}

static int64_t
field_of(const struct trace *trace, const struct event_type *type, const char *name, size_t row)
{
	array_each (field, &type->fields)
		if (strcmp(trace_text(trace, field->name), name) == 0)
			return table_get(&type->rows,
					 EVENT_FIELDS + (int) (field - type->fields.items), row);
	return NONE;
}

TEST(markers_pair_and_follow_their_schema)
{
	struct trace *trace = load_json(THREAD(
		SAMPLES
		",'markers':{'name':[0,0,0,0,1],'phase':[2,2,3,3,2],'category':[2,2],"
		"'startTime':[1,2,0,0,4],'endTime':[0,0,3,5,0],'data':["
		"{'type':'Query','sql':3,'wait':1,'cause':{'stack':1}},{'type':'Query'},null,"
		"{'type':'Query','wait':2,'hit':true,'rows':[1,{'a':2}]}]}"));
	const struct event_type *queries = trace->event_types.items, *plain = queries + 1;

	ASSERT_COLUMN(&queries->rows, EVENT_DURATION, 4 * MILLISECOND, MILLISECOND);
	assert_text(trace, table_get(&queries->rows, EVENT_NAME, 0), "main: a.js hit");
	assert_int_equal(field_of(trace, queries, "wait", 0), 2 * MICROSECOND);
	assert_text(trace, field_of(trace, queries, "category", 0), "JS");
	assert_text(trace, field_of(trace, queries, "rows", 0), "[1, {a: 2}]");
	assert_stack(trace, field_of(trace, queries, "stack", 0), "work main ");
	ASSERT_COLUMN(&plain->rows, EVENT_DURATION, MILLISECOND);
	assert_int_equal(field_of(trace, plain, "incomplete", 0), 1);
	trace_release(trace);
}

TEST(old_markers_and_requests)
{
	struct trace *trace = load_json(THREAD(
		"'markers':{'name':[0,0,1,1],'time':[1,3,0,0],'data':["
		"{'type':'tracing','interval':'start'},{'type':'tracing','interval':'end'},"
		"{'type':'Network','id':7,'status':'STATUS_STOP','startTime':5,'endTime':9},"
		"{'type':'Network','id':7,'status':'STATUS_START','startTime':4,'endTime':5}]}"));

	ASSERT_COLUMN(&trace->event_types.items[0].rows, EVENT_DURATION, 2 * MILLISECOND);
	ASSERT_COLUMN(&trace->event_types.items[1].rows, EVENT_DURATION, 5 * MILLISECOND);
	trace_release(trace);
}

TEST(counters_are_sums_or_rates)
{
	struct trace *trace = load_json("{" META(
		49) ",'threads':[],'counters':[{'name':'malloc','category':'Memory','pid':7,"
		    "'sampleGroups':[{'samples':{'time':[0,1,2],'count':[99,-3,10]}}]},"
		    "{'name':'net','category':'Bandwidth',"
		    "'samples':{'timeDeltas':[0,2,1],'count':[99,10,1]}}]}");

	assert_text(trace, trace->counters.items[0].name, "malloc 7");
	ASSERT_COLUMN(&trace->counters.items[0].levels, LEVEL_VALUE, 3, 0, 10);
	ASSERT_COLUMN(&trace->counters.items[1].levels, LEVEL_VALUE, 5000, 1000, 0);
	trace_release(trace);
}

TEST(faults_are_placed_and_explained)
{
	check_fault(load_json("{'threads':[{'samples':{'stack':[0,3]}," OLD_TABLES "," STRINGS
			      "}]," LIBS "}"),
		    "offset 23 refers to stack 3, but there are 3");
	check_fault(load_json(THREAD(SAMPLES ",'stackTable':{'frame':[0,0,0],'prefix':[1,0]}")),
		    "gives stack 0 the parent 1");
	check_fault(load_json(THREAD("'samples':{'stack':[0],'time':[1e300]}")), "out of range");
	check_fault(load_json(THREAD(SAMPLES) "}"), "byte ");
	check_fault(load_json(THREAD("'samples':{'schema':{'stack':0,'time':'1'},'data':[[0,5]]}")),
		    "places the column \"time\" by something other than a number");
}

/* Under the sanitizers, this shows that no cut and no changed byte gets past the checks. */
TEST(damage_ends_cleanly)
{
	static const char *const texts[] = { THREAD(SAMPLES), GECKO(1, 1, "") };
	struct load_request request = { .paths = (const char *[]){ "p" }, .path_count = 1 };
	struct buffer out = { 0 };
	uint64_t seed = 1;

	for (int round = 0; round < 300; round++) {
		struct error error = { "" };

		add_json(&out, texts[round % 2]);
		out.bytes[random_below(&seed, out.size)] = "9-[]{}\",0"[random_below(&seed, 9)];
		if (round % 3 == 0)
			buffer_truncate(&out, random_below(&seed, out.size));
		save_recording(&out, "p", false);

		struct trace *trace = load_trace(&request, NULL, &error);

		assert_true(trace || *error.message);
		assert_true(!trace || round % 3 != 0 || trace->integrity != TRACE_WHOLE);
		trace_release(trace);
	}
	buffer_free(&out);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_version_reads_alike),
		cmocka_unit_test(slabs_stand_for_columns),
		cmocka_unit_test(a_sidecar_names_addresses),
		cmocka_unit_test(gecko_rows_and_processes),
		cmocka_unit_test(weights_and_arguments),
		cmocka_unit_test(frees_match_the_latest_allocation),
		cmocka_unit_test(markers_pair_and_follow_their_schema),
		cmocka_unit_test(old_markers_and_requests),
		cmocka_unit_test(counters_are_sums_or_rates),
		cmocka_unit_test(faults_are_placed_and_explained),
		cmocka_unit_test(damage_ends_cleanly),
	};

	return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
