/* Walks a profile's processes and threads. */
#include "formats/firefox/firefox.h"

#include "formats/firefox/profile.h"

enum {
	NEWEST_PROCESSED = 75,
	NEWEST_GECKO = 36,
	FIRST_WITH_CALL_ADDRESSES = 38,
	SPARE_IDS = 1000000000, /* Above any real thread's id. */
};

/* A start before 1973, in milliseconds, is on some clock other than the wall's. */
#define EARLIEST_WALL_TIME 1e11

/* A processed profile is one of these, holding the threads of every process. */
struct process {
	double shift;
	struct libraries libraries;
	struct ids strings, sources;
	struct tables shared;
};

struct walk {
	struct profile profile;
	ARRAY(struct value) processes;
	ARRAY(struct document) embedded;
	double start_time;
};

/* The oldest Gecko profiles hold libraries and child processes as JSON in a string. */
static struct value
unquote(struct walk *walk, struct value where, struct value value)
{
	if (value.kind != VALUE_STRING)
		return value;
	array_push(&walk->embedded, (struct document){ 0 });

	struct document *document = array_last(&walk->embedded);

	value = pack_text(document, &walk->profile.part->strings, value.string);
	if (document->state != JSON_SOUND)
		complain(&walk->profile, where, "has a string of bad JSON: %s",
			 document->error.message);
	return value;
}

static void
list_category(struct profile *profile, struct value object)
{
	array_push(&profile->part->categories,
		   (struct property){ string_of(member(profile, object, "name")),
				      string_of(member(profile, object, "color")) });
}

static void
read_categories(struct profile *profile, struct value array)
{
	/* The default is the first grey one, and the part wants it first. */
	for (struct cursor items = value_items(array); cursor_more(&items);) {
		struct value object = cursor_next(&items);

		if (member_is(profile, object, "color", "grey")) {
			list_category(profile, object);
			break;
		}
	}
	for (struct cursor items = value_items(array); cursor_more(&items);) {
		struct value object = cursor_next(&items);
		struct category category = {
			.name = string_of(member(profile, object, "name")),
			.is_idle = member_is(profile, object, "name", "Idle"),
			.is_kernel = member_is(profile, object, "name", "Kernel"),
		};

		read_strings(member(profile, object, "subcategories"), &category.subcategories);
		array_push(&profile->categories, category);
		list_category(profile, object);
	}
}

static void
read_meta(struct profile *profile, struct value root)
{
	static const char *const properties[] = { "product", "misc", "oscpu", "CPUName",
						  "arguments" };
	struct value meta = member(profile, root, "meta");
	struct value version = member(profile, meta, "preprocessedProfileVersion");
	struct value thread = value_item(member(profile, root, "threads"), 0);

	profile->is_gecko = version.kind != VALUE_NUMBER &&
			    member(profile, thread, "funcTable").kind == VALUE_NULL &&
			    member(profile, root, "shared").kind == VALUE_NULL;
	profile->has_return_addresses =
		profile->is_gecko || number_or(version, 0) < FIRST_WITH_CALL_ADDRESSES;

	double number =
		number_or(profile->is_gecko ? member(profile, meta, "version") : version, 0);
	int newest = profile->is_gecko ? NEWEST_GECKO : NEWEST_PROCESSED;

	if (number > newest)
		part_note(
			profile->part, TRACE_WHOLE,
			"this profile is of version %g and the newest known is %d, so parts of it "
			"may be missing or wrong",
			number, newest);
	for (size_t i = 0; i < COUNT_OF(properties); i++)
		if (string_of(member(profile, meta, properties[i])))
			part_add_property(profile->part, intern(profile, properties[i]),
					  string_of(member(profile, meta, properties[i])));
	read_categories(profile, member(profile, meta, "categories"));
	declare_metrics(profile, meta);
}

/* A number, or a string that begins with one. Otherwise NONE. */
static int64_t
recorded_id(const struct profile *profile, struct value id)
{
	const char *text = text_of(profile, string_of(id));
	char *end;
	int64_t number = strtoll(text, &end, 10);

	if (id.kind == VALUE_NUMBER)
		return whole(id.number);
	return end > text ? number : NONE;
}

/* samply writes a thread after its exec as "ID.1", which goes on in the same track. Any other
 * thread whose id is taken, as in a comparison, gets one of its own. */
static uint32_t
add_track(struct profile *profile, struct value thread)
{
	struct part *part = profile->part;
	struct value pid = member(profile, thread, "pid"), tid = member(profile, thread, "tid");
	struct track_key key = { TRACK_THREAD, recorded_id(profile, pid),
				 recorded_id(profile, tid) };
	string_id group = string_of(member(profile, thread, "processName"));
	size_t known = part->tracks.count;

	profile->thread_count++;
	if (key.process == NONE)
		key.process = 1 + (int64_t) map_number(&profile->process_numbers, string_of(pid));
	if (key.id == NONE)
		key.id = profile->thread_count;

	uint32_t track = part_track(part, key);

	if (track < known && !strchr(text_of(profile, string_of(tid)), '.')) {
		key.id = SPARE_IDS + profile->thread_count;
		track = part_track(part, key);
	}
	if (!group && !member_is(profile, thread, "processType", "default"))
		group = string_of(member(profile, thread, "processType"));
	part->tracks.items[track].name = string_of(member(profile, thread, "name"));
	part->tracks.items[track].group = group;
	return track;
}

static void
read_contents(struct thread *thread)
{
	struct profile *profile = thread->profile;

	thread->track = add_track(profile, thread->object);
	read_samples(thread);
	read_allocations(thread);
	read_markers(thread);
	if (thread->start <= thread->end) {
		part_see_time(profile->part, thread->start);
		part_see_time(profile->part, thread->end);
	}
	array_free(&thread->allocations);
	map_free(&thread->live);
}

/* Over the versions, libraries, then strings, then the other tables moved out of the threads. */
static void
read_thread(struct profile *profile, const struct process *process, struct value object)
{
	struct value table = member(profile, object, "stringTable");
	struct ids strings = { 0 };
	struct libraries libraries = { 0 };
	struct tables own = { .sources = &process->sources };
	struct thread thread = { .profile = profile,
				 .object = object,
				 .tables = &process->shared,
				 .shift = process->shift,
				 .start = INT64_MAX,
				 .end = INT64_MIN };

	read_strings(either(member(profile, object, "stringArray"),
			    either(member(profile, table, "_array"), table)),
		     &strings);
	read_libraries(profile, member(profile, object, "libs"), &libraries);
	if (strings.count > 0 || member(profile, object, "stackTable").kind != VALUE_NULL) {
		own.strings = strings.count > 0 ? &strings : &process->strings;
		own.libraries = libraries.count > 0 ? &libraries : &process->libraries;
		link_stacks(profile, object, &own);
		thread.tables = &own;
	}
	read_contents(&thread);
	array_free(&own.stacks);
	array_free(&libraries);
	array_free(&strings);
}

static void
read_process(struct walk *walk, struct value object)
{
	struct profile *profile = &walk->profile;
	struct value start = member(profile, member(profile, object, "meta"), "startTime");
	struct value shared = member(profile, object, "shared");
	struct value threads = member(profile, object, "threads");
	struct process process = { .shift = number_or(start, walk->start_time) - walk->start_time };

	if (threads.kind != VALUE_ARRAY)
		complain(profile, object, "has no list of threads");
	process.shared = (struct tables){ .strings = &process.strings,
					  .sources = &process.sources,
					  .libraries = &process.libraries };
	read_libraries(profile, unquote(walk, object, member(profile, object, "libs")),
		       &process.libraries);
	read_strings(member(profile, shared, "stringArray"), &process.strings);
	read_sources(profile, member(profile, shared, "sources"), &process.strings,
		     &process.sources);
	link_stacks(profile, shared, &process.shared);
	for (struct cursor items = value_items(threads); cursor_more(&items);) {
		struct value thread = cursor_next(&items);

		if (thread.kind == VALUE_OBJECT)
			read_thread(profile, &process, thread);
		else if (thread.kind != VALUE_STRING)
			complain(profile, object, "has a thread that is not an object");
	}
	read_counters(profile, member(profile, object, "counters"), process.shift,
		      member(profile, value_item(threads, 0), "pid"));
	array_free(&process.shared.stacks);
	array_free(&process.libraries);
	array_free(&process.strings);
	array_free(&process.sources);
}

/* Lists every process, with the schemas of all, since any may use another's. */
static void
find_processes(struct walk *walk, struct value root)
{
	struct profile *profile = &walk->profile;

	array_push(&walk->processes, root);
	for (size_t i = 0; i < walk->processes.count; i++) {
		struct value object = walk->processes.items[i];
		struct cursor children = value_items(member(profile, object, "processes"));
		struct cursor threads = value_items(member(profile, object, "threads"));

		read_marker_schemas(
			profile, member(profile, member(profile, object, "meta"), "markerSchema"));
		while (cursor_more(&children) || cursor_more(&threads)) {
			bool is_child = cursor_more(&children);
			struct value child = cursor_next(is_child ? &children : &threads);

			if (child.kind == VALUE_STRING || (is_child && child.kind == VALUE_OBJECT))
				array_push(&walk->processes, unquote(walk, object, child));
		}
	}
}

static void
read_root(struct walk *walk, struct value root)
{
	struct profile *profile = &walk->profile;
	struct part *part = profile->part;

	walk->start_time =
		number_or(member(profile, member(profile, root, "meta"), "startTime"), 0);
	read_meta(profile, root);
	find_processes(walk, root);
	array_each (process, &walk->processes)
		read_process(walk, *process);
	read_sidecar(profile);
	if (walk->start_time > EARLIEST_WALL_TIME && !profile->is_timeless &&
	    part->start <= part->end)
		part_add_anchor(part, part->start,
				whole(walk->start_time * 1000) % (TIME_LIMIT / 1000) * 1000 +
					part->start);
}

static void
walk_free(struct walk *walk)
{
	struct profile *profile = &walk->profile;

	array_each (category, &profile->categories)
		array_free(&category->subcategories);
	array_each (schema, &profile->schemas)
		map_free(&schema->formats);
	array_each (document, &walk->embedded)
		document_free(document);
	array_free(&profile->categories);
	array_free(&profile->schemas);
	map_free(&profile->schema_numbers);
	map_free(&profile->library_paths);
	map_free(&profile->process_numbers);
	map_free(&profile->crowded_types);
	buffer_free(&profile->text);
	array_free(&walk->processes);
	array_free(&walk->embedded);
}

static bool
read_profile(struct reading *reading, struct error *error)
{
	struct walk walk = { .profile = { .reading = reading, .part = reading->part } };
	struct profile *profile = &walk.profile;
	struct document document = { 0 };
	struct value root = pack_input(&document, &reading->part->strings, &reading->input);

	/* An old panel of the developer tools wrapped it. */
	if (member(profile, root, "threads").kind == VALUE_NULL)
		root = either(member(profile, root, "profile"), root);
	read_root(&walk, root);
	reading->format = profile->is_gecko ? &gecko_format : &firefox_format;
	walk_free(&walk);
	document_free(&document);

	/* A profile is written at once, so one that stops short is damaged rather than live: what
	 * is lost is not its latest events but whole tables. Faults in the rest are then symptoms.
	 */
	if (document.state != JSON_SOUND)
		return fail(error, "%s", document.error.message);
	return !profile->is_faulty || fail(error, "%s", profile->fault.message);
}

static const char *const keys[] = {
	"meta.preprocessedProfileVersion",
	"meta.markerSchema",
	"meta.stackwalk",
	"meta.processType",
	"libs",
	"threads[].samples",
	"threads[].markers",
	"threads[].stackTable",
	"threads[].frameTable",
	"shared.stringArray",
	"shared.stackTable",
	"shared.frameTable",
	"profile.meta",
	"profile.libs",
	"profile.threads",
	NULL,
};

const struct format firefox_format = {
	.name = "firefox",
	.recognise = is_container,
	.json_keys = keys,
	.read = read_profile,
};

const struct format gecko_format = {
	.name = "gecko",
	.read = read_profile,
};
