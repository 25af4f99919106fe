/* The frames may come last, and a profile's unit after its figures, so all is gathered first. */
#include "formats/speedscope.h"

#include "formats/nesting.h"
#include "io/json_reader.h"

#include <inttypes.h>
#include <math.h>

struct scale {
	const char *name;
	enum unit unit;
	double factor;
};

static const struct scale scales[] = {
	{ "none", UNIT_SAMPLES, 1 },
	{ "bytes", UNIT_BYTES, 1 },
	{ "nanoseconds", UNIT_NANOSECONDS, 1 },
	{ "microseconds", UNIT_NANOSECONDS, 1e3 },
	{ "milliseconds", UNIT_NANOSECONDS, 1e6 },
	{ "seconds", UNIT_NANOSECONDS, 1e9 },
};

struct step {
	double at;
	uint32_t frame;
	bool opens;
};

struct profile {
	string_id name;
	const struct scale *scale; /* NULL until it is given. */
	double start, end;
	uint64_t offset;
	ARRAY(stack_id) samples; /* Of `numbered`. */
	ARRAY(double) weights;
	ARRAY(struct step) steps;
};

struct reader {
	struct json_reader json;
	struct part *part;
	ARRAY(struct profile) profiles;
	ARRAY(frame_id) frames;
	struct stacks numbered; /* Stacks of the file's frame numbers. */
	ARRAY(stack_id) path;   /* The last sample's, from the root: the next shares most of it. */
	stack_id *stacks;       /* The part's, for each of those. */
	uint64_t frames_used, highest_use; /* One more than the highest number, and its offset. */
	size_t misplaced;
};

static bool
is_script(const char *file)
{
	static const char *const endings[] = { ".py", ".js", ".mjs", ".cjs",
					       ".ts", ".rb", ".php", ".lua" };
	const char *ending = strrchr(file, '.');

	for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
		if (strcmp(ending, endings[i]) == 0)
			return true;
	return strncmp(file, "<frozen ", strlen("<frozen ")) == 0;
}

/* py-spy has a frame for each line of a function, so a line is no part of a function's identity. */
static void
read_frame(struct reader *reader)
{
	struct json_reader *json = &reader->json;
	struct part *part = reader->part;
	struct function function = { 0 };
	int64_t line = 0;

	json_each_member (json, key)
		if (json_is(key, "name"))
			function.name = json_read_string(json, &part->strings);
		else if (json_is(key, "file"))
			function.file = json_read_string(json, &part->strings);
		else if (json_is(key, "line"))
			line = json_read_integer(json, 0);
		else
			json_skip(json);
	if (!function.name)
		function.name = strings_add(&part->strings, "(anonymous)");
	if (is_script(strings_text(&part->strings, function.file)))
		function.flags = FUNCTION_SCRIPT;

	struct frame frame = { .function = stacks_function(&part->stacks, function),
			       .file = function.file,
			       .line = (uint32_t) CLAMP(line, 0, INT32_MAX) };

	if (json->state == JSON_SOUND)
		array_push(&reader->frames, stacks_frame(&part->stacks, frame));
}

static uint32_t
read_frame_number(struct reader *reader)
{
	int64_t number = json_read_integer(&reader->json, -1);

	if (number < 0 || number > INT32_MAX) {
		json_fail(&reader->json, "expected the number of a frame");
		return 0;
	}
	if ((uint64_t) number >= reader->frames_used) {
		reader->frames_used = (uint64_t) number + 1;
		reader->highest_use = json_offset(&reader->json);
	}
	return (uint32_t) number;
}

static stack_id
read_stack(struct reader *reader)
{
	stack_id stack = 0;
	size_t depth = 0;

	json_each_element (&reader->json) {
		uint32_t frame = read_frame_number(reader);

		if (depth == reader->path.count ||
		    reader->numbered.nodes.items[reader->path.items[depth]].frame != frame) {
			reader->path.count = depth;
			array_push(&reader->path, stacks_push(&reader->numbered, stack, frame));
		}
		stack = reader->path.items[depth++];
	}
	return stack;
}

static void
read_sample(struct reader *reader, struct profile *profile)
{
	stack_id stack = read_stack(reader);

	if (reader->json.state == JSON_SOUND)
		array_push(&profile->samples, stack);
}

static void
read_step(struct reader *reader, struct profile *profile)
{
	struct json_reader *json = &reader->json;
	struct step step = { .at = NAN, .frame = UINT32_MAX };
	bool has_type = false;

	json_each_member (json, key)
		if (json_is(key, "type")) {
			const struct json_token *type = json_read_text(json);

			step.opens = json_is(type, "O");
			has_type = step.opens || json_is(type, "C");
		} else if (json_is(key, "frame")) {
			step.frame = read_frame_number(reader);
		} else if (json_is(key, "at")) {
			step.at = json_read_double(json, NAN);
		} else {
			json_skip(json);
		}
	if (!has_type || isnan(step.at) || step.frame == UINT32_MAX)
		json_fail(json, "an event needs \"at\", \"frame\" and a \"type\" of O or C");
	if (json->state == JSON_SOUND)
		array_push(&profile->steps, step);
}

static const struct scale *
read_scale(struct json_reader *json)
{
	const struct json_token *name = json_read_text(json);

	for (size_t i = 0; i < COUNT_OF(scales); i++)
		if (json_is(name, scales[i].name))
			return &scales[i];
	json_fail(json, "unknown unit '%.*s'", (int) MIN(name->size, 40), name->text);
	return NULL;
}

static void
read_weight(struct json_reader *json, struct profile *profile)
{
	double weight = json_read_double(json, 0);

	if (weight < 0)
		json_fail(json, "a weight is negative");
	if (json->state == JSON_SOUND)
		array_push(&profile->weights, weight);
}

static void
read_profile(struct reader *reader)
{
	struct json_reader *json = &reader->json;
	struct profile profile = { 0 };

	json_each_member (json, key)
		if (json_is(key, "name"))
			profile.name = json_read_string(json, &reader->part->strings);
		else if (json_is(key, "unit"))
			profile.scale = read_scale(json);
		else if (json_is(key, "startValue"))
			profile.start = json_read_double(json, 0);
		else if (json_is(key, "samples"))
			json_each_element (json)
				read_sample(reader, &profile);
		else if (json_is(key, "weights"))
			json_each_element (json)
				read_weight(json, &profile);
		else if (json_is(key, "events"))
			json_each_element (json)
				read_step(reader, &profile);
		else if (json_is(key, "endValue"))
			profile.end = json_read_double(json, 0);
		else
			json_skip(json);
	if (!profile.scale)
		json_fail(json, "a profile has no unit");
	if (profile.samples.count != profile.weights.count)
		json_fail(json, "a profile has %zu samples but %zu weights", profile.samples.count,
			  profile.weights.count);
	/* Samples whose weights were all cut off can still be counted. */
	if (json->state == JSON_CUT && profile.weights.count == 0 && profile.samples.count > 0) {
		profile.scale = &scales[0];
		while (profile.weights.count < profile.samples.count)
			array_push(&profile.weights, 1);
	}
	profile.offset = json_offset(json);
	array_push(&reader->profiles, profile);
}

static void
read_shared(struct reader *reader)
{
	json_each_member (&reader->json, key)
		if (json_is(key, "frames"))
			json_each_element (&reader->json)
				read_frame(reader);
		else
			json_skip(&reader->json);
}

static void
read_file(struct reader *reader)
{
	struct json_reader *json = &reader->json;
	struct strings *strings = &reader->part->strings;

	json_each_member (json, key)
		if (json_is(key, "shared")) {
			read_shared(reader);
		} else if (json_is(key, "profiles")) {
			json_each_element (json)
				read_profile(reader);
		} else if (json_is(key, "name") || json_is(key, "exporter")) {
			string_id name = strings_intern(strings, key->text, key->size);
			string_id value = json_read_string(json, strings);

			if (value)
				part_add_property(reader->part, name, value);
		} else {
			json_skip(json);
		}
}

/* A frame that the file lacks goes by its number, which keeps the shape of the tree. */
static frame_id
frame_numbered(struct reader *reader, uint32_t number)
{
	struct part *part = reader->part;

	if (number < reader->frames.count)
		return reader->frames.items[number];

	char *name = format_string("(frame %" PRIu32 ")", number);
	struct function unknown = { .name = strings_add(&part->strings, name) };

	free(name);
	return stacks_frame(&part->stacks,
			    (struct frame){ .function = stacks_function(&part->stacks, unknown) });
}

static uint32_t
metric_of(struct part *part, enum unit unit)
{
	bool is_time = unit == UNIT_NANOSECONDS;

	return part_metric(part,
			   (struct metric){ .name = strings_add(&part->strings,
								is_time ? "cpu" : unit_name(unit)),
					    .unit = unit,
					    .kind = is_time ? METRIC_ON_CPU : METRIC_OTHER,
					    .is_duration = is_time });
}

static bool
is_in_range(const struct profile *profile)
{
	double reach = fabs(profile->start);

	array_each (weight, &profile->weights)
		reach += *weight;
	reach = fmax(reach, fabs(profile->end));
	array_each (step, &profile->steps)
		reach = fmax(reach, fabs(step->at));
	return reach * profile->scale->factor < (double) SIGNED_TIME_LIMIT;
}

/* There are no timestamps: a sample starts where the one before it ended. */
static void
add_samples(struct reader *reader, const struct profile *profile, uint32_t track)
{
	struct part *part = reader->part;
	const struct scale *scale = profile->scale;
	bool is_time = scale->unit == UNIT_NANOSECONDS;
	uint32_t metric = metric_of(part, scale->unit);
	struct sample sample = { .time = is_time ? llround(profile->start * scale->factor)
						 : part->start,
				 .track = track };

	part_see_time(part, sample.time);
	for (size_t i = 0; i < MIN(profile->samples.count, profile->weights.count); i++) {
		double weight = profile->weights.items[i] * scale->factor;

		sample.stack = reader->stacks[profile->samples.items[i]];
		sample.weight = is_time ? llround(weight) : (int64_t) weight;
		sample.fraction = is_time ? 0 : llround((weight - floor(weight)) * 1e9);
		if (sample.stack)
			part_add_sample(part, metric, &sample);
		sample.time += is_time ? sample.weight : 0;
	}
	part_see_time(part, sample.time);
}

static void
add_steps(struct reader *reader, const struct profile *profile, uint32_t track)
{
	struct part *part = reader->part;
	const struct scale *scale = profile->scale;
	bool is_time = scale->unit == UNIT_NANOSECONDS;
	struct nesting nesting = { .part = part,
				   .metric = is_time ? wall_metric(part)
						     : metric_of(part, scale->unit),
				   .track = track };
	int64_t first = llround(profile->steps.items[0].at * scale->factor), time = first;

	array_each (step, &profile->steps) {
		int64_t at = llround(step->at * scale->factor);
		frame_id frame = frame_numbered(reader, step->frame);

		reader->misplaced +=
			at < time ||
			(!step->opens && part->stacks.nodes.items[nesting.stack].frame != frame);
		time = MAX(time, at);
		if (step->opens)
			nesting_enter(&nesting, time, frame);
		else if (nesting.depth > 0)
			nesting_leave(&nesting, time);
	}
	if (nesting.depth > 0 && reader->json.state == JSON_SOUND) {
		reader->misplaced += nesting.depth;
		time = MAX(time, llround(profile->end * scale->factor));
	}
	while (nesting.depth > 0)
		nesting_leave(&nesting, time);
	if (is_time) {
		part_see_time(part, first);
		part_see_time(part, time);
	}
}

static void
add_profile(struct reader *reader, const struct profile *profile)
{
	struct part *part = reader->part;
	uint32_t track =
		part_track(part, (struct track_key){ .kind = TRACK_THREAD,
						     .id = profile - reader->profiles.items });

	if (!is_in_range(profile)) {
		part_note(part, TRACE_PARTIAL, "byte %" PRIu64 ": a profile's values are too large",
			  profile->offset);
		return;
	}
	part->tracks.items[track].name = profile->name;
	if (profile->scale->unit != UNIT_NANOSECONDS && part->start > part->end)
		part_see_time(part, 0);
	if (profile->samples.count > 0) {
		add_samples(reader, profile, track);
		part_count_records(part, strings_add(&part->strings, "samples"),
				   profile->samples.count);
	}
	if (profile->steps.count > 0) {
		add_steps(reader, profile, track);
		part_count_records(part, strings_add(&part->strings, "events"),
				   profile->steps.count);
	}
}

static void
add_profiles(struct reader *reader)
{
	reader->stacks = allocate(reader->numbered.nodes.count, sizeof(*reader->stacks));
	for (size_t id = 1; id < reader->numbered.nodes.count; id++) {
		struct stack node = reader->numbered.nodes.items[id];

		reader->stacks[id] = stacks_push(&reader->part->stacks, reader->stacks[node.parent],
						 frame_numbered(reader, node.frame));
	}
	/* Those in time come first, since the others are put at their start. */
	array_each (profile, &reader->profiles)
		if (profile->scale && profile->scale->unit == UNIT_NANOSECONDS)
			add_profile(reader, profile);
	array_each (profile, &reader->profiles)
		if (profile->scale && profile->scale->unit != UNIT_NANOSECONDS)
			add_profile(reader, profile);
	if (reader->misplaced > 0)
		part_note(reader->part, TRACE_WHOLE,
			  "events out of order or unmatched, and adjusted to fit: %zu",
			  reader->misplaced);
	free(reader->stacks);
}

static bool
read_speedscope(struct reading *reading, struct error *error)
{
	struct reader reader = { .part = reading->part };

	stacks_init(&reader.numbered);
	json_reader_open(&reader.json, &reading->input);
	read_file(&reader);
	stacks_seal(&reader.numbered);

	bool read = json_finish(&reader.json, error);

	if (read && reader.frames_used > reader.frames.count)
		read = fail(error, "byte %" PRIu64 ": there is no frame %" PRIu64,
			    reader.highest_use, reader.frames_used - 1);
	add_profiles(&reader);
	array_each (profile, &reader.profiles) {
		array_free(&profile->samples);
		array_free(&profile->weights);
		array_free(&profile->steps);
	}
	array_free(&reader.profiles);
	array_free(&reader.frames);
	array_free(&reader.path);
	stacks_free(&reader.numbered);
	json_reader_close(&reader.json);
	return read;
}

const struct format speedscope_format = {
	.name = "speedscope",
	.json_keys = (const char *const[]){ "shared.frames", "profiles[].unit",
					    "profiles[].weights", "profiles[].events", NULL },
	.read = read_speedscope,
};
