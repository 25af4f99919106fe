/* The profiler's samples, and the libraries that their native addresses are in. */
#include "formats/v8/log.h"

enum {
	MOST_FRAMES = 255, /* V8 drops the root end of a deeper stack. */
	USUAL_INTERVAL = 1000000,
	GAPS_COMPARED = 1024,
};

static enum vm_state
state_of(int64_t number)
{
	static const enum vm_state states[] = {
		VM_SCRIPT,   VM_COLLECTING, VM_PARSING, VM_COMPILING, VM_OPTIMISING, VM_OTHER,
		VM_EXTERNAL, VM_WAITING,    VM_IDLE,    VM_LOGGING,   VM_IDLE,
	};

	return number >= 0 && number < (int64_t) COUNT_OF(states) ? states[number] : VM_OTHER;
}

/* A library that is listed again gets the union of its ranges. */
void
v8_read_library(struct v8_log *log, struct fields *fields)
{
	struct v8_library library = { .path = v8_unescape(log, take_text(fields)) };

	library.start = take_address(fields);
	library.end = take_address(fields);
	if (fields->problem || library.end <= library.start)
		return;
	array_push(
		&log->part->binaries,
		(struct binary){ .path = library.path, .code_end = library.end - library.start });

	uint32_t known = code_map_find_start(&log->library_map, library.start);

	if (known)
		library.end = MAX(library.end, log->libraries.items[known - 1].end);
	array_push(&log->libraries, library);
	code_map_put(&log->library_map, (uint32_t) log->libraries.count, library.start,
		     (uint32_t) MIN(library.end - library.start, UINT32_MAX));
}

void
v8_read_profiler(struct v8_log *log, struct fields *fields)
{
	if (line_is(take_text(fields), "begin"))
		log->interval = take_time(fields);
}

static frame_id
native_frame(struct v8_log *log, uint64_t address)
{
	uint32_t number = code_map_find(&log->library_map, address);

	if (!number)
		return 0;

	const struct v8_library *library = &log->libraries.items[number - 1];

	return part_address_frame(log->part, (struct address){ .value = address - library->start,
							       .library = library->path });
}

static uint32_t
offset_of(const struct v8_log *log, const struct v8_step *step, bool is_leaf)
{
	return is_leaf ? (uint32_t) (step->address - step->start)
		       : v8_call_offset(log, step->code, step->address);
}

static struct v8_step
resolve(struct v8_log *log, uint64_t address, bool is_leaf)
{
	address = v8_original_builtin(log, address);

	struct v8_step step = { .address = address,
				.code = code_map_find(&log->code_map, address) };

	if (step.code) {
		step.start = log->code_map.ranges.items[step.code].start;
		step.frame = v8_frame_at(log, step.code, offset_of(log, &step, is_leaf));
	} else {
		step.frame = native_frame(log, address);
	}
	return step;
}

static struct v8_step *
remembered_step(struct v8_log *log, uint64_t address)
{
	return &log->ticks.remembered[hash_mix(0, address) % REMEMBERED_STEPS];
}

/* Most return addresses recur, and mean the same for as long as their code stays put. */
static struct v8_step
resolve_caller(struct v8_log *log, uint64_t address)
{
	struct v8_step *step = remembered_step(log, address);
	const struct code_range *ranges = log->code_map.ranges.items;

	if (step->address != address || !step->code || !ranges[step->code].size ||
	    ranges[step->code].start != step->start)
		*step = resolve(log, address, false);
	return *step;
}

static bool
is_script(const struct v8_log *log, const struct v8_step *step)
{
	return log->codes.items[step->code].function;
}

/* Returns how many there were. All are fetched from memory together, before any is resolved. */
static size_t
take_callers(struct v8_log *log, struct fields *fields, uint64_t base)
{
	struct v8_ticks *ticks = &log->ticks;
	size_t first = ticks->steps.count;

	while (!fields->ended) {
		uint64_t address;

		if (scan_prefix(&fields->rest, "+"))
			address = base += take_address(fields);
		else if (scan_prefix(&fields->rest, "-"))
			address = base -= take_address(fields);
		else
			address = take_address(fields);
		__builtin_prefetch(remembered_step(log, address));
		array_push(&ticks->steps, (struct v8_step){ .address = address });
	}
	for (size_t i = first; i < ticks->steps.count; i++)
		ticks->steps.items[i] = resolve_caller(log, ticks->steps.items[i].address);
	return ticks->steps.count - first;
}

static frame_id
label_frame(struct v8_log *log, string_id name, string_id category, uint32_t flags)
{
	struct stacks *stacks = &log->part->stacks;
	function_id function =
		stacks_function(stacks, (struct function){ .name = name, .flags = flags });

	return stacks_frame(stacks, (struct frame){ .function = function, .category = category });
}

/* What a stack hangs from, as in a .cpuprofile, when that is no script; or 0. */
static frame_id
root_frame(struct v8_log *log, const struct sample *sample, size_t callers)
{
	const struct v8_names *names = &log->names;

	if (callers >= MOST_FRAMES)
		return label_frame(log, v8_word(log, "(truncated)"), names->other_category,
				   FUNCTION_SCRIPT_RELEVANT);
	if (sample->code)
		return 0;
	if (sample->state == VM_COLLECTING)
		return label_frame(log, names->collector, names->collector_category,
				   FUNCTION_SCRIPT_RELEVANT);
	if (sample->idle)
		return label_frame(log, names->idle, names->idle_category, 0);
	return label_frame(log, names->program, names->other_category, 0);
}

/* Ticks in a row share most of their stacks, which then need no looking up. */
static stack_id
build_stack(struct v8_log *log)
{
	struct v8_ticks *ticks = &log->ticks;
	stack_id stack = 0;
	size_t depth = 0;

	for (size_t i = ticks->steps.count; i-- > 0;) {
		frame_id frame = ticks->steps.items[i].frame;

		if (!frame)
			continue;
		if (depth == ticks->path.count || ticks->path.items[depth].frame != frame) {
			ticks->path.count = depth;
			array_push(&ticks->path,
				   (struct stack){ stacks_push(&log->part->stacks, stack, frame),
						   frame });
		}
		stack = ticks->path.items[depth++].parent;
	}
	return stack;
}

static void
add_tick(struct v8_log *log, struct sample *sample, size_t callers)
{
	struct v8_ticks *ticks = &log->ticks;
	struct v8_step *leaf = ticks->steps.items;

	array_each (step, &ticks->steps) {
		if (!is_script(log, step))
			continue;
		sample->code = step->code;
		sample->offset = offset_of(log, step, step == leaf) * 2 + (step != leaf);
		break;
	}
	if (sample->idle && !sample->code)
		ticks->steps.count = 0;
	else if (!leaf->frame)
		leaf->frame = label_frame(log, v8_word(log, "(unknown)"), 0, 0);
	array_push(&ticks->steps, (struct v8_step){ .frame = root_frame(log, sample, callers) });
	sample->stack = build_stack(log);
	part_add_sample(log->part, ticks->metric, sample);
	ticks->truncated += callers >= MOST_FRAMES;
	array_push(&ticks->gaps, sample->time - ticks->last_time);
	ticks->last_time = sample->time;
}

void
v8_read_tick(struct v8_log *log, struct fields *fields)
{
	uint64_t leaf = take_address(fields);
	struct sample sample = { .time = take_time(fields), .track = log->track, .weight = 1 };
	bool is_external = take_number(fields);
	uint64_t other = take_address(fields);

	sample.state = state_of(take_number(fields));
	sample.idle = sample.state == VM_IDLE;

	bool overflowed = line_starts(fields->rest, "overflow");

	if (overflowed)
		take_text(fields);
	leaf = is_external ? other : leaf;
	log->ticks.steps.count = 0;
	array_push(&log->ticks.steps, resolve(log, leaf, true));
	/* The top of the stack may be the return address of code that has no frame. */
	if (!is_external && other) {
		struct v8_step top = resolve_caller(log, other);

		if (is_script(log, &top))
			array_push(&log->ticks.steps, top);
	}

	size_t callers = take_callers(log, fields, leaf);

	if (!v8_accept(log, fields, sample.time))
		return;
	log->ticks.overflows += overflowed;
	add_tick(log, &sample, callers);
}

static int
compare_gaps(const void *a, const void *b)
{
	return COMPARE(*(const int64_t *) a, *(const int64_t *) b);
}

/* The sampler sleeps for its interval between ticks, so the real period is longer. */
static int64_t
measure_interval(struct v8_log *log)
{
	struct v8_ticks *ticks = &log->ticks;
	int64_t nominal = log->interval ? log->interval : USUAL_INTERVAL;
	size_t stride = ticks->gaps.count / GAPS_COMPARED + 1, count = 0;

	for (size_t i = 1; i < ticks->gaps.count; i += stride)
		ticks->gaps.items[count++] = ticks->gaps.items[i];
	ticks->gaps.count = count;
	array_sort(&ticks->gaps, compare_gaps);
	/* A process that mostly sleeps has longer gaps still, which are no period. */
	if (count == 0 || ticks->gaps.items[count / 2] - USUAL_INTERVAL > 2 * nominal)
		return nominal;
	return MAX(ticks->gaps.items[count / 2], nominal);
}

void
v8_finish_ticks(struct v8_log *log)
{
	struct v8_ticks *ticks = &log->ticks;
	struct metric *metric = &log->part->metrics.items[ticks->metric].metric;

	metric->interval = measure_interval(log);
	metric->omits_sleep = true;
	if (ticks->truncated > 0)
		part_note(log->part, TRACE_WHOLE,
			  "V8 kept only the innermost %d frames in %s of the ticks; they are under "
			  "(truncated)",
			  MOST_FRAMES, format_count((double) ticks->truncated).text);
	log->part->lost_data |= ticks->overflows > 0;
	if (ticks->overflows > 0)
		part_note(log->part, TRACE_WHOLE,
			  "V8's queue overflowed, losing samples, at %s of the ticks",
			  format_count((double) ticks->overflows).text);
}
