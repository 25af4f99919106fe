#include "analysis/flat.h"

#include "analysis/functions.h"

struct kin {
	stack_id child, sibling;
};

/* Hidden frames stay in the tree of stacks, but count for nothing. */
static void
charge_inliners(const struct stacks *stacks, double *weights)
{
	for (stack_id id = (stack_id) stacks->nodes.count - 1; id > 0; id--) {
		if (weights[id] != 0 && is_inlined_step(stacks, id)) {
			weights[stacks->nodes.items[id].parent] += weights[id];
			weights[id] = 0;
		}
	}
}

static double *
move_costs(const struct stacks *stacks, const double *weights, bool no_inline)
{
	function_id *bearers = allocate(stacks->nodes.count, sizeof(*bearers));
	double *moved = allocate(stacks->functions.count, sizeof(*moved));

	for (stack_id id = 1; id < stacks->nodes.count; id++) {
		struct stack stack = stacks->nodes.items[id];
		function_id function = stacks->frames.items[stack.frame].function;

		bearers[id] = no_inline && is_inlined_step(stacks, id)
				      ? bearers[stack.parent]
				      : cost_bearer(stacks, bearers[stack.parent], function);
		if (bearers[id] != function) {
			moved[bearers[id]] += weights[id];
			moved[function] -= weights[id];
		}
	}
	free(bearers);
	return moved;
}

/* Gives each function its self, and turns the stacks' weights into totals. Returns the tree of
 * those that have any. */
static struct kin *
charge_selves(struct profile *profile, double *weights)
{
	const struct stacks *stacks = &profile->trace->stacks;
	struct kin *kin = allocate(stacks->nodes.count, sizeof(*kin));

	for (stack_id id = 0; id < stacks->nodes.count; id++)
		if (weights[id] != 0)
			profile->weights[stacks->frames.items[stacks->nodes.items[id].frame]
						 .function]
				.self += weights[id];
	for (stack_id id = (stack_id) stacks->nodes.count - 1; id > 0; id--) {
		stack_id parent = stacks->nodes.items[id].parent;

		if (weights[id] == 0)
			continue;
		weights[parent] += weights[id];
		kin[id].sibling = kin[parent].child;
		kin[parent].child = id;
	}
	return kin;
}

/* Goes depth first. Only a function's outermost call counts towards its total. */
static void
charge_totals(struct profile *profile, const struct kin *kin, const double *totals, bool no_inline)
{
	const struct stacks *stacks = &profile->trace->stacks;
	const struct stack *nodes = stacks->nodes.items;
	const struct frame *frames = stacks->frames.items;
	uint32_t *open = allocate(profile->calls->count, sizeof(*open));

	for (stack_id id = kin[0].child; id;) {
		const struct frame *frame = &frames[nodes[id].frame];
		struct call_weight *weight = &profile->weights[frame->function];
		stack_id next = kin[id].child;

		__builtin_prefetch(&kin[kin[id].sibling]);
		__builtin_prefetch(&nodes[kin[id].sibling]);
		__builtin_prefetch(&totals[kin[id].sibling]);
		if (!no_inline || !is_inlined_step(stacks, id)) {
			if (open[frame->function]++ == 0)
				weight->peak = weight->total += totals[id];
			weight->frame = nodes[id].frame;
			weight->marks |=
				frame->flags & FRAME_INLINED ? CALL_INLINED : CALL_NOT_INLINED;
		}
		for (; id && !next; id = nodes[id].parent) {
			open[frames[nodes[id].frame].function] -=
				!no_inline || !is_inlined_step(stacks, id);
			next = kin[id].sibling;
		}
		id = next;
	}
	profile->magnitude = profile->weights[0].total = totals[0];
	profile->weights[0].peak = kin[0].child ? totals[0] : 0;
	free(open);
}

static struct calls *
call_for_each_function(size_t count)
{
	struct calls *calls = allocate(1, sizeof(*calls));

	calls->references = 1;
	calls->count = count;
	calls->nodes = allocate(count, sizeof(*calls->nodes));
	for (call_id id = 0; id < count; id++)
		calls->nodes[id] = (struct call){ id, 0, id ? id + 1 : (call_id) count };
	return calls;
}

static bool
any_negative(const double *weights, size_t count)
{
	while (count > 0 && weights[count - 1] >= 0)
		count--;
	return count > 0;
}

bool
profile_init_flat(struct profile *profile, const struct trace *trace,
		  const struct selection *selection, struct error *error)
{
	if (selection->transforms.count > 0 || selection_is_diff(selection, trace))
		return profile_init(profile, trace, NULL, selection, NULL, error);
	*profile = (struct profile){ .trace = trace, .metric = selection_metric(selection, trace) };

	double *weights = weigh_stacks(trace, selection, &profile->tally, NULL, error);

	if (!weights)
		return false;
	/* What cancels out depends on which stacks share a call node. */
	if (any_negative(weights, trace->stacks.nodes.count)) {
		free(weights);
		return profile_init(profile, trace, NULL, selection, NULL, error);
	}
	profile->calls = call_for_each_function(trace->stacks.functions.count);
	profile->weights = allocate(profile->calls->count, sizeof(*profile->weights));
	if (selection->no_inline)
		charge_inliners(&trace->stacks, weights);
	if (trace_has_scripts(trace))
		profile->moved_costs = move_costs(&trace->stacks, weights, selection->no_inline);

	struct kin *kin = charge_selves(profile, weights);

	charge_totals(profile, kin, weights, selection->no_inline);
	free(kin);
	free(weights);
	return true;
}
