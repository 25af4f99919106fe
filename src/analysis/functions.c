#include "analysis/functions.h"

#include <math.h>

bool
trace_has_scripts(const struct trace *trace)
{
	array_each (function, &trace->stacks.functions)
		if (function->flags & FUNCTION_SCRIPT)
			return true;
	return false;
}

/* For each function, the self that it takes over from others, or gives up. */
static double *
move_costs(const struct profile *profile)
{
	const struct stacks *stacks = &profile->trace->stacks;
	const struct calls *calls = profile->calls;
	function_id *bearers = allocate(calls->count, sizeof(*bearers));
	double *moved = allocate(stacks->functions.count, sizeof(*moved));

	for (size_t id = 1; id < calls->count; id++) {
		struct call call = calls->nodes[id];

		bearers[id] = cost_bearer(stacks, bearers[call.parent], call.function);
		if (bearers[id] != call.function) {
			moved[bearers[id]] += profile->weights[id].self;
			moved[call.function] -= profile->weights[id].self;
		}
	}
	free(bearers);
	return moved;
}

static void
add_costs(struct function_list *list, const struct profile *profile)
{
	double *made = !profile->moved_costs && trace_has_scripts(list->trace) ? move_costs(profile)
									       : NULL;
	const double *moved = made ? made : profile->moved_costs;

	array_each (row, &list->rows) {
		row->cost =
			settle_change(row->self + (moved ? moved[row->function] : 0), row->self);
		list->has_costs |= row->cost != row->self;
	}
	free(made);
}

struct function_list
list_functions(const struct profile *profile)
{
	const struct calls *calls = profile->calls;
	struct function_list list = { .trace = profile->trace };
	struct {
		double heaviest; /* The |total| of the call that gave its frame. */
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
		if (fabs(weight->total) > seen[function].heaviest) {
			seen[function].heaviest = fabs(weight->total);
			row->frame = weight->frame;
		}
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
	add_costs(&list, profile);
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

void
function_list_free(struct function_list *list)
{
	array_free(&list->rows);
	free(list->placed);
	list->placed = NULL;
}

int
compare_function_rows(const struct function_list *list, const struct function_weight *a,
		      const struct function_weight *b)
{
	int by_self = COMPARE(fabs(b->self), fabs(a->self));
	int by_total = COMPARE(fabs(b->total), fabs(a->total));

	if (list->order == ORDER_COST && fabs(a->cost) != fabs(b->cost))
		return COMPARE(fabs(b->cost), fabs(a->cost));
	if (list->order == ORDER_NAME || (!by_self && !by_total))
		return compare_functions(list->trace, a->function, b->function);
	if (list->order == ORDER_TOTAL)
		return by_total ? by_total : by_self;
	return by_self ? by_self : by_total;
}

static void
swap_rows(struct function_weight *a, struct function_weight *b)
{
	struct function_weight held = *a;

	*a = *b;
	*b = held;
}

/* A step of quicksort on the rows [first, end). Returns the place that it settled. */
static size_t
partition(struct function_list *list, size_t first, size_t end)
{
	struct function_weight *rows = list->rows.items;
	size_t place = first;

	swap_rows(&rows[first + hash_mix(first, end) % (end - first)], &rows[end - 1]);
	for (size_t i = first; i < end - 1; i++)
		if (compare_function_rows(list, &rows[i], &rows[end - 1]) < 0)
			swap_rows(&rows[i], &rows[place++]);
	swap_rows(&rows[place], &rows[end - 1]);
	list->placed[place] = true;
	return place;
}

/* Rows that are placed divide the rest, so each look narrows the work of those near it. */
const struct function_weight *
function_at(struct function_list *list, size_t place)
{
	size_t first = place, end = place;

	if (!list->placed)
		list->placed = allocate(list->rows.count, sizeof(*list->placed));
	if (list->placed[place])
		return &list->rows.items[place];
	while (first > 0 && !list->placed[first - 1])
		first--;
	while (end < list->rows.count && !list->placed[end])
		end++;
	while (!list->placed[place]) {
		size_t settled = partition(list, first, end);

		if (settled < place)
			first = settled + 1;
		else
			end = settled;
	}
	return &list->rows.items[place];
}

void
sort_functions(struct function_list *list, size_t count)
{
	for (size_t place = 0; place < MIN(count, list->rows.count); place++)
		function_at(list, place);
}

size_t
function_place(const struct function_list *list, const struct function_weight *row)
{
	size_t place = (size_t) (row - list->rows.items);

	if (list->placed && list->placed[place])
		return place;
	place = 0;
	array_each (other, &list->rows)
		place += compare_function_rows(list, other, row) < 0;
	return place;
}

bool *
calls_within(const struct calls *calls, function_id function)
{
	bool *within = allocate(calls->count, sizeof(*within));

	for (size_t id = 1; id < calls->count; id++)
		within[id] =
			within[calls->nodes[id].parent] || calls->nodes[id].function == function;
	return within;
}
