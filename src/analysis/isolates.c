#include "analysis/isolates.h"

static void
index_states(struct table *states, const struct table *samples)
{
	for (size_t row = 0; row < samples->count; row++) {
		int64_t state = table_get(samples, SAMPLE_STATE, row);
		int64_t *added = table_add_row(states);

		added[VM_UNKNOWN] = table_get(samples, SAMPLE_TIME, row);
		for (int column = VM_UNKNOWN + 1; column < VM_STATES; column++)
			added[column] = state == column;
	}
}

struct state_index *
state_index_new(const struct trace *trace, const struct progress *progress)
{
	const struct metric *metric = metric_of_kind(trace, METRIC_ON_CPU);
	struct state_index *index =
		allocate(1, sizeof(*index) + trace->tracks.count * sizeof(struct table));

	array_each (track, &trace->tracks) {
		if (is_cancelled(progress)) {
			state_index_free(index);
			return NULL;
		}

		struct table *states = &index->tables[index->count++];

		table_init(states, VM_STATES);
		if (metric)
			index_states(states, &track->samples[metric - trace->metrics.items]);
		table_seal(states);
	}
	return index;
}

void
state_index_free(struct state_index *index)
{
	for (size_t i = 0; i < index->count; i++)
		table_free(&index->tables[i]);
	free(index);
}

struct state_counts
states_within(const struct table *states, struct range range)
{
	struct row_range rows = instants_within(states, range);
	struct state_counts counts = { 0 };

	for (int state = VM_UNKNOWN + 1; rows.first < rows.end && state < VM_STATES; state++) {
		counts.samples[state] = table_sum(states, state, rows.first, rows.end);
		counts.total += counts.samples[state];
	}
	return counts;
}

struct event_marks *
isolate_marks_new(const struct trace *trace, const struct event_marks *marks)
{
	const struct table *all = &marks->tables[marks->count - 1];
	size_t count = trace->tracks.count * ROLES;
	struct event_marks *dealt = allocate(1, sizeof(*dealt) + count * sizeof(struct table));
	int64_t *reaches = allocate(count, sizeof(*reaches));

	for (; dealt->count < count; dealt->count++)
		table_init(&dealt->tables[dealt->count], MARK_COLUMNS);
	for (size_t row = 0; row < all->count; row++) {
		struct event event = { (uint32_t) table_get(all, MARK_TYPE, row),
				       (uint32_t) table_get(all, MARK_ROW, row) };
		int64_t track = event_get(trace, event, EVENT_TRACK);
		enum event_role role = event_type_of(trace, event)->role;

		if (track == NONE || role == ROLE_NONE)
			continue;

		size_t number = (size_t) track * ROLES + role;

		add_mark(&dealt->tables[number], &reaches[number], event_range(trace, event),
			 event);
	}
	for (size_t i = 0; i < count; i++)
		table_seal(&dealt->tables[i]);
	free(reaches);
	return dealt;
}
