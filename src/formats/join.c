#include "formats/join.h"

#include "base/buffer.h"
#include "base/text.h"
#include "formats/extents.h"
#include "model/finish.h"
#include "symbols/symbols.h"

#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

/* Gathering every thread's events takes a recorder less than this. */
#define LONGEST_DRAIN SECOND

static void
mark_losses(const struct joining *joining)
{
	for (size_t i = 1; i < joining->count; i++) {
		const struct segment *later = &joining->segments[i], *earlier = later - 1;
		bool has_hole = earlier->file->sequence != NONE && later->file->sequence != NONE &&
				later->file->sequence > earlier->file->sequence + 1;

		later->part->after_loss |= has_hole || earlier->part->integrity != TRACE_WHOLE;
		joining->remarks->lost_data |= has_hole && earlier->extent == READ_EVERYTHING;
		if (has_hole && earlier->extent == READ_EVERYTHING)
			part_note(joining->remarks, TRACE_WHOLE,
				  "files are missing between %s and %s", earlier->path,
				  later->path);
	}
}

/* The time up to which the recorder has written all that its threads had. */
static int64_t
time_drained(const struct joining *joining)
{
	int64_t drained = 1;

	for (size_t i = 0; i < joining->count; i++) {
		const struct segment *segment = &joining->segments[i];
		const struct part *part = segment->part;
		bool is_sealed = segment->file != joining->segments[joining->count - 1].file &&
				 !part->undrained;

		if (part->start <= part->end)
			drained = MAX(drained, part->end - (is_sealed ? 0 : LONGEST_BUFFERING));
	}
	return drained;
}

static bool
is_polling_since_before(const struct part_track *track, int64_t time)
{
	const struct table *log = &track->poll_log;

	return log->count > 0 && table_get(log, POLL_LOG_SITE, log->count - 1) != NONE &&
	       table_get(log, POLL_LOG_TIME, log->count - 1) < time;
}

/* A live worker's newest events are still in its buffer, so the poll that it seems to be in is a
 * hang only if it has outlasted a drain. Finishing heeds the last part in which a worker appears.
 */
static void
mark_unflushed(const struct joining *joining)
{
	int64_t drained = time_drained(joining);

	for (size_t i = 0; i < joining->count; i++)
		array_each (track, &joining->segments[i].part->tracks)
			if (!is_polling_since_before(track, drained - LONGEST_DRAIN))
				track->drained = drained;
}

static char *
make_title(const struct load_request *request)
{
	char *path = copy_string(request->paths[0]);

	while (strlen(path) > 1 && ends_with(path, "/"))
		path[strlen(path) - 1] = '\0';

	const char *name = strcmp(path, "-") == 0 ? "standard input" : base_name(path);
	char *title = request->path_count > 1
			      ? format_string("%s and %zu more", name, request->path_count - 1)
			      : copy_string(name);

	free(path);
	return title;
}

/* A copy of a file is newer than what it records, so its own clock is believed first. */
static int64_t
time_written(const struct segment *segment)
{
	const struct part *part = segment->part;
	struct stat status;

	if (part->anchors.count > 0 && part->start <= part->end)
		return part->end / SECOND + array_last(&part->anchors)->offset / SECOND + 2;
	if (strcmp(segment->path, "-") != 0 && stat(segment->path, &status) == 0 &&
	    S_ISREG(status.st_mode))
		return status.st_mtime;
	return time(NULL);
}

/* dial9 calls a run by four random letters, a dash and the process's id. Where a segment does not
 * say, its directory does. */
static void
identify_process(const struct segment *segment)
{
	struct part *part = segment->part;
	char *path = part->run ? NULL : realpath(segment->path, NULL);

	if (path)
		part->run = strings_add(&part->strings, base_name(dirname(path)));
	free(path);

	const char *run = strings_text(&part->strings, part->run);

	if (strspn(run, "abcdefghijklmnopqrstuvwxyz") == 4 && run[4] == '-')
		part->process = (int32_t) strtol(run + 5, NULL, 10);
}

/* The segments' parts and then the remarks, for the caller to free. */
static struct part **
list_parts(const struct joining *joining)
{
	struct part **parts = allocate(joining->count + 1, sizeof(struct part *));

	for (size_t i = 0; i < joining->count; i++)
		parts[i] = joining->segments[i].part;
	parts[joining->count] = joining->remarks;
	return parts;
}

void
name_segments(const struct joining *joining)
{
	const struct load_request *request = joining->request;
	struct part **parts = list_parts(joining);

	for (size_t i = 0; i < joining->count; i++) {
		const struct segment *segment = &joining->segments[i];

		if (parts[i]->is_named)
			continue;
		parts[i]->written = time_written(segment);
		if (segment->format && strcmp(segment->format->name, "dial9") == 0)
			identify_process(segment);
	}
	name_addresses(parts, joining->count + (joining->remarks->symbols.count > 0),
		       (struct symbol_options){ request->symfs, request->skips_dwarf },
		       joining->remarks, joining->progress);
	for (size_t i = 0; i < joining->count; i++)
		parts[i]->is_named = true;
	free(parts);
}

/* Of another piece of the same file. */
static void
add_extent(struct file_extent *whole, struct file_extent piece)
{
	whole->start = MIN(whole->start, piece.start);
	whole->end = MAX(whole->end, piece.end);
	whole->borrows_names &= piece.borrows_names;
	whole->lends_names |= piece.lends_names;
}

static void
describe_sources(struct trace *trace, const struct joining *joining,
		 const struct file_extent *extents)
{
	trace->title = make_title(joining->request);
	for (size_t i = 0; i < joining->count; i++) {
		const struct segment *segment = &joining->segments[i];

		trace->format = segment->format->name;
		if (segment->extent != READ_EVERYTHING || segment->file->is_gone)
			continue;
		if (trace->files.count > 0 &&
		    strcmp(*array_last(&trace->files), segment->path) == 0) {
			add_extent(array_last(&trace->extents), extents[i]);
			continue;
		}
		array_push(&trace->files, copy_string(segment->path));
		array_push(&trace->extents, extents[i]);
	}
}

struct trace *
join_segments(const struct joining *joining)
{
	struct part **parts = list_parts(joining);
	struct file_extent *extents = measure_segments(joining->segments, joining->count);

	mark_losses(joining);
	if (joining->is_live)
		mark_unflushed(joining);

	struct trace *trace = finish_trace(parts, joining->count + 1, joining->progress);

	free(parts);
	for (size_t i = 0; i < joining->count; i++)
		joining->segments[i].part = NULL;
	if (trace)
		describe_sources(trace, joining, extents);
	free(extents);
	return trace;
}
