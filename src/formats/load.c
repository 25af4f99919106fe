#include "formats/load.h"

#include "base/buffer.h"
#include "formats/join.h"
#include "formats/pieces.h"
#include "formats/runs.h"
#include "model/baseline.h"

struct loader {
	struct load_request request;
	struct progress *progress;
	struct file_list list;
	ARRAY(struct segment) segments;
	size_t first, end; /* The segments to be read whole. */
	size_t skipped;
	bool is_live;
	atomic_bool hit_limit;
	struct part *remarks; /* Notices about the load as a whole. */
};

static void
peek_segment(void *context, size_t item)
{
	struct loader *loader = context;

	if (!is_cancelled(loader->progress))
		segment_read(&loader->segments.items[item], READ_OPENING, &loader->request, NULL);
}

/* The newest go first, so that it is the oldest that the memory budget leaves out. */
static void
read_segment(void *context, size_t item)
{
	struct loader *loader = context;
	struct segment *segment = &loader->segments.items[loader->end - 1 - item];

	if (loader->hit_limit || is_cancelled(loader->progress)) {
		segment_clear(segment);
		segment->hit_limit = true;
		return;
	}
	segment_read(segment, READ_EVERYTHING, &loader->request, loader->progress);
	if (segment->hit_limit)
		loader->hit_limit = true;
}

static void
read_segments(struct loader *loader)
{
	for (size_t i = loader->first; i < loader->end && loader->progress; i++)
		loader->progress->total += loader->segments.items[i].file->size;
	parallel_for(loader->end - loader->first, read_segment, loader);
}

/* Keeps the segments for which `keep` holds, and frees the rest. */
static void
filter_segments(struct loader *loader, bool (*keep)(struct loader *, const struct segment *))
{
	size_t kept = 0;

	array_each (segment, &loader->segments) {
		if (keep(loader, segment))
			loader->segments.items[kept++] = *segment;
		else
			segment_clear(segment);
	}
	loader->segments.count = kept;
}

static bool
may_be_trace(UNUSED struct loader *loader, const struct segment *segment)
{
	return !segment->is_stranger || !segment->file->listed;
}

/* Takes the range on the clock of the segments' openings, unless something is amiss, which the
 * full read will then report. */
static bool
find_range(struct loader *loader, struct range *range)
{
	struct segment *first = loader->segments.items, *last = array_last(&loader->segments);
	struct trace outline = { 0 };
	struct error ignored;

	array_each (segment, &loader->segments)
		if (!segment->part || !segment->format->has_segments ||
		    (segment > first && segment->part->start < segment[-1].part->start))
			return false;
	segment_read(first, READ_TIMES, &loader->request, NULL);
	if (!first->part)
		return false;
	outline.start = first->part->start;
	outline.end = MAX(first->part->end, last->part->start);
	array_each (segment, &loader->segments)
		array_each (anchor, &segment->part->anchors)
			array_push(&outline.anchors, *anchor);

	bool found = parse_range(&outline, loader->request.time_style, loader->request.range, range,
				 &ignored);

	array_free(&outline.anchors);
	return found;
}

static bool
was_wanted(struct loader *loader, const struct segment *segment)
{
	loader->skipped += segment->extent != READ_EVERYTHING;
	return segment->extent != READ_OPENING;
}

/* Reads the segments that the range touches, and one on each side for what crosses its edges. The
 * first segment is kept for its times, so that they count from the same start as in a full load. */
static void
read_range(struct loader *loader, struct range range)
{
	struct segment *segments = loader->segments.items;
	size_t count = loader->segments.count;

	while (loader->first + 2 < count && segments[loader->first + 2].part->start <= range.start)
		loader->first++;
	loader->end = loader->first + 1;
	while (loader->end < count && segments[loader->end - 1].part->start <= range.end)
		loader->end++;
	read_segments(loader);
	while (loader->end < count && segments[loader->end - 1].part &&
	       segments[loader->end - 1].part->undrained &&
	       segments[loader->end].part->start - LONGEST_BUFFERING <= range.end) {
		loader->first = loader->end++;
		read_segments(loader);
	}
	filter_segments(loader, was_wanted);
}

static void
read_wanted(struct loader *loader)
{
	struct range range;

	if (loader->request.range && loader->segments.count > 2 && !loader->list.has_pipe) {
		parallel_for(loader->segments.count, peek_segment, loader);
		filter_segments(loader, may_be_trace);
		if (loader->segments.count > 0 && find_range(loader, &range)) {
			read_range(loader, range);
			return;
		}
	}
	loader->end = loader->segments.count;
	read_segments(loader);
}

/* A segment that the budget cut short is worth having only if it is the newest. */
static void
keep_newest(struct loader *loader)
{
	size_t count = loader->segments.count, first = count;
	struct figure limit = format_bytes((double) loader->request.max_memory);

	while (first > 0 && !loader->segments.items[first - 1].hit_limit)
		first--;

	bool is_cut = true;

	for (size_t i = first; i < count; i++)
		is_cut &= !loader->segments.items[i].part;
	first -= is_cut;
	for (size_t i = 0; i < first; i++) {
		struct segment *segment = &loader->segments.items[i];

		if (segment->extent != READ_TIMES) {
			segment_clear(segment);
			segment->hit_limit = true;
		}
	}

	struct segment *oldest = &loader->segments.items[first];
	char *kept = is_cut ? format_string("the first part of %s", oldest->path)
			    : format_string("the newest %zu of %zu files", count - first, count);

	part_note(loader->remarks, TRACE_PARTIAL,
		  "only %s fitted in the memory budget of %s; use --range or --max-memory", kept,
		  limit.text);
	free(kept);
}

static bool
was_read(struct loader *loader, const struct segment *segment)
{
	if (!segment->part && !segment->hit_limit && may_be_trace(loader, segment))
		part_note(loader->remarks, segment->is_stranger ? TRACE_CUT : TRACE_PARTIAL, "%s",
			  segment->error.message);
	return segment->part;
}

static bool
drop_unread(struct loader *loader, struct error *error)
{
	fail(error, "%s: holds no trace that trawl can read", loader->request.paths[0]);
	array_each (segment, &loader->segments)
		if (!segment->part && !segment->hit_limit && may_be_trace(loader, segment))
			*error = segment->error;
	filter_segments(loader, was_read);
	return loader->segments.count > 0;
}

static int
compare_starts(const void *left, const void *right)
{
	const struct segment *a = left, *b = right;

	return a->part->start != b->part->start ? COMPARE(a->part->start, b->part->start)
						: COMPARE(a->file, b->file);
}

/* Numbered files are in order already, and their numbers tell when one is missing. */
static void
order_segments(struct loader *loader)
{
	array_each (segment, &loader->segments) {
		if (segment->file->sequence == NONE) {
			array_sort(&loader->segments, compare_starts);
			return;
		}
	}
}

static bool
is_of_newest_run(struct loader *loader, const struct segment *segment)
{
	return segment >= loader->segments.items + loader->first;
}

static void
number_threads(struct loader *loader)
{
	int64_t number = 1;
	bool has_main = false;

	array_each (segment, &loader->segments) {
		array_each (track, &segment->part->tracks) {
			bool is_main = track->key.id == 1 && !has_main;

			has_main |= is_main;
			track->key.id = is_main ? 1 : ++number;
		}
	}
	part_note(loader->remarks, TRACE_WHOLE,
		  "each thread's times count from its own start, so the tracks do not line up");
}

/* A restarted process goes on numbering in the same directory, where its last run is the one that
 * is wanted. Other unrelated files are a mistake. */
static bool
keep_one_run(struct loader *loader, struct error *error)
{
	for (loader->first = loader->segments.count - 1; loader->first > 0; loader->first--) {
		const struct segment *later = &loader->segments.items[loader->first];
		const char *why = why_unrelated(later - 1, later);

		if (!why)
			continue;
		if (!later->file->listed || later->file->sequence == NONE || loader->skipped > 0)
			return fail(error, "%s and %s are not of one run (%s); open one at a time",
				    later[-1].path, later->path, why);
		part_note(
			loader->remarks, TRACE_WHOLE,
			"%s and the files before it were left out: they are of an earlier run (%s)",
			later[-1].path, why);
		break;
	}
	filter_segments(loader, is_of_newest_run);
	if (loader->segments.count > 1 && loader->segments.items[0].format->has_file_per_thread)
		number_threads(loader);
	return true;
}

static struct trace *
finish(struct loader *loader)
{
	struct joining joining = { &loader->request, loader->segments.items, loader->segments.count,
				   loader->remarks,  loader->is_live,        loader->progress };

	loader->remarks = NULL;
	name_segments(&joining);

	struct trace *trace = join_segments(&joining);

	if (trace)
		trace->skipped_files = loader->skipped;
	return trace;
}

static struct trace *
load(struct loader *loader, struct error *error)
{
	struct pieces pieces;

	if (loader->list.files.count == 1 && !loader->list.has_pipe &&
	    read_in_pieces(&pieces, loader->list.files.items, &loader->request, loader->progress)) {
		array_each (piece, &pieces.segments)
			array_push(&loader->segments, *piece);
		array_free(&pieces.segments);
		loader->is_live = is_unsealed(array_last(&loader->segments)->path);
		return finish(loader);
	}
	array_each (file, &loader->list.files)
		array_push(&loader->segments, (struct segment){ .file = file });
	read_wanted(loader);
	if (is_cancelled(loader->progress))
		return NULL;
	array_each (segment, &loader->segments)
		loader->is_live = segment->path && is_unsealed(segment->path);
	if (loader->hit_limit)
		keep_newest(loader);
	if (!drop_unread(loader, error))
		return NULL;
	order_segments(loader);
	if (!keep_one_run(loader, error))
		return NULL;
	return finish(loader);
}

static struct trace *
load_run(const struct load_request *request, struct progress *progress, struct error *error)
{
	struct loader loader = { .request = *request, .progress = progress };

	if (!list_files(&loader.list, request, error))
		return NULL;
	if (!request->max_memory)
		loader.request.max_memory = budget_default();
	loader.remarks = part_new();

	struct trace *trace = load(&loader, error);

	if (!trace && is_cancelled(progress))
		fail(error, "%s: loading was cancelled", request->paths[0]);
	array_each (segment, &loader.segments)
		segment_clear(segment);
	array_free(&loader.segments);
	part_free(loader.remarks);
	file_list_free(&loader.list);
	return trace;
}

struct trace *
load_trace(const struct load_request *request, struct progress *progress, struct error *error)
{
	struct load_request for_base = *request;
	struct trace *trace = load_run(request, progress, error), *base;

	if (!trace || !request->base)
		return trace;
	for_base.paths = &request->base;
	for_base.path_count = 1;
	for_base.range = NULL;
	if (progress)
		progress->done = progress->total = 0;
	if (!(base = load_run(&for_base, progress, error))) {
		trace_release(trace);
		return NULL;
	}
	trace_attach_baseline(trace, base);
	return trace;
}
