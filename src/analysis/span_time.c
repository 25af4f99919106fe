#include "analysis/span_time.h"

#include <math.h>

enum {
	MOST_BATCHES = 8, /* Each may take a pass over the polls. */
};

/* A bit for each row of each type. */
struct span_set {
	uint64_t *words;
	size_t *firsts; /* By type, its first word; then the number of words. */
};

struct span_sum {
	const struct trace *trace;
	const struct progress *progress;
	ARRAY(struct task_range) batch;
	size_t batch_size;
	double sums[TASK_STATES];
};

struct task_time *
split_spans(const struct trace *trace, const struct event *spans, size_t count,
	    const struct progress *progress)
{
	struct task_time *times = allocate(count, sizeof(*times));

	for (size_t i = 0; i < count; i++) {
		times[i].task = event_get(trace, spans[i], EVENT_TASK);
		times[i].range = event_range(trace, spans[i]);
	}
	measure_task_times(trace, times, count, progress);
	return times;
}

static struct span_set
span_set_new(const struct trace *trace, const struct event *spans, size_t count)
{
	size_t types = trace->event_types.count;
	struct span_set set = { .firsts = allocate(types + 1, sizeof(*set.firsts)) };

	for (size_t type = 0; type < types; type++)
		set.firsts[type + 1] =
			set.firsts[type] + trace->event_types.items[type].rows.count / 64 + 1;
	set.words = allocate(set.firsts[types], sizeof(*set.words));
	for (const struct event *span = spans; span < spans + count; span++)
		set.words[set.firsts[span->type] + span->row / 64] |= UINT64_C(1) << span->row % 64;
	return set;
}

static void
add_batch(struct span_sum *sum)
{
	if (!is_cancelled(sum->progress))
		sum_task_times(sum->trace, sum->batch.items, sum->batch.count, sum->sums,
			       sum->progress);
	sum->batch.count = 0;
}

static void
add_spans(struct span_sum *sum, struct event first, uint64_t word)
{
	for (; word; word &= word - 1) {
		struct event span = { first.type, first.row + (uint32_t) __builtin_ctzll(word) };

		array_push(&sum->batch,
			   (struct task_range){ event_get(sum->trace, span, EVENT_TASK),
						event_range(sum->trace, span) });
		if (sum->batch.count == sum->batch_size)
			add_batch(sum);
	}
}

/* They are taken in the order of their rows, so that a batch's tasks lived at much the same time.
 */
void
mean_split(const struct trace *trace, const struct event *spans, size_t count,
	   int64_t spent[TASK_STATES], const struct progress *progress)
{
	struct span_set set = span_set_new(trace, spans, count);
	struct span_sum sum = { trace, progress,
				.batch_size = MAX(SPLIT_BATCH, count / MOST_BATCHES + 1) };

	for (uint32_t type = 0; type < trace->event_types.count; type++)
		for (size_t word = 0; word < set.firsts[type + 1] - set.firsts[type]; word++)
			add_spans(&sum, (struct event){ type, (uint32_t) word * 64 },
				  set.words[set.firsts[type] + word]);
	add_batch(&sum);
	for (int state = 0; state < TASK_STATES; state++)
		spent[state] = llround(sum.sums[state] / (double) MAX(count, 1));
	array_free(&sum.batch);
	free(set.words);
	free(set.firsts);
}

const char *
split_heading(enum task_state state)
{
	return state == TASK_DESCHEDULED ? "no CPU"
	       : state == TASK_QUEUED    ? "queued"
					 : task_state_name(state);
}

void
describe_split(struct buffer *out, const int64_t spent[TASK_STATES])
{
	bool told[TASK_STATES] = { false };
	double whole = 0;

	for (int state = 0; state < TASK_STATES; state++)
		whole += (double) spent[state];
	for (int place = 0; place < TASK_STATES; place++) {
		enum task_state most = TASK_STATES;

		for (enum task_state state = 0; state < TASK_STATES; state++)
			if (!told[state] && (most == TASK_STATES || spent[state] > spent[most]))
				most = state;
		if (200 * (double) spent[most] <= whole)
			return;
		told[most] = true;
		buffer_printf(out, "%s%.0f%% %s", place > 0 ? ", " : "",
			      100 * (double) spent[most] / whole, task_state_name(most));
	}
}

size_t
spans_slower(const struct trace *trace, const struct event_list *list, int64_t duration)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (event_get(trace, list->events[middle], EVENT_DURATION) > duration)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

int64_t
span_bin_start(const struct span_bins *bins, int bin)
{
	const struct event_list *list = bins->list;
	int64_t least = event_get(bins->trace, list->events[list->count - 1], EVENT_DURATION);
	int64_t most = MIN(event_get(bins->trace, list->events[0], EVENT_DURATION), INT64_MAX - 1);

	if (bin == 0 || bin == bins->count)
		return bin == 0 ? least : most + 1;

	/* Spans of no length must not stretch the scale. */
	size_t lasting = MAX(spans_slower(bins->trace, list, 0), 1);
	double low =
		(double) MAX(event_get(bins->trace, list->events[lasting - 1], EVENT_DURATION), 1);
	double start = low * pow((double) most / low, (double) bin / bins->count);

	return start >= (double) most ? most : MAX((int64_t) start, least);
}

size_t
span_bin_end(const struct span_bins *bins, int bin)
{
	return bin == bins->count
		       ? 0
		       : spans_slower(bins->trace, bins->list, span_bin_start(bins, bin) - 1);
}

int
span_bin_of(const struct span_bins *bins, size_t row)
{
	int bin = 0;

	while (row < span_bin_end(bins, bin + 1))
		bin++;
	return bin;
}
