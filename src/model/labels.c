#include "model/labels.h"

#include <inttypes.h>
#include <stdio.h>

struct labeller {
	struct trace *trace;
	struct map places; /* From a key and a value to their label. */
	struct buffer name;
};

static void
append_without(struct buffer *set, const char *text, const char *punctuation, const char *ending)
{
	size_t start = set->size;

	buffer_add(set, text);
	for (char *at = set->bytes + start; (at = strpbrk(at, punctuation));)
		*at = ' ';
	buffer_add(set, ending);
}

void
labels_append(struct buffer *set, const char *key, const char *value)
{
	if (!*key || !*value)
		return;
	append_without(set, key, "=\n", "=");
	append_without(set, value, "\n", "\n");
}

frame_id
add_root_frame(struct trace *trace, const char *name)
{
	struct stacks *stacks = &trace->stacks;

	array_push(&stacks->functions,
		   (struct function){ .name = strings_add(&trace->strings, name),
				      .flags = FUNCTION_LABEL | FUNCTION_SCRIPT_RELEVANT });
	array_push(&stacks->frames,
		   (struct frame){ .function = (function_id) stacks->functions.count - 1 });
	return (frame_id) stacks->frames.count - 1;
}

static uint64_t
pair_of(string_id key, string_id value)
{
	return (uint64_t) key << 32 | value;
}

static uint32_t
add_label(struct labeller *labeller, string_id key, string_id value)
{
	struct trace *trace = labeller->trace;
	uint64_t pair = pair_of(key, value);

	if (map_get(&labeller->places, pair))
		return (uint32_t) map_get(&labeller->places, pair);
	buffer_truncate(&labeller->name, 0);
	if (value)
		buffer_printf(&labeller->name, "[%s: %s]", trace_text(trace, key),
			      trace_text(trace, value));
	else
		buffer_printf(&labeller->name, "[no %s]", trace_text(trace, key));
	map_put(&labeller->places, pair, trace->labels.count);
	array_push(&trace->labels,
		   (struct label){ key, value, add_root_frame(trace, labeller->name.bytes) });
	return (uint32_t) trace->labels.count - 1;
}

static void
add_set(struct labeller *labeller, string_id set)
{
	struct trace *trace = labeller->trace;
	const char *line = trace_text(trace, set);

	if (!set || map_get(&trace->label_sets, set))
		return;
	map_put(&trace->label_sets, set, trace->label_lists.count);
	for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
		const char *equals = memchr(line, '=', (size_t) (end - line));

		if (!equals)
			continue;

		string_id key = strings_intern(&trace->strings, line, (size_t) (equals - line));
		string_id value =
			strings_intern(&trace->strings, equals + 1, (size_t) (end - equals - 1));

		add_label(labeller, key, 0);
		array_push(&trace->label_lists, add_label(labeller, key, value));
	}
	array_push(&trace->label_lists, 0);
}

static void
add_sample_sets(struct labeller *labeller, const struct table *samples)
{
	for (size_t first = 0; first < samples->count; first += BLOCK_ROWS) {
		const struct block *block = table_block(samples, SAMPLE_LABELS, first);

		for (size_t i = 0; block->max > 0 && i < MIN(BLOCK_ROWS, samples->count - first);
		     i++)
			add_set(labeller, (string_id) block_get(block, i));
	}
}

/* A name, an id, or both. An id of 0 is one that was not recorded. */
static void
append_identity(struct buffer *set, const char *key, const char *name, int64_t id)
{
	char *both = format_string("%s%s%" PRId64, name, *name ? " " : "", id);

	labels_append(set, key, id ? both : name);
	free(both);
}

static string_id
track_labels(struct trace *trace, const struct track *track)
{
	struct buffer set = { 0 };

	if (track->key.kind == TRACK_WORKER)
		buffer_printf(&set, "thread=w%" PRId64 "\n", track->key.id);
	else
		append_identity(&set, "thread", trace_text(trace, track->name), track->key.id);
	append_identity(&set, "process", trace_text(trace, track->group), track->key.process);

	string_id id = strings_add(&trace->strings, buffer_text(&set));

	buffer_free(&set);
	return id;
}

void
share_labels(struct trace *to, const struct trace *from)
{
	to->labels = from->labels;
	to->label_lists = from->label_lists;
	to->label_sets = from->label_sets;
}

void
index_labels(struct trace *trace, struct trace *owner)
{
	struct labeller labeller = { .trace = trace };

	array_extend(&trace->labels, 1);
	array_extend(&trace->label_lists, 1);
	for (size_t i = 1; i < trace->labels.count; i++)
		map_put(&labeller.places,
			pair_of(trace->labels.items[i].key, trace->labels.items[i].value), i);
	array_each (track, &owner->tracks) {
		size_t samples = 0;

		for (size_t metric = 0; metric < owner->metrics.count; metric++) {
			add_sample_sets(&labeller, &track->samples[metric]);
			samples += track->samples[metric].count;
		}
		track->labels = samples > 0 ? track_labels(trace, track) : 0;
		add_set(&labeller, track->labels);
	}
	share_labels(owner, trace);
	map_free(&labeller.places);
	buffer_free(&labeller.name);
}

const struct label *
label_key(const struct trace *trace, const char *key)
{
	string_id id = strings_find(&trace->strings, key);

	array_each (label, &trace->labels)
		if (id && label->key == id && !label->value)
			return label;
	return NULL;
}
