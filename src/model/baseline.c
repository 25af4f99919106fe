#include "model/baseline.h"

#include "base/buffer.h"
#include "base/text.h"
#include "model/labels.h"

#include <ctype.h>

/* What is known of the functions that share a name. */
enum {
	NAME_SEEN = 1 << 0,
	NAME_AMBIGUOUS = 1 << 1, /* One trace has it in two files. */
	NAME_FILELESS = 1 << 2,  /* Some function of the name has no file to tell it by. */
};

struct matching {
	struct trace *trace;
	struct map names;     /* From a lasting name to the flags above. */
	struct map functions; /* From a lasting name, with its file if need be, to a function. */
};

/* The length of a name without what changes from build to build: "tax (billing.py:2)" is "tax",
 * and "(anonymous) cart.js:7:3" is "(anonymous) cart.js". */
static size_t
lasting_size(const char *name)
{
	size_t size = strlen(name), end = size - ends_with(name, ")"), kept = end;

	for (size_t at = end;
	     at > 0 && (isdigit((unsigned char) name[at - 1]) || name[at - 1] == ':'); at--)
		if (name[at - 1] == ':' && isdigit((unsigned char) name[at]))
			kept = at - 1;
	if (kept == end || kept == 0)
		return size;
	for (size_t at = kept; end < size && at > 1; at--)
		if (name[at - 1] == '(' && name[at - 2] == ' ')
			return at - 2;
	return end < size ? size : kept;
}

static uint64_t
name_key(const struct trace *trace, const struct function *function)
{
	const char *name = trace_text(trace, function->name);

	return hash_bytes(name, lasting_size(name));
}

static uint64_t
file_key(const struct trace *trace, const struct function *function)
{
	const char *file = base_name(trace_text(trace, function->file));

	return hash_bytes(file, strlen(file)) | 1;
}

static void
survey_names(struct matching *matching, const struct trace *trace)
{
	struct map files = { 0 };

	array_each (function, &trace->stacks.functions) {
		uint64_t name = name_key(trace, function), file = file_key(trace, function);
		uint64_t flags = map_get(&matching->names, name) | NAME_SEEN,
			 before = map_get(&files, name);

		flags |= function->file ? 0 : NAME_FILELESS;
		flags |= before && before != file ? NAME_AMBIGUOUS : 0;
		map_put(&files, name, file);
		map_put(&matching->names, name, flags);
	}
	map_free(&files);
}

static string_id
adopt_string(struct trace *trace, const struct trace *owner, string_id id)
{
	return strings_intern(&trace->strings, trace_text(owner, id),
			      strings_size(&owner->strings, id));
}

static function_id
match_function(struct matching *matching, const struct trace *owner, struct function function)
{
	struct trace *trace = matching->trace;
	const char *name = trace_text(owner, function.name);
	uint64_t key = name_key(owner, &function);

	if ((map_get(&matching->names, key) & (NAME_AMBIGUOUS | NAME_FILELESS)) == NAME_AMBIGUOUS)
		key = hash_mix(key, file_key(owner, &function));
	if (!map_get(&matching->functions, key)) {
		function.name = strings_intern(&trace->strings, name, lasting_size(name));
		function.file = adopt_string(trace, owner, function.file);
		function.library = adopt_string(trace, owner, function.library);
		map_put(&matching->functions, key, trace->stacks.functions.count);
		array_push(&trace->stacks.functions, function);
	}
	return (function_id) map_get(&matching->functions, key);
}

/* Adds the frames of `owner`, whose functions are `functions`, to the trace's. */
static void
adopt_frames(struct matching *matching, const struct trace *owner, const struct stacks *own)
{
	struct trace *trace = matching->trace;
	function_id *matches = allocate(own->functions.count, sizeof(*matches));

	for (size_t id = 1; id < own->frames.count; id++) {
		struct frame frame = own->frames.items[id];

		if (!matches[frame.function])
			matches[frame.function] = match_function(
				matching, owner, own->functions.items[frame.function]);
		frame.function = matches[frame.function];
		frame.file = adopt_string(trace, owner, frame.file);
		frame.category = adopt_string(trace, owner, frame.category);
		frame.subcategory = adopt_string(trace, owner, frame.subcategory);
		frame.inlinee = 0;
		array_push(&trace->stacks.frames, frame);
	}
	free(matches);
}

/* The base's frames and stacks go after the trace's own, unmerged, since call nodes go by function
 * anyway. Returns what to add to the id of one of its stacks. */
static stack_id
unite_stacks(struct trace *trace, const struct trace *base)
{
	struct matching matching = { .trace = trace };
	struct stacks own = trace->stacks;
	frame_id frames = (frame_id) own.frames.count - 1;
	stack_id stacks = (stack_id) own.nodes.count - 1;

	survey_names(&matching, trace);
	survey_names(&matching, base);
	trace->stacks = (struct stacks){ .nodes = own.nodes };
	array_extend(&trace->stacks.functions, 1);
	array_extend(&trace->stacks.frames, 1);
	adopt_frames(&matching, trace, &own);
	adopt_frames(&matching, base, &base->stacks);
	for (size_t id = 1; id < base->stacks.nodes.count; id++) {
		struct stack node = base->stacks.nodes.items[id];

		array_push(&trace->stacks.nodes,
			   (struct stack){ node.parent ? node.parent + stacks : 0,
					   node.frame + frames });
	}
	stacks_add_libraries(&trace->stacks);
	array_free(&own.functions);
	array_free(&own.frames);
	map_free(&matching.names);
	map_free(&matching.functions);
	return stacks;
}

static void
adopt_samples(struct trace *trace, const struct trace *base, struct table *samples, stack_id offset)
{
	static const int strings[] = { SAMPLE_SITE, SAMPLE_LABELS, SAMPLE_ARGUMENTS };
	struct table adopted;

	table_init(&adopted, samples->width);
	for (size_t at = 0; at < samples->count; at++) {
		int64_t *row = table_add_row(&adopted);

		for (int column = 0; column < samples->width; column++)
			row[column] = table_get(samples, column, at);
		row[SAMPLE_STACK] += row[SAMPLE_STACK] ? offset : 0;
		for (size_t i = 0; i < COUNT_OF(strings); i++)
			row[strings[i]] = adopt_string(trace, base, (string_id) row[strings[i]]);
	}
	table_seal(&adopted);
	table_free(samples);
	*samples = adopted;
}

void
trace_attach_baseline(struct trace *trace, struct trace *base)
{
	struct trace *baseline = trace_retain(allocate(1, sizeof(*baseline)));
	stack_id offset = unite_stacks(trace, base);

	array_each (metric, &base->metrics) {
		array_push(&baseline->metrics, *metric);
		array_last(&baseline->metrics)->name = adopt_string(trace, base, metric->name);
		array_last(&baseline->metrics)->baseline = 0;
	}
	array_each (track, &base->tracks) {
		for (size_t metric = 0; metric < base->metrics.count; metric++)
			adopt_samples(trace, base, &track->samples[metric], offset);
		array_push(&baseline->tracks,
			   (struct track){ .key = track->key,
					   .name = adopt_string(trace, base, track->name),
					   .group = adopt_string(trace, base, track->group),
					   .samples = track->samples });
		track->samples = allocate(base->metrics.count, sizeof(*track->samples));
	}
	array_each (notice, &base->notices)
		array_push(&trace->notices, copy_string(*notice));
	trace->lost_data |= base->lost_data;
	trace->lacks_names |= base->lacks_names;
	trace->integrity = MAX(trace->integrity, base->integrity);
	baseline->format = base->format;
	baseline->title = copy_string(base->title);
	baseline->start = base->start;
	baseline->end = base->end;
	baseline->duration = base->duration;
	array_each (file, &base->files)
		array_push(&baseline->files, copy_string(*file));
	index_labels(trace, baseline);
	baseline->strings = trace->strings;
	baseline->stacks = trace->stacks;
	trace->baseline = baseline;
	trace_release(base);
}
