/* Declares the metric of tasks' time. It has no stored samples, and so costs a load nothing. */
#include "model/finish/steps.h"

#include "model/labels.h"

void
finish_task_time(struct finish *finish)
{
	static const char *const names[STAND_INS] = {
		"[running, not sampled]", "[off CPU, no stack]", "[waiting for a worker]",
		"[idle, no task dump]",   "[idle or queued]",
	};
	struct trace *trace = finish->trace;
	size_t count = trace->metrics.count;

	if (trace->tasks.count == 0 || trace->tracks.count == 0 || count == 0)
		return;
	array_push(&trace->metrics,
		   (struct metric){ .name = strings_add(&trace->strings, TASK_TIME_METRIC),
				    .unit = UNIT_NANOSECONDS,
				    .kind = METRIC_TASK_TIME });
	array_each (track, &trace->tracks) {
		track->samples = reallocate(track->samples, count + 1, sizeof(*track->samples));
		table_init(&track->samples[count], SAMPLE_COLUMNS);
		table_seal(&track->samples[count]);
	}
	trace->stand_ins = (stack_id) trace->stacks.nodes.count;
	for (size_t i = 0; i < STAND_INS; i++) {
		frame_id frame = add_root_frame(trace, names[i]);

		array_push(&trace->stacks.nodes, (struct stack){ 0, frame });
	}
}
