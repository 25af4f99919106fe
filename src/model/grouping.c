#include "model/grouping.h"

#include "model/labels.h"

struct grouper {
	struct trace *grouped;
	uint32_t absent;   /* The label of samples that lack the key. */
	struct map copies; /* From a label and a stack to the stack under that label. */
	ARRAY(stack_id) path;
	const struct progress *progress;
};

static uint32_t
label_in(const struct grouper *grouper, string_id set, uint32_t otherwise)
{
	const struct label *labels = grouper->grouped->labels.items;

	for (const uint32_t *place = labels_of(grouper->grouped, set); *place; place++)
		if (labels[*place].key == labels[grouper->absent].key)
			return *place;
	return otherwise;
}

static stack_id
regroup(struct grouper *grouper, uint32_t label, stack_id stack)
{
	struct stacks *stacks = &grouper->grouped->stacks;
	uint64_t group = (uint64_t) label << 32;
	stack_id copy;

	/* Climb to what has been copied before, or past the empty stack, then copy the way down. */
	while (!(copy = (stack_id) map_get(&grouper->copies, group | stack))) {
		array_push(&grouper->path, stack);
		if (stack == 0)
			break;
		stack = stacks->nodes.items[stack].parent;
	}
	while (grouper->path.count > 0) {
		stack = grouper->path.items[--grouper->path.count];
		array_push(&stacks->nodes,
			   (struct stack){ copy,
					   stack ? stacks->nodes.items[stack].frame
						 : grouper->grouped->labels.items[label].frame });
		copy = (stack_id) stacks->nodes.count - 1;
		map_put(&grouper->copies, group | stack, copy);
	}
	return copy;
}

static void
group_samples(struct grouper *grouper, const struct track *track, const struct table *samples,
	      struct table *stacks)
{
	uint32_t usual = label_in(grouper, track->labels, grouper->absent);

	table_init(stacks, 1);
	for (size_t row = 0; row < samples->count && !is_cancelled(grouper->progress); row++) {
		string_id set = (string_id) table_get(samples, SAMPLE_LABELS, row);

		table_append(stacks, regroup(grouper, set ? label_in(grouper, set, usual) : usual,
					     (stack_id) table_get(samples, SAMPLE_STACK, row)));
	}
	table_seal(stacks);
}

static void
group_tracks(struct grouper *grouper, struct trace *trace)
{
	struct table *stacks =
		allocate(trace->tracks.count * trace->metrics.count, sizeof(*stacks));

	trace->grouped_stacks = stacks;
	array_each (track, &trace->tracks)
		for (size_t metric = 0; metric < trace->metrics.count; metric++)
			group_samples(grouper, track, &track->samples[metric], stacks++);
}

/* The count of references is left out, since other threads may be changing it. */
static struct trace *
share(const struct trace *trace)
{
	struct trace *copy = allocate(1, sizeof(*copy));
	size_t start = offsetof(struct trace, format);

	memcpy((char *) copy + start, (const char *) trace + start, sizeof(*trace) - start);
	copy->ungrouped = trace_retain((struct trace *) trace);
	return trace_retain(copy);
}

struct trace *
trace_grouped(const struct trace *trace, const struct label *key, const struct progress *progress)
{
	struct trace *grouped = share(trace);
	struct grouper grouper = { .grouped = grouped,
				   .absent = (uint32_t) (key - trace->labels.items),
				   .progress = progress };

	grouped->stacks.nodes.capacity = trace->stacks.nodes.count;
	grouped->stacks.nodes.items = (struct stack *) copy_bytes(
		trace->stacks.nodes.items, trace->stacks.nodes.count * sizeof(struct stack));
	group_tracks(&grouper, grouped);
	if (trace->baseline) {
		grouped->baseline = share(trace->baseline);
		group_tracks(&grouper, grouped->baseline);
		grouped->baseline->stacks = grouped->stacks;
	}
	map_free(&grouper.copies);
	array_free(&grouper.path);
	if (!is_cancelled(progress))
		return grouped;
	trace_release(grouped);
	return NULL;
}

const struct table *
sample_stacks(const struct trace *trace, const struct track *track, size_t metric, int *column)
{
	size_t number = (size_t) (track - trace->tracks.items);

	*column = trace->grouped_stacks ? 0 : SAMPLE_STACK;
	return trace->grouped_stacks
		       ? &trace->grouped_stacks[number * trace->metrics.count + metric]
		       : &track->samples[metric];
}

static void
unshare_trace(struct trace *grouped)
{
	for (size_t i = 0; i < grouped->tracks.count * grouped->metrics.count; i++)
		table_free(&grouped->grouped_stacks[i]);
	free(grouped->grouped_stacks);
	trace_release(grouped->ungrouped);
	free(grouped);
}

void
grouping_free(struct trace *grouped)
{
	if (grouped->baseline)
		unshare_trace(grouped->baseline);
	array_free(&grouped->stacks.nodes);
	unshare_trace(grouped);
}
