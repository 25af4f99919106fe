#include "analysis/lines.h"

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
	double self, total, before;
	uint32_t below; /* The steps within it. */
	uint32_t next;  /* The depth-first number for its next child. */
	bool holds;     /* The function is on its path. */
	bool used;
};

struct line_walk {
	const struct stacks *stacks;
	const struct shape *shape;
	function_id function;
	bool expands;
	frame_id *copies; /* For each frame, the first of its inlinees that is the function. */
	struct step_sum *sums;
};

static void
find_function(struct line_walk *walk)
{
	const struct stacks *stacks = walk->stacks;

	for (frame_id id = 1; walk->expands && id < stacks->frames.count; id++) {
		frame_id inner = stacks->frames.items[id].inlinee;

		walk->copies[id] = stacks->frames.items[inner].function == walk->function
					   ? inner
					   : walk->copies[inner];
	}
	for (stack_id id = 1; id < stacks->nodes.count; id++) {
		struct step step = shape_step(walk->shape, stacks, id);

		walk->sums[id].holds = walk->sums[step.parent].holds ||
				       step.function == walk->function ||
				       walk->copies[step_frame(stacks, id, step)];
	}
}

/* Adds up the stacks that hold the function. `before` may be NULL. */
static void
charge_steps(struct line_walk *walk, const double *after, const double *before)
{
	for (stack_id id = 1; id < walk->stacks->nodes.count; id++) {
		double earlier = before ? before[id] : 0;
		struct step_sum *sum;

		if (after[id] == 0 && earlier == 0)
			continue;
		sum = &walk->sums[shape_end(walk->shape, id)];
		if (sum->holds) {
			sum->self += after[id] - earlier;
			sum->before += earlier;
			sum->used = true;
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
		parent->before += sums[id].before;
		parent->below += sums[id].below + 1;
		parent->used = true;
	}
}

static struct line_weight
weight_of_frame(const struct line_walk *walk, const struct step_sum *sum, frame_id id)
{
	const struct stacks *stacks = walk->stacks;
	const struct frame *frame = &stacks->frames.items[id];
	function_id inlinee = walk->expands ? stacks->frames.items[frame->inlinee].function : 0;

	return (struct line_weight){
		.self = inlinee ? 0 : sum->self,
		.total = sum->total,
		.before = sum->before,
		.inlinee = inlinee,
		.file = frame->file ? frame->file : stacks->functions.items[walk->function].file,
		.line = frame->line,
	};
}

static struct visits
list_visits(const struct line_walk *walk)
{
	struct step_sum *sums = walk->sums;
	struct visits visits = { 0 };

	for (stack_id id = 1; id < walk->stacks->nodes.count; id++) {
		struct step step = shape_step(walk->shape, walk->stacks, id);
		frame_id frame = step_frame(walk->stacks, id, step);
		struct visit visit;

		if (!sums[id].used)
			continue;
		visit.first = sums[step.parent].next;
		sums[id].next = visit.first + 1;
		sums[step.parent].next = visit.end = visit.first + 1 + sums[id].below;
		if (step.function == walk->function) {
			visit.weight = weight_of_frame(walk, &sums[id], frame);
			array_push(&visits, visit);
		}
		while ((frame = walk->copies[frame])) {
			visit.weight = weight_of_frame(walk, &sums[id], frame);
			array_push(&visits, visit);
		}
	}
	return visits;
}

/* Gives each step the selection's weight, or in a diff its change. */
static bool
weigh_steps(struct line_walk *walk, const struct trace *trace, const struct selection *selection,
	    struct progress *progress, struct error *error)
{
	struct sample_tally tally;
	struct diff diff;
	bool is_diff = selection_is_diff(selection, trace), done;
	double *after = weigh_stacks(trace, selection, &tally, progress, error), *before = NULL;

	if (after && is_diff)
		before = weigh_baseline(trace, selection, after, trace->stacks.nodes.count, &diff,
					progress, error);
	done = (is_diff ? before : after) != NULL;
	if (done) {
		find_function(walk);
		charge_steps(walk, after, before);
		add_totals(walk->sums, walk->stacks, walk->shape);
	}
	free(before);
	free(after);
	return done;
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
		if (visit->weight.inlinee)
			array_last(&lines->rows)->inlinee = visit->weight.inlinee;
		if (visit->first >= counted) {
			array_last(&lines->rows)->before += visit->weight.before;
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
	struct line_walk walk = {
		.stacks = stacks,
		.shape = &calls->shape,
		.function = function,
		.expands = !selection->no_inline,
		.copies = allocate(stacks->frames.count, sizeof(*walk.copies)),
		.sums = allocate(stacks->nodes.count, sizeof(*walk.sums)),
	};
	bool done = weigh_steps(&walk, trace, selection, progress, error);
	struct visits visits = done ? list_visits(&walk) : (struct visits){ 0 };

	*lines = (struct function_lines){ .total = walk.sums[0].total };
	merge_visits(lines, &visits);
	array_each (row, &lines->rows)
		if (row->file && (!hottest || is_hotter(row, hottest)))
			hottest = row;
	lines->file = hottest ? hottest->file : stacks->functions.items[function].file;
	array_free(&visits);
	free(walk.sums);
	free(walk.copies);
	return done;
}

bool
trace_has_lines(const struct trace *trace)
{
	array_each (frame, &trace->stacks.frames)
		if (frame->line || trace->stacks.functions.items[frame->function].line)
			return true;
	return false;
}
