#include "analysis/calls.h"

#include <float.h>
#include <math.h>

/* Numbers the nodes as they are met, so parents come before their children. Most nodes have one
 * child, which is kept in `end` for now; only the others need hashing. */
static bool
merge_steps(struct calls *calls, const struct stacks *stacks, struct progress *progress)
{
	struct index index = { 0 };

	calls->count = 1;
	for (stack_id id = 1; id < stacks->nodes.count && !is_cancelled(progress); id++) {
		struct step step = shape_step(&calls->shape, stacks, id);
		call_id parent = calls->of_step[step.parent], call = calls->nodes[parent].end;
		function_id function = step.function;

		if (!function)
			continue;
		if (!call) {
			call = calls->nodes[parent].end = (call_id) calls->count;
		} else if (calls->nodes[call].function != function) {
			struct probe probe = index_probe(&index, hash_mix(parent, function));

			while ((call = index_next(&index, &probe)))
				if (calls->nodes[call].parent == parent &&
				    calls->nodes[call].function == function)
					break;
			if (!call)
				index_insert(&index, &probe, call = (call_id) calls->count);
		}
		if (call == calls->count)
			calls->nodes[calls->count++] = (struct call){ function, parent, 0 };
		calls->of_step[id] = call;
	}
	index_free(&index);
	return !is_cancelled(progress);
}

static void
order_depth_first(struct calls *calls)
{
	struct call *met = calls->nodes, *ordered = allocate(calls->count, sizeof(*ordered));
	uint32_t *below = allocate(calls->count, sizeof(*below));
	call_id *place = allocate(calls->count, sizeof(*place));

	for (size_t id = calls->count - 1; id > 0; id--)
		below[met[id].parent] += below[id] + 1;
	/* A node's `end` is the place for its next child, until the last has been placed. */
	ordered[0].end = 1;
	for (size_t id = 1; id < calls->count; id++) {
		call_id parent = place[met[id].parent];

		place[id] = ordered[parent].end;
		ordered[parent].end += below[id] + 1;
		ordered[place[id]] = (struct call){ met[id].function, parent, place[id] + 1 };
	}
	for (size_t id = 0; id < calls->stack_count; id++)
		calls->of_step[id] = place[calls->of_step[id]];
	calls->nodes = ordered;
	free(place);
	free(below);
	free(met);
}

static void
place_stacks(struct calls *calls)
{
	const stack_id *ends = calls->shape.ends;

	calls->of_stack =
		ends ? allocate(calls->stack_count, sizeof(*calls->of_stack)) : calls->of_step;
	for (size_t id = 0; ends && id < calls->stack_count; id++)
		if (ends[id] != STACK_DROPPED)
			calls->of_stack[id] = calls->of_step[ends[id]];
}

static void
categorise(struct calls *calls, const struct trace *trace)
{
	struct category *of_stack = stack_categories(trace);

	if (!of_stack)
		return;
	calls->categories = allocate(calls->count, sizeof(*calls->categories));
	for (size_t id = 0; id < calls->stack_count; id++) {
		struct category *common = &calls->categories[calls->of_step[id]];

		*common = common_category(trace, *common, of_stack[id]);
	}
	free(of_stack);
}

struct calls *
calls_new(const struct trace *trace, const struct selection *selection, struct progress *progress)
{
	struct calls *calls = allocate(1, sizeof(*calls));

	calls->references = 1;
	calls->stack_count = trace->stacks.nodes.count;
	if (selection->no_inline || selection->transforms.count > 0)
		calls->shape = shape_stacks(trace, selection, progress);
	calls->of_step = allocate(calls->stack_count, sizeof(*calls->of_step));
	calls->nodes = allocate(calls->stack_count, sizeof(*calls->nodes));
	if (!merge_steps(calls, &trace->stacks, progress)) {
		calls_release(calls);
		return NULL;
	}
	order_depth_first(calls);
	place_stacks(calls);
	categorise(calls, trace);
	return calls;
}

struct calls *
calls_retain(const struct calls *calls)
{
	struct calls *shared = (struct calls *) calls;

	shared->references++;
	return shared;
}

void
calls_release(struct calls *calls)
{
	if (!calls || --calls->references > 0)
		return;
	free(calls->nodes);
	if (calls->of_stack != calls->of_step)
		free(calls->of_stack);
	free(calls->of_step);
	free(calls->categories);
	shape_free(&calls->shape);
	free(calls);
}

size_t
calls_size(const struct calls *calls)
{
	size_t node = sizeof(struct call) + (calls->categories ? sizeof(struct category) : 0);
	size_t shaped = sizeof(struct step) + sizeof(stack_id) + sizeof(call_id);

	return calls->count * node +
	       calls->stack_count * (sizeof(call_id) + (calls->shape.ends ? shaped : 0));
}

/* Whether frame `a` comes first in its file, which settles ties whatever the order of loading. */
static bool
is_earlier(const struct stacks *stacks, frame_id a, frame_id b)
{
	return stacks->frames.items[a].line < stacks->frames.items[b].line;
}

/* Moves the stacks' weights to their nodes, and notes the frames that carried them. Meanwhile a
 * node's `total` is the weight of its heaviest frame. The nodes that are not `reached` are never
 * touched, so a narrow selection costs few pages of a large profile. */
static void
charge_stacks(struct profile *profile, double *weights, bool *reached)
{
	const struct stacks *stacks = &profile->trace->stacks;
	const struct calls *calls = profile->calls;

	/* A stack ends at a step no later than itself, whose own weight has been moved already. */
	for (stack_id id = 0; id < stacks->nodes.count; id++) {
		double weight = weights[id];

		if (weight == 0)
			continue;
		profile->weights[calls->of_stack[id]].self += weight;
		weights[id] = 0;
		weights[shape_end(&calls->shape, id)] += fabs(weight);
	}
	for (stack_id id = (stack_id) stacks->nodes.count - 1; id > 0; id--) {
		if (weights[id] == 0)
			continue;
		struct step step = shape_step(&calls->shape, stacks, id);
		struct call_weight *node = &profile->weights[calls->of_step[id]];
		frame_id frame = step_frame(stacks, id, step);

		weights[step.parent] += weights[id];
		reached[calls->of_step[id]] = true;
		node->marks |= stacks->frames.items[frame].flags & FRAME_INLINED ? CALL_INLINED
										 : CALL_NOT_INLINED;
		if (weights[id] > node->total ||
		    (weights[id] == node->total && is_earlier(stacks, frame, node->frame))) {
			node->total = weights[id];
			node->frame = frame;
			node->step = id;
		}
	}
}

/* Takes the baseline off each node's self. Afterwards `weights` tells which stacks either side has.
 */
static void
charge_baseline(struct profile *profile, const double *before, double *weights, size_t count)
{
	for (size_t id = 0; id < count; id++) {
		struct call_weight *node = &profile->weights[profile->calls->of_stack[id]];

		if (before[id] == 0)
			continue;
		node->before_self += before[id];
		node->self += weights[id] - before[id];
		weights[id] = fabs(weights[id]) + fabs(before[id]);
		/* charge_stacks() adds this back. */
		node->self -= weights[id];
	}
}

double
settle_change(double change, double before)
{
	return fabs(change) <= fabs(before) * 1e-9 ? 0 : change;
}

static void
add_totals(struct profile *profile, const bool *reached)
{
	const struct calls *calls = profile->calls;
	struct call_weight *weights = profile->weights;

	/* Going backwards, a node's children are all done before it is. */
	for (size_t id = calls->count; id-- > 0;) {
		struct call_weight *node = &weights[id];

		if (!reached[id] && id > 0)
			continue;
		node->total = node->self = settle_change(node->self, node->before_self);
		node->before_total = node->before_self;
		/* What has not changed is still shown. */
		node->peak =
			id > 0 ? MAX(fabs(node->self), node->before_self != 0 ? DBL_MIN : 0) : 0;
		profile->magnitude += fabs(node->self);
		for (size_t child = id + 1; child < calls->nodes[id].end;
		     child = calls->nodes[child].end) {
			if (!reached[child])
				continue;
			node->total += weights[child].total;
			node->before_total += weights[child].before_total;
			node->peak = MAX(node->peak, weights[child].peak);
		}
		node->total = settle_change(node->total, node->before_total);
	}
}

bool
profile_init(struct profile *profile, const struct trace *trace, const struct calls *calls,
	     const struct selection *selection, struct progress *progress, struct error *error)
{
	double *weights = NULL, *before = NULL;
	bool *reached;

	*profile = (struct profile){
		.trace = trace,
		.metric = selection_metric(selection, trace),
		.is_diff = selection_is_diff(selection, trace),
		.calls = calls ? calls_retain(calls) : calls_new(trace, selection, progress),
	};
	if (profile->calls)
		weights = weigh_stacks(trace, selection, &profile->tally, progress, error);
	if (weights && profile->is_diff)
		before = weigh_baseline(trace, selection, weights, profile->calls->stack_count,
					&profile->diff, progress, error);
	if (!weights || (profile->is_diff && !before)) {
		free(weights);
		profile_discard(profile);
		return false;
	}
	profile->weights = allocate(profile->calls->count, sizeof(*profile->weights));
	if (before)
		charge_baseline(profile, before, weights, profile->calls->stack_count);
	reached = allocate(profile->calls->count, sizeof(*reached));
	charge_stacks(profile, weights, reached);
	free(before);
	free(weights);
	add_totals(profile, reached);
	free(reached);
	return true;
}

void
profile_discard(struct profile *profile)
{
	calls_release(profile->calls);
	free(profile->weights);
	free(profile->moved_costs);
	*profile = (struct profile){ 0 };
}

bool
profile_is_empty(const struct profile *profile)
{
	return profile->weights[0].peak == 0;
}

bool
profile_has_shares(const struct profile *profile)
{
	return profile->magnitude > 0 && !profile->is_diff &&
	       (profile->metric->unit != UNIT_SAMPLES || profile->magnitude >= 100);
}

const char *
inlining_note(uint32_t marks)
{
	if (!(marks & CALL_INLINED))
		return "";
	return marks & CALL_NOT_INLINED ? " (partly inlined)" : " (inlined)";
}

function_id
inlined_into(const struct trace *trace, const struct call_weight *weight)
{
	const struct stacks *stacks = &trace->stacks;
	const struct frame *frame = &stacks->frames.items[weight->frame];

	if (!(frame->flags & FRAME_INLINED))
		return 0;
	for (stack_id id = weight->step; frame->flags & FRAME_INLINED;) {
		id = stacks->nodes.items[id].parent;
		frame = &stacks->frames.items[stacks->nodes.items[id].frame];
	}
	return frame->function;
}
