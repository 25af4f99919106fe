/* Turning a profile that has been read into samples. */
#include "formats/chrome/v8_profile.h"
#include "formats/nesting.h"

uint32_t
cpu_metric(struct part *part)
{
	return part_metric(part, (struct metric){ .name = strings_add(&part->strings, "cpu"),
						  .unit = UNIT_SAMPLES,
						  .kind = METRIC_ON_CPU });
}

/* V8 counts a node's ticks by line, but does not say which sample was which. So its samples are
 * dealt out in the same proportions, and shuffled, so that no line owns one end of the time. */
static uint32_t
deal_line(const struct v8_profile *profile, struct v8_node *node)
{
	if (node->line_count == 0)
		return 0;

	const uint64_t prime = 2654435761; /* Multiplying by it permutes the samples. */
	const struct line_ticks *lines = &profile->ticks.items[node->first_line];
	uint64_t place = node->samples_added++ * prime % node->sample_count;
	size_t low = 0, high = node->line_count - 1;
	uint64_t tick = (2 * place + 1) * lines[high].reach / (2 * (uint64_t) node->sample_count);

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (lines[middle].reach > tick)
			high = middle;
		else
			low = middle + 1;
	}
	return lines[low].line;
}

/* Adds a sample of a node, at `line` of its function if that is not 0. */
static void
add_sample(struct v8_profile *profile, uint32_t metric, struct sample sample, uint32_t node,
	   uint32_t line)
{
	struct part *part = profile->part;
	struct stacks *stacks = &part->stacks;

	sample.stack = node ? node_tree_stack(&profile->tree, stacks, node) : 0;
	if (!sample.stack)
		sample.stack = stack_of_label(part, node ? "(root)" : "(unknown)");

	struct stack leaf = stacks->nodes.items[sample.stack];
	struct frame frame = stacks->frames.items[leaf.frame];

	frame.file = stacks->functions.items[frame.function].file;
	frame.line = line;
	if (frame.file && frame.line)
		sample.stack = stacks_push(stacks, leaf.parent, stacks_frame(stacks, frame));
	sample.idle = frame.category == profile->names->idle_category;
	part_add_sample(part, metric, &sample);
	part_see_time(part, sample.time);
}

/* For a profile that has only the totals of its nodes. */
static void
add_weights(struct v8_profile *profile, uint32_t metric, uint32_t track)
{
	struct part *part = profile->part;
	struct sample sample = { .time = part->start <= part->end ? part->start : 0,
				 .track = track };

	for (uint32_t number = 1; number < profile->nodes.count; number++) {
		const struct v8_node *node = &profile->nodes.items[number];
		int64_t dealt = 0;

		for (size_t i = 0; i <= node->line_count; i++) {
			const struct line_ticks *ticks =
				i < node->line_count ? &profile->ticks.items[node->first_line + i]
						     : NULL;

			sample.weight =
				(ticks ? MIN(ticks->reach, node->weight) : node->weight) - dealt;
			dealt += sample.weight;
			if (sample.weight > 0)
				add_sample(profile, metric, sample, number,
					   ticks ? ticks->line : 0);
		}
	}
}

/* Replaces the samples' ids with the numbers of their nodes. Returns how many have none. */
static size_t
number_samples(struct v8_profile *profile)
{
	array_extend(&profile->nodes, 1);
	array_each (sample, &profile->samples) {
		*sample = node_tree_find(&profile->tree, (uint64_t) *sample);
		profile->nodes.items[*sample].sample_count++;
	}
	return profile->nodes.items[0].sample_count;
}

static int
compare_chunks(const void *left, const void *right)
{
	const struct v8_chunk *a = left, *b = right;

	return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->first, b->first);
}

static int
compare_deltas(const void *left, const void *right)
{
	return COMPARE(*(const int64_t *) left, *(const int64_t *) right);
}

/* The median of an even spread of the deltas. */
static int64_t
usual_interval(const struct v8_profile *profile)
{
	int64_t some[255];
	size_t count = MIN(profile->deltas.count - 1, COUNT_OF(some));

	for (size_t i = 0; i < count; i++)
		some[i] = profile->deltas.items[1 + i * (profile->deltas.count - 1) / count];
	qsort(some, count, sizeof(some[0]), compare_deltas);
	return count > 0 ? MAX(some[count / 2], 0) : 0;
}

static void
add_chunks(struct v8_profile *profile, uint32_t metric, uint32_t track)
{
	struct sample sample = { .time = NONE, .track = track, .weight = 1 };
	int64_t sum = profile->has_timestamps ? 0 : profile->start;

	array_sort(&profile->chunks, compare_chunks);
	array_each (chunk, &profile->chunks) {
		for (size_t i = chunk->first; i < chunk->end; i++) {
			uint32_t node = (uint32_t) profile->samples.items[i];
			uint32_t line = (uint32_t) CLAMP(profile->lines.items[i], 0, INT32_MAX);

			/* A delta may be negative: the sum stays exact, and time never goes back.
			 */
			sum = CLAMP(sum + profile->deltas.items[i], -SIGNED_TIME_LIMIT,
				    SIGNED_TIME_LIMIT - 1);
			sample.time = MAX(sample.time, sum);
			add_sample(profile, metric, sample, node,
				   line ? line : deal_line(profile, &profile->nodes.items[node]));
		}
	}
	profile->part->metrics.items[metric].metric.interval = usual_interval(profile);
}

void
v8_profile_add_samples(struct v8_profile *profile, uint32_t track)
{
	struct part *part = profile->part;

	node_tree_link(&profile->tree);
	if (profile->is_heap) {
		struct metric bytes = { .name = strings_add(&part->strings, "js-allocations"),
					.unit = UNIT_BYTES };

		add_weights(profile, part_metric(part, bytes), track);
	} else if (profile->samples.count == 0) {
		add_weights(profile, cpu_metric(part), track);
	} else {
		size_t unknown = number_samples(profile);

		add_chunks(profile, cpu_metric(part), track);
		if (unknown > 0)
			part_note(part, TRACE_WHOLE,
				  "samples of missing nodes, shown as (unknown): %zu", unknown);
	}
	if (profile->tree.has_cycle)
		part_note(part, TRACE_PARTIAL,
			  "a node is its own ancestor, so some stacks are incomplete");
}
