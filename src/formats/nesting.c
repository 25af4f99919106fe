#include "formats/nesting.h"

uint32_t
wall_metric(struct part *part)
{
	return part_metric(part, (struct metric){ .name = strings_add(&part->strings, "wall"),
						  .unit = UNIT_NANOSECONDS,
						  .is_duration = true });
}

static void
run_until(struct nesting *nesting, int64_t time)
{
	struct part *part = nesting->part;

	if (nesting->depth > 0 && time > nesting->time) {
		bool is_timed = part->metrics.items[nesting->metric].metric.is_duration;

		part_add_sample(
			part, nesting->metric,
			&(struct sample){ .time = is_timed ? nesting->time : part->start,
					  .track = nesting->track,
					  .stack = nesting->stack,
					  .weight = time - nesting->time,
					  .entered = nesting->depth - nesting->continuing });
		nesting->continuing = nesting->depth;
	}
	nesting->time = time;
}

void
nesting_enter(struct nesting *nesting, int64_t time, frame_id frame)
{
	run_until(nesting, time);
	nesting->stack = stacks_push(&nesting->part->stacks, nesting->stack, frame);
	nesting->depth++;
}

void
nesting_leave(struct nesting *nesting, int64_t time)
{
	run_until(nesting, time);
	nesting->stack = nesting->part->stacks.nodes.items[nesting->stack].parent;
	nesting->depth--;
	nesting->continuing = MIN(nesting->continuing, nesting->depth);
}
