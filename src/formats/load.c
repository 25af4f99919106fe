#include "formats/load.h"

#include "base/buffer.h"
#include "base/text.h"
#include "formats/join.h"
#include "formats/pieces.h"
#include "formats/runs.h"
#include "model/baseline.h"

struct loader {
	struct load_request request;
	struct progress *progress;
	struct file_list list;
	ARRAY(struct segment) segments;
	size_t first;            /* The first segment of the newest run. */
	struct excerpt *excerpt; /* Or NULL, to keep everything. */
	bool is_live;
	atomic_bool hit_limit;
	struct part *remarks; /* Notices about the load as a whole. */
};

/* The newest go first, so that it is the oldest that the memory budget leaves out. */
static void
read_segment(void *context, size_t item)
{
	struct loader *loader = context;
	struct segment *segment = &loader->segments.items[loader->segments.count - 1 - item];

	if (loader->hit_limit || is_cancelled(loader->progress)) {
		segment_clear(segment);
		segment->hit_limit = true;
		return;
	}
	segment_read(segment, READ_EVERYTHING, &loader->request, loader->progress);
	if (segment->hit_limit)
		loader->hit_limit = true;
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

/* --range saves memory by leaving out files, or by sifting. */
static void
note_budget(struct loader *loader, const struct format *format, const char *kept)
{
	bool range_helps = loader->segments.count > 1 || (format && format->can_be_sifted);

	part_note(loader->remarks, TRACE_PARTIAL,
		  "only %s fitted in the memory budget of %s; use %s--max-memory", kept,
		  format_bytes((double) loader->request.max_memory).text,
		  !range_helps      ? ""
		  : loader->excerpt ? "a shorter --range or "
				    : "--range or ");
}

static void
note_cut_short(struct loader *loader, const struct segment *segment)
{
	char *kept = format_string("the first %s of %s", segment->fitted.text,
				   base_name(display_name(segment->path)));

	note_budget(loader, segment->format, kept);
	free(kept);
}

/* An excerpt is read from the oldest file on, since times count from there. */
static void
read_excerpt(struct loader *loader)
{
	array_each (segment, &loader->segments)
		segment_clear(segment);
	array_each (segment, &loader->segments) {
		segment->hit_limit = loader->hit_limit || is_cancelled(loader->progress);
		if (segment->hit_limit)
			continue;
		segment->excerpt = loader->excerpt;
		segment_read(segment, READ_EVERYTHING, &loader->request, loader->progress);
		loader->hit_limit = segment->hit_limit;
		if (segment->hit_limit)
			note_cut_short(loader, segment);
		if (segment->part)
			excerpt_add(loader->excerpt, segment->part);
	}
	excerpt_close(loader->excerpt);
}

/* A segment that the budget cut short is worth having only if it is the newest. */
static void
keep_newest(struct loader *loader)
{
	size_t count = loader->segments.count, first = count;

	while (first > 0 && !loader->segments.items[first - 1].hit_limit)
		first--;

	bool is_cut = true;

	for (size_t i = first; i < count; i++)
		is_cut &= !loader->segments.items[i].part;
	first -= is_cut;
	for (size_t i = 0; i < first; i++) {
		segment_clear(&loader->segments.items[i]);
		loader->segments.items[i].hit_limit = true;
	}

	struct segment *oldest = &loader->segments.items[first];

	if (is_cut) {
		if (oldest->part)
			note_cut_short(loader, oldest);
		return;
	}

	char *kept = format_string("the newest %zu of %zu files", count - first, count);

	note_budget(loader, oldest->format, kept);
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
		if (!later->file->listed || later->file->sequence == NONE)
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

	return join_segments(&joining);
}

/* Leaves the segments of one run, in order. */
static bool
read_run(struct loader *loader, struct error *error)
{
	array_each (segment, &loader->segments)
		if (loader->progress)
			loader->progress->total += segment->file->size;
	if (loader->excerpt)
		read_excerpt(loader);
	else
		parallel_for(loader->segments.count, read_segment, loader);
	if (is_cancelled(loader->progress))
		return false;
	array_each (segment, &loader->segments)
		loader->is_live = segment->path && is_unsealed(segment->path);
	if (loader->hit_limit && !loader->excerpt)
		keep_newest(loader);
	if (!drop_unread(loader, error))
		return false;
	order_segments(loader);
	if (!keep_one_run(loader, error))
		return false;
	/* The times and tasks of an earlier run have misled the excerpt. */
	return loader->first == 0 || !loader->excerpt || !excerpt_restart(loader->excerpt) ||
	       read_run(loader, error);
}

static struct trace *
load(struct loader *loader, struct error *error)
{
	struct pieces pieces;

	if (loader->list.files.count == 1 && !loader->list.has_pipe &&
	    read_in_pieces(&pieces, loader->list.files.items, &loader->request, loader->excerpt,
			   loader->progress)) {
		array_each (piece, &pieces.segments)
			array_push(&loader->segments, *piece);
		array_free(&pieces.segments);
		loader->is_live = is_unsealed(array_last(&loader->segments)->path);
		return finish(loader);
	}
	array_each (file, &loader->list.files)
		array_push(&loader->segments, (struct segment){ .file = file });
	return read_run(loader, error) ? finish(loader) : NULL;
}

static struct trace *
load_once(struct loader loader, struct error *error)
{
	if (loader.progress)
		loader.progress->done = loader.progress->total = 0;
	loader.remarks = part_new();

	struct trace *trace = load(&loader, error);

	array_each (segment, &loader.segments)
		segment_clear(segment);
	array_free(&loader.segments);
	part_free(loader.remarks);
	return trace;
}

static struct trace *
load_run(const struct load_request *request, struct progress *progress, struct error *error)
{
	struct loader loader = { .request = *request, .progress = progress };
	struct trace *trace;

	if (!list_files(&loader.list, request, error))
		return NULL;
	if (!request->max_memory)
		loader.request.max_memory = budget_default();
	loader.excerpt = excerpt_new(&loader.request, &loader.list);
	while ((trace = load_once(loader, error)) && loader.excerpt &&
	       !excerpt_accept(loader.excerpt, trace))
		trace_release(trace);
	if (!trace && is_cancelled(progress))
		fail(error, "%s: loading was cancelled", request->paths[0]);
	excerpt_free(loader.excerpt);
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
	if (!(base = load_run(&for_base, progress, error))) {
		trace_release(trace);
		return NULL;
	}
	trace_attach_baseline(trace, base);
	return trace;
}
