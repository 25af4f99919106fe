#include "testing.h"

#include "analysis/names.h"
#include "base/text.h"
#include "stack_fixture.h"

static frame_id
frame_from_text(struct part *part, char *text)
{
	bool kernel = starts_with(text, "k:"), inlined = starts_with(text, "i:");
	char *rest = text + (kernel || inlined ? 2 : 0);
	const char *name = strsep(&rest, "|"), *file = strsep(&rest, "|");
	struct function function = {
		.name = strings_add(&part->strings, name),
		.library = strings_add(&part->strings, rest ? rest : ""),
		.flags = kernel ? FUNCTION_KERNEL : 0,
	};
	struct frame frame = {
		.function = stacks_function(&part->stacks, function),
		.file = strings_add(&part->strings, file ? file : ""),
		.flags = inlined ? FRAME_INLINED : 0,
	};

	return stacks_frame(&part->stacks, frame);
}

stack_id
stack_from_text(struct part *part, const char *text)
{
	char *copy = copy_string(text), *rest = copy, *frame;
	stack_id stack = 0;

	while (*text && (frame = strsep(&rest, ";")))
		stack = stacks_push(&part->stacks, stack, frame_from_text(part, frame));
	free(copy);
	return stack;
}

struct trace *
trace_from_lines(const char *const *lines)
{
	struct part *part = part_new();
	struct metric cpu = { .name = strings_add(&part->strings, "cpu"),
			      .unit = UNIT_SAMPLES,
			      .kind = METRIC_ON_CPU,
			      .interval = SECOND / 99 };
	uint32_t metric = part_metric(part, cpu);
	struct sample sample = { .track = part_track(part,
						     (struct track_key){ TRACK_THREAD, 1, 1 }) };

	for (; *lines; lines++) {
		char *stack;

		sample.time += 10 * MILLISECOND;
		sample.weight = strtol(*lines, &stack, 10);
		sample.stack = stack_from_text(part, stack + (*stack == ' '));
		part_see_time(part, sample.time);
		part_add_sample(part, metric, &sample);
	}
	part_seal(part);
	return finish_trace(&part, 1, NULL);
}

struct tree *
tree_of(const struct trace *trace, const struct selection *selection, bool inverted)
{
	struct selection everything = selection_everything();
	struct profile profile;
	struct error error;

	assert_true(profile_init(&profile, trace, NULL, selection ? selection : &everything, NULL,
				 &error));
	return tree_new(&profile, inverted);
}

function_id
find_function(const struct trace *trace, const char *name)
{
	for (function_id id = 1; id < trace->stacks.functions.count; id++)
		if (strcmp(function_name(trace, id), name) == 0)
			return id;
	fail_msg("no function is called %s", name);
	return 0;
}
