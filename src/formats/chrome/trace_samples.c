/* Samples within a trace: V8's profiles, in chunks, and those that name one of `stackFrames`. */
#include "base/hash.h"
#include "formats/chrome/trace.h"

/* A whole profile is an event of its own, and the pieces of others share a process and an id. */
static struct embedded_profile *
profile_of_event(struct trace_reader *reader)
{
	const struct trace_event *event = &reader->event;
	uint64_t key = event->phase == 'P' ? hash_mix((uint64_t) event->process, event->id)
					   : reader->order;
	size_t number = map_number(&reader->profile_numbers, key);

	if (number == reader->profiles.count)
		array_push(&reader->profiles,
			   (struct embedded_profile){ .profile = { .part = reader->part,
								   .names = &reader->names,
								   .start = event->time },
						      .track = chrome_track(reader) });
	return &reader->profiles.items[number];
}

/* What kind of event holds an argument is not known until later, so it was kept as text. */
static void
read_piece(struct trace_reader *reader, struct v8_profile *profile, const char *name)
{
	const struct argument *argument = find_argument(reader, name);
	const char *member = strchr(name, '.') + 1;
	struct json_token key = { .text = member, .size = (uint32_t) strlen(member) };
	struct json_reader json;

	if (!argument || argument->kind != FIELD_STRING)
		return;
	json_reader_open_bytes(&json, buffer_text(&reader->texts) + argument->text_start,
			       argument->text_size, argument->offset - argument->text_size);
	if (json_is(&key, "cpuProfile"))
		v8_profile_read(profile, &json);
	else
		v8_profile_read_member(profile, &json, &key);
	if (json.state != JSON_SOUND && reader->json.state == JSON_SOUND) {
		json_fail(&reader->json, "bad profile");
		reader->json.error = json.error;
	}
	json_reader_close(&json);
}

void
take_profile_piece(struct trace_reader *reader)
{
	struct embedded_profile *embedded = profile_of_event(reader);
	struct v8_profile *profile = &embedded->profile;

	/* Chunks are written by the profiler's thread, and only this by the one that it samples. */
	if (strcmp(trace_reader_text(reader, reader->event.name), "Profile") == 0) {
		const struct argument *start = find_argument(reader, "data.startTime");

		embedded->track = chrome_track(reader);
		profile->start = reader->event.time;
		if (start && start->kind == FIELD_SIGNED &&
		    llabs(start->value) < TIME_LIMIT / 2 / MICROSECOND)
			profile->start = start->value * MICROSECOND;
	}
	read_piece(reader, profile, "data.cpuProfile");
	read_piece(reader, profile, "data.timeDeltas");
	read_piece(reader, profile, "data.lines");
	v8_profile_end_chunk(profile, reader->event.time);
}

void
take_frame_sample(struct trace_reader *reader)
{
	const struct trace_event *event = &reader->event;

	if (llabs(event->weight) > INT32_MAX)
		json_fail(&reader->json, "a sample's weight is out of range");
	else
		array_push(&reader->frame_samples,
			   (struct frame_sample){ event->time, event->weight, chrome_track(reader),
						  event->stack_frame });
}

static void
read_stack_frame(struct trace_reader *reader, uint32_t node)
{
	struct json_reader *json = &reader->json;
	struct part *part = reader->part;
	struct function function = { 0 };
	struct frame frame = { 0 };

	json_each_member (json, key)
		if (json_is(key, "name"))
			function.name = json_read_string(json, &part->strings);
		else if (json_is(key, "category"))
			frame.category = json_read_string(json, &part->strings);
		else if (json_is(key, "parent"))
			array_push(&reader->stack_frames.links,
				   (struct node_link){ .id = json_read_string(json, &part->strings),
						       .node = node });
		else
			json_skip(json);
	function.name = function.name ? function.name : reader->names.anonymous;
	function.flags = frame.category == reader->names.script_category ? FUNCTION_SCRIPT : 0;
	frame.function = stacks_function(&part->stacks, function);
	reader->stack_frames.nodes.items[node].frame = stacks_frame(&part->stacks, frame);
}

void
read_stack_frames(struct trace_reader *reader)
{
	json_each_member (&reader->json, key) {
		uint32_t node = node_tree_add(&reader->stack_frames);

		node_tree_set_id(&reader->stack_frames, node,
				 strings_intern(&reader->part->strings, key->text, key->size));
		read_stack_frame(reader, node);
	}
}

static void
add_frame_samples(struct trace_reader *reader)
{
	struct part *part = reader->part;
	struct node_tree *tree = &reader->stack_frames;
	uint32_t metric = cpu_metric(part);

	node_tree_link(tree);
	array_each (sample, &reader->frame_samples) {
		uint32_t node = node_tree_find(tree, sample->stack_frame);
		stack_id stack = node ? node_tree_stack(tree, &part->stacks, node)
				      : stack_of_label(part, "(unknown)");

		part_add_sample(part, metric,
				&(struct sample){ .time = sample->time,
						  .track = sample->track,
						  .stack = stack,
						  .weight = sample->weight });
		part_see_time(part, sample->time);
	}
	if (tree->has_cycle)
		part_note(part, TRACE_PARTIAL,
			  "a stack frame is its own ancestor, so some stacks are incomplete");
}

void
finish_profiles(struct trace_reader *reader)
{
	array_each (embedded, &reader->profiles) {
		if (embedded->profile.samples.count > 0)
			v8_profile_add_samples(&embedded->profile, embedded->track);
		v8_profile_free(&embedded->profile);
	}
	add_frame_samples(reader);
	array_free(&reader->profiles);
	map_free(&reader->profile_numbers);
	node_tree_free(&reader->stack_frames);
	array_free(&reader->frame_samples);
}
