#include "analysis/periods.h"

#include "analysis/matcher.h"

static bool
event_matches(struct matcher *matcher, const struct event_type *type, size_t row)
{
	int column = event_first_field(type);

	if (string_matches(matcher, type->name) ||
	    string_matches(matcher, (string_id) table_get(&type->rows, EVENT_NAME, row)))
		return true;
	array_each (field, &type->fields) {
		int64_t text =
			field->kind == FIELD_STRING ? table_get(&type->rows, column, row) : NONE;

		if (text != NONE && string_matches(matcher, (string_id) text))
			return true;
		column++;
	}
	return false;
}

static void
add_events(struct periods *periods, struct matcher *matcher, const struct selection *selection,
	   const struct event_type *type)
{
	for (size_t row = 0; row < type->rows.count; row++) {
		int64_t duration = table_get(&type->rows, EVENT_DURATION, row), start, track;

		if (duration <= 0 || !event_matches(matcher, type, row))
			continue;
		start = table_get(&type->rows, EVENT_TIME, row);
		track = table_get(&type->rows, EVENT_TRACK, row);
		if (track == NONE ||
		    selection_has_track(selection, &matcher->trace->tracks.items[track]))
			array_push(&periods->ranges,
				   (struct range){ start, start + MIN(duration - 1,
								      INT64_MAX - MAX(start, 0)) });
	}
}

static int
compare_starts(const void *first, const void *second)
{
	return COMPARE(((const struct range *) first)->start,
		       ((const struct range *) second)->start);
}

void
periods_join(struct periods *periods)
{
	struct range *ranges = periods->ranges.items;
	size_t kept = 0;

	array_sort(&periods->ranges, compare_starts);
	array_each (range, &periods->ranges) {
		if (kept > 0 && range->start <= ranges[kept - 1].end)
			ranges[kept - 1].end = MAX(ranges[kept - 1].end, range->end);
		else
			ranges[kept++] = *range;
	}
	periods->ranges.count = kept;
}

bool
find_periods(const struct trace *trace, const struct selection *selection,
	     const struct transform *transform, struct periods *periods, struct error *error)
{
	struct matcher matcher;

	*periods = (struct periods){ .outside = transform->kind == TRANSFORM_OUTSIDE };
	if (!matcher_begin(&matcher, trace, transform->names.items[0], error))
		return false;
	array_each (type, &trace->event_types)
		add_events(periods, &matcher, selection, type);
	periods_join(periods);
	return matcher_end(&matcher, error);
}

size_t
periods_reaching(const struct periods *periods, int64_t time)
{
	size_t low = 0, high = periods->ranges.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (periods->ranges.items[middle].end < time)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}
