/* .cpuprofile and .heapprofile files. One that begins with "head" may be either, so they share a
 * reader. */
#include "formats/chrome/chrome.h"
#include "formats/chrome/v8_profile.h"

/* With no time axis, only the length of the recording is known. */
static void
drop_times(struct v8_profile *profile)
{
	/* The nested layout gives its start and end in seconds. */
	int64_t scale = profile->is_nested ? SECOND / MICROSECOND : 1;
	int64_t length = profile->end - profile->start;

	if (length > 0 && length < TIME_LIMIT / scale)
		profile->part->duration = length * scale;
	profile->deltas.count = 0;
	profile->start = 0;
}

static bool
read_profile(struct reading *reading, struct error *error)
{
	struct part *part = reading->part;
	struct v8_names names;
	struct v8_profile profile = { .part = part, .names = &names };
	struct json_reader json;

	v8_names_init(&names, part);
	json_reader_open(&json, &reading->input);
	v8_profile_read(&profile, &json);
	if (profile.deltas.count > 0 && profile.deltas.count < profile.samples.count)
		json_fail(&json, "there are %zu samples but only %zu times", profile.samples.count,
			  profile.deltas.count);
	if (profile.nodes.count == 0)
		json_fail(&json, "the profile has no nodes");

	bool read = json_finish(&json, error);

	json_reader_close(&json);
	reading->format = profile.is_heap ? &heapprofile_format : &cpuprofile_format;
	if (profile.samples.count == 0 || profile.deltas.count < profile.samples.count)
		drop_times(&profile);
	v8_profile_end_chunk(&profile, 0);
	if (profile.nodes.count > 0) {
		part_count_records(part, strings_add(&part->strings, "nodes"),
				   profile.nodes.count - 1);
		if (profile.samples.count > 0)
			part_count_records(part, strings_add(&part->strings, "samples"),
					   profile.samples.count);
		v8_profile_add_samples(
			&profile, part_track(part, (struct track_key){ .kind = TRACK_THREAD }));
	}
	v8_profile_free(&profile);
	return read;
}

/* A heap snapshot has "nodes" too, but they are numbers. */
const struct format cpuprofile_format = {
	.name = "cpuprofile",
	.json_keys = (const char *const[]){ "nodes[].id", "nodes[].callFrame", "timeDeltas",
					    "head.functionName", "head.hitCount", NULL },
	.read = read_profile,
};

const struct format heapprofile_format = {
	.name = "heapprofile",
	.json_keys =
		(const char *const[]){ "head.selfSize", "head.callFrame", "head.children", NULL },
	.read = read_profile,
};
