#include "analysis/functions.h"

#include <math.h>

struct function_list
list_functions(const struct profile *profile)
{
	const struct calls *calls = profile->calls;
	struct function_list list = { .trace = profile->trace };
	struct {
		uint32_t row;    /* Plus one. */
		call_id counted; /* Nodes before this are within a call that was counted. */
	} *seen = allocate(profile->trace->stacks.functions.count, sizeof(*seen));

	list.rows.capacity = profile->trace->stacks.functions.count;
	list.rows.items = allocate(list.rows.capacity, sizeof(*list.rows.items));
	for (size_t id = 1; id < calls->count;) {
		const struct call_weight *weight = &profile->weights[id];
		function_id function = calls->nodes[id].function;
		struct function_weight *row;

		if (weight->peak == 0) {
			id = calls->nodes[id].end;
			continue;
		}
		if (!seen[function].row) {
			array_push(&list.rows, (struct function_weight){ .function = function,
									 .frame = weight->frame });
			seen[function].row = (uint32_t) list.rows.count;
		}
		row = &list.rows.items[seen[function].row - 1];
		row->before_self += weight->before_self;
		row->self = settle_change(row->self + weight->self, row->before_self);
		if (id >= seen[function].counted) {
			row->before_total += weight->before_total;
			row->total = settle_change(row->total + weight->total, row->before_total);
			seen[function].counted = calls->nodes[id].end;
		}
		id++;
	}
	free(seen);
	return list;
}

static int
compare_strings(const struct trace *trace, string_id a, string_id b)
{
	return a == b ? 0 : strcmp(trace_text(trace, a), trace_text(trace, b));
}

int
compare_functions(const struct trace *trace, function_id a, function_id b)
{
	const struct function *left = &trace->stacks.functions.items[a];
	const struct function *right = &trace->stacks.functions.items[b];
	int order = compare_strings(trace, left->name, right->name);

	order = order ? order : compare_strings(trace, left->library, right->library);
	order = order ? order : compare_strings(trace, left->file, right->file);
	order = order ? order : COMPARE(left->line, right->line);
	order = order ? order : COMPARE(left->column, right->column);
	return order ? order : COMPARE(left->flags, right->flags);
}

static int
compare_rows(const void *first, const void *second, void *trace)
{
	const struct function_weight *a = first, *b = second;
	int order = COMPARE(fabs(b->self), fabs(a->self));

	order = order ? order : COMPARE(fabs(b->total), fabs(a->total));
	return order ? order : compare_functions(trace, a->function, b->function);
}

void
sort_functions(struct function_list *list, size_t count)
{
	struct function_weight *rows = list->rows.items;
	void *trace = (void *) list->trace;
	size_t held = count > list->rows.count / 2 ? list->rows.count : count;

	if (held == 0)
		return;
	qsort_r(rows, held, sizeof(*rows), compare_rows, trace);
	/* Rows that beat the last of the leaders gather behind them, and are sorted in in batches.
	 */
	for (size_t i = held; i < list->rows.count; i++) {
		struct function_weight row = rows[i];

		if (compare_rows(&row, &rows[count - 1], trace) < 0) {
			rows[i] = rows[held];
			rows[held++] = row;
		}
		if (held == 2 * count || i + 1 == list->rows.count) {
			qsort_r(rows, held, sizeof(*rows), compare_rows, trace);
			held = count;
		}
	}
}
