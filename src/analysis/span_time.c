#include "analysis/span_time.h"

#include <math.h>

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

void
mean_split(const struct trace *trace, const struct event *spans, size_t count,
	   int64_t spent[TASK_STATES], const struct progress *progress)
{
	double sums[TASK_STATES] = { 0 };

	for (size_t first = 0; first < count && !is_cancelled(progress); first += SPLIT_BATCH) {
		size_t batch = MIN(count - first, SPLIT_BATCH);
		struct task_time *times = split_spans(trace, spans + first, batch, progress);

		for (size_t i = 0; i < batch; i++)
			for (int state = 0; state < TASK_STATES; state++)
				sums[state] += (double) times[i].spent[state];
		free(times);
	}
	for (int state = 0; state < TASK_STATES; state++)
		spent[state] = llround(sums[state] / (double) MAX(count, 1));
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
