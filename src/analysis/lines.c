#include "analysis/lines.h"

#include "analysis/functions.h"

#include <math.h>

/* A step that is a frame of the function. Numbered depth first, the steps within it are those from
 * `first` to `end`. */
struct visit {
	struct line_weight weight;
	uint32_t first, end;
};

struct visits {
	struct visit *items;
	size_t count, capacity;
};

struct step_sum {
	double self, total;
	uint32_t below; /* The steps within it. */
	uint32_t next;  /* The depth-first number for its next child. */
	bool used;
};

/* Adds up the stacks that hold the function, or with `sign` -1 takes them off. */
static void
charge_steps(struct step_sum *sums, const struct calls *calls, const bool *within,
	     const double *weights, int sign)
{
	for (stack_id id = 1; weights && id < calls->stack_count; id++) {
		if (weights[id] != 0 && within[calls->of_stack[id]]) {
			sums[shape_end(&calls->shape, id)].self += sign * weights[id];
			sums[shape_end(&calls->shape, id)].used = true;
		}
	}
}

static void
add_totals(struct step_sum *sums, const struct stacks *stacks, const struct shape *shape)
{
	for (stack_id id = (stack_id) stacks->nodes.count - 1; id > 0; id--) {
		struct step_sum *parent = &sums[shape_step(shape, stacks, id).parent];

		if (!sums[id].used)
			continue;
		sums[id].total += sums[id].self;
		parent->total += sums[id].total;
		parent->below += sums[id].below + 1;
		parent->used = true;
	}
}

static struct visits
list_visits(struct step_sum *sums, const struct stacks *stacks, const struct shape *shape,
	    function_id function)
{
	struct visits visits = { 0 };

	for (stack_id id = 1; id < stacks->nodes.count; id++) {
		struct step step = shape_step(shape, stacks, id);
		const struct frame *frame;
		struct visit visit;

		if (!sums[id].used)
			continue;
		frame = &stacks->frames.items[step_frame(stacks, id, step)];
		visit.first = sums[step.parent].next;
		sums[id].next = visit.first + 1;
		sums[step.parent].next = visit.end = visit.first + 1 + sums[id].below;
		if (step.function != function)
			continue;
		visit.weight = (struct line_weight){
			.self = sums[id].self,
			.total = sums[id].total,
			.file = frame->file ? frame->file : stacks->functions.items[function].file,
			.line = frame->line,
		};
		array_push(&visits, visit);
	}
	return visits;
}

/* The selection's weight on each step, or in a diff its change. NULL where walk_samples() fails. */
static struct step_sum *
weigh_steps(const struct trace *trace, const struct calls *calls, const struct selection *selection,
	    function_id function, struct progress *progress, struct error *error)
{
	struct sample_tally tally;
	struct diff diff;
	struct step_sum *sums = NULL;
	bool is_diff = selection_is_diff(selection, trace);
	double *after = weigh_stacks(trace, selection, &tally, progress, error), *before = NULL;

	if (after && is_diff)
		before = weigh_baseline(trace, selection, after, calls->stack_count, &diff,
					progress, error);
	if (is_diff ? before : after) {
		bool *within = calls_within(calls, function);

		sums = allocate(calls->stack_count, sizeof(*sums));
		charge_steps(sums, calls, within, after, 1);
		charge_steps(sums, calls, within, before, -1);
		add_totals(sums, &trace->stacks, &calls->shape);
		free(within);
	}
	free(before);
	free(after);
	return sums;
}

static int
compare_places(const struct line_weight *a, const struct line_weight *b)
{
	return a->file != b->file ? COMPARE(a->file, b->file) : COMPARE(a->line, b->line);
}

static int
compare_visits(const void *first, const void *second)
{
	const struct visit *a = first, *b = second;
	int order = compare_places(&a->weight, &b->weight);

	return order ? order : COMPARE(a->first, b->first);
}

static void
merge_visits(struct function_lines *lines, struct visits *visits)
{
	uint32_t counted = 0; /* Steps before this are within a visit that the line has counted. */

	array_sort(visits, compare_visits);
	array_each (visit, visits) {
		if (!lines->rows.count ||
		    compare_places(array_last(&lines->rows), &visit->weight)) {
			array_push(&lines->rows,
				   (struct line_weight){ .file = visit->weight.file,
							 .line = visit->weight.line });
			counted = 0;
		}
		lines->self += visit->weight.self;
		array_last(&lines->rows)->self += visit->weight.self;
		if (visit->first >= counted) {
			array_last(&lines->rows)->total += visit->weight.total;
			counted = visit->end;
		}
	}
}

bool
is_hotter(const struct line_weight *a, const struct line_weight *b)
{
	if (fabs(a->total) != fabs(b->total))
		return fabs(a->total) > fabs(b->total);
	if (fabs(a->self) != fabs(b->self))
		return fabs(a->self) > fabs(b->self);
	return compare_places(a, b) < 0;
}

bool
weigh_lines(struct function_lines *lines, const struct trace *trace, const struct calls *calls,
	    const struct selection *selection, function_id function, struct progress *progress,
	    struct error *error)
{
	const struct stacks *stacks = &trace->stacks;
	const struct line_weight *hottest = NULL;
	struct step_sum *sums = weigh_steps(trace, calls, selection, function, progress, error);
	struct visits visits;

	*lines = (struct function_lines){ 0 };
	if (!sums)
		return false;
	visits = list_visits(sums, stacks, &calls->shape, function);
	lines->total = sums[0].total;
	merge_visits(lines, &visits);
	array_each (row, &lines->rows)
		if (row->file && (!hottest || is_hotter(row, hottest)))
			hottest = row;
	lines->file = hottest ? hottest->file : stacks->functions.items[function].file;
	array_free(&visits);
	free(sums);
	return true;
}

bool
trace_has_lines(const struct trace *trace)
{
	array_each (frame, &trace->stacks.frames)
		if (frame->line || trace->stacks.functions.items[frame->function].line)
			return true;
	return false;
}
