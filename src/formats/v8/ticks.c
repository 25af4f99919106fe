/* The profiler's samples, and the libraries that their native addresses are in. */
#include "base/bytes.h"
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

static uint64_t
count_changes(const struct v8_log *log)
{
	return log->code_map.changes + log->library_map.changes;
}

static uint64_t
proviso_of(const struct v8_log *log, const struct v8_step *step)
{
	if (!step->code || step->is_guess)
		return count_changes(log);

	const struct code_range *range = &log->code_map.ranges.items[step->code];

	return range->size ? range->start : UINT64_MAX;
}

static struct v8_step
look_up(struct v8_log *log, uint64_t address, bool is_leaf)
{
	uint64_t original = v8_original_builtin(log, address);
	struct v8_step step = { .address = address,
				.code = code_map_find(&log->code_map, original),
				.is_leaf = is_leaf,
				.is_guess = original != address };

	if (step.code) {
		step.offset = is_leaf ? (uint32_t) (original -
						    log->code_map.ranges.items[step.code].start)
				      : v8_call_offset(log, step.code, original);
		step.frame = v8_frame_at(log, step.code, step.offset);
	} else {
		step.frame = native_frame(log, address);
	}
	step.proviso = proviso_of(log, &step);
	return step;
}

static struct v8_step *
remembered_step(struct v8_log *log, uint64_t address)
{
	return &log->ticks.remembered[hash_mix(0, address) % REMEMBERED_STEPS];
}

/* Most addresses recur. */
static struct v8_step
resolve(struct v8_log *log, uint64_t address, bool is_leaf)
{
	struct v8_step *step = remembered_step(log, address);

	if (step->address != address || step->is_leaf != is_leaf ||
	    step->proviso != proviso_of(log, step))
		*step = look_up(log, address, is_leaf);
	return *step;
}

static bool
is_script(const struct v8_log *log, const struct v8_step *step)
{
	return log->codes.items[step->code].function;
}

/* How many bytes both end with, in whole words. */
static size_t
common_tail(struct line text, const struct buffer *other)
{
	size_t most = MIN(line_size(text), other->size), size = 0;

	while (size + 8 <= most &&
	       load_u64(text.end - size - 8) == load_u64(other->bytes + other->size - size - 8))
		size += 8;
	return size;
}

/* Keeps the latest tick's callers as far as `text` has the same. Returns the size of their text. */
static size_t
keep_common_callers(struct v8_log *log, struct line text)
{
	struct v8_ticks *ticks = &log->ticks;
	size_t common = ticks->changes == count_changes(log) ? common_tail(text, &ticks->text) : 0;

	while (ticks->tails.count > 0 && *array_last(&ticks->tails) >= common)
		ticks->tails.count--;
	ticks->steps.count = ticks->tails.count;
	ticks->changes = count_changes(log);
	buffer_truncate(&ticks->text, 0);
	buffer_append(&ticks->text, text.at, line_size(text));
	return ticks->tails.count > 0 ? *array_last(&ticks->tails) : 0;
}

/* Turns round the callers from `first` on, which have only their addresses, and resolves them. */
static void
resolve_callers(struct v8_log *log, size_t first)
{
	struct v8_step *steps = log->ticks.steps.items;
	size_t *tails = log->ticks.tails.items;

	for (size_t low = first, high = log->ticks.tails.count; low < high--; low++) {
		uint64_t outer = steps[high].address;
		size_t tail = tails[high];

		steps[high] = resolve(log, steps[low].address, false);
		tails[high] = tails[low];
		steps[low] = resolve(log, outer, false);
		tails[low] = tail;
	}
}

/* All are fetched from memory together, before any is resolved. */
static void
take_callers(struct v8_log *log, struct fields *fields, uint64_t base)
{
	struct v8_ticks *ticks = &log->ticks;
	size_t kept = keep_common_callers(log, fields->rest), first = ticks->steps.count;
	bool any_relative = false;

	while (!fields->ended && (kept == 0 || line_size(fields->rest) > kept)) {
		array_push(&ticks->tails, line_size(fields->rest));

		int sign = scan_prefix(&fields->rest, "+") ? 1 : -scan_prefix(&fields->rest, "-");
		uint64_t address = take_address(fields);

		if (sign != 0)
			address = base += (uint64_t) sign * address;
		any_relative |= sign != 0;
		__builtin_prefetch(remembered_step(log, address));
		array_push(&ticks->steps, (struct v8_step){ .address = address });
	}
	if (any_relative || fields->problem)
		buffer_truncate(&ticks->text, 0);
	resolve_callers(log, first);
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

/* Adds a frame to the `depth` that the path has so far, and returns the new depth. */
static inline size_t
extend_path(struct v8_log *log, size_t depth, frame_id frame)
{
	struct v8_ticks *ticks = &log->ticks;

	if (frame && (depth == ticks->path.count || ticks->path.items[depth].frame != frame)) {
		stack_id parent = depth > 0 ? ticks->path.items[depth - 1].parent : 0;

		ticks->path.count = depth;
		array_push(&ticks->path,
			   (struct stack){ stacks_push(&log->part->stacks, parent, frame), frame });
	}
	return depth + (frame != 0);
}

static stack_id
build_stack(struct v8_log *log, const struct sample *sample, size_t callers)
{
	struct v8_ticks *ticks = &log->ticks;
	struct v8_step *leaf = array_last(&ticks->steps);
	size_t depth = extend_path(log, 0, root_frame(log, sample, callers));

	if (sample->idle && !sample->code)
		return ticks->path.items[0].parent;
	if (!leaf->frame)
		leaf->frame = label_frame(log, v8_word(log, "(unknown)"), 0, 0);
	array_each (step, &ticks->steps) {
		depth = extend_path(log, depth, step->frame);
		log->builtins.guesses += step->is_guess;
	}
	return ticks->path.items[depth - 1].parent;
}

static void
add_tick(struct v8_log *log, struct sample *sample)
{
	struct v8_ticks *ticks = &log->ticks;
	size_t callers = ticks->tails.count;

	for (size_t i = ticks->steps.count; i-- > 0 && !sample->code;) {
		const struct v8_step *step = &ticks->steps.items[i];

		if (is_script(log, step)) {
			sample->code = step->code;
			sample->offset = step->offset * 2 + !step->is_leaf;
		}
	}
	sample->stack = build_stack(log, sample, callers);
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
	__builtin_prefetch(remembered_step(log, leaf));
	take_callers(log, fields, leaf);
	if (!v8_accept(log, fields, sample.time))
		return;
	/* The top of the stack may be the return address of code that has no frame. */
	if (!is_external && other) {
		struct v8_step top = resolve(log, other, false);

		if (is_script(log, &top))
			array_push(&log->ticks.steps, top);
	}
	array_push(&log->ticks.steps, resolve(log, leaf, true));
	log->ticks.overflows += overflowed;
	add_tick(log, &sample);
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
