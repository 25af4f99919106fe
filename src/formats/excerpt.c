#include "formats/excerpt.h"

#include "base/buffer.h"
#include "model/sieve.h"

enum {
	/* What a row takes at most, as a rule: in memory, and least in a plain or packed file. */
	ROW_MEMORY = 20,
	PLAIN_ROW = 16,
	PACKED_ROW = 2,
	/* A trace is kept whole up to this share of the budget, and no more than that size. */
	EASY_PERCENT = 20,
	EASY_MEMORY = 256 << 20,
	/* A window is widened only while it is likely to stay within this share. */
	WIDEST_PERCENT = 40,
};

#define LEAST_MARGIN (50 * MILLISECOND)
#define MOST_MARGIN (3 * SECOND)

struct excerpt {
	const struct load_request *request;
	size_t most_rows;
	bool has_pipe;
	bool is_second; /* This reading has its window from the one before. */

	int64_t margin;
	struct sieve sieve;
	ARRAY(struct part *) parts;
	bool has_sifted;
	size_t added_rows; /* In `parts`. */
	size_t kept_rows;  /* By the last sifting. */
};

struct excerpt *
excerpt_new(const struct load_request *request, const struct file_list *list)
{
	uint64_t easy = MIN(request->max_memory / 100 * EASY_PERCENT, EASY_MEMORY), size = 0;
	size_t most_rows = request->most_rows ? request->most_rows : easy / ROW_MEMORY;

	array_each (file, &list->files)
		size += file->size;
	if (!request->range || (!list->has_pipe && size / PACKED_ROW <= most_rows))
		return NULL;

	struct excerpt *excerpt = allocate(1, sizeof(*excerpt));

	*excerpt = (struct excerpt){ request, most_rows, .has_pipe = list->has_pipe };
	return excerpt;
}

void
excerpt_free(struct excerpt *excerpt)
{
	if (!excerpt)
		return;
	sieve_free(&excerpt->sieve);
	array_free(&excerpt->parts);
	free(excerpt);
}

bool
excerpt_keeps_all(const struct excerpt *excerpt, uint64_t size)
{
	return size / PLAIN_ROW <= excerpt->most_rows;
}

static struct range
with_margins(const struct excerpt *excerpt, struct range range)
{
	int64_t margin = excerpt->margin;

	if (range.start != INT64_MIN && range.end != INT64_MAX)
		margin = MAX(margin, range.end / 4 - range.start / 4);
	return (struct range){ MAX(range.start, -TIME_LIMIT / 2) - margin,
			       MIN(range.end, TIME_LIMIT) + margin };
}

static bool
find_range(const struct excerpt *excerpt, const struct trace *trace, struct range *range)
{
	return parse_range(trace, excerpt->request->time_style, excerpt->request->range, range,
			   &(struct error){ 0 });
}

/* Goes by the start and the clock that are known so far, which excerpt_accept() checks. */
static bool
guess_window(struct excerpt *excerpt)
{
	struct trace outline = { .start = INT64_MAX, .end = INT64_MIN };
	struct range range;

	array_each (part, &excerpt->parts) {
		outline.start = MIN(outline.start, (*part)->start);
		outline.end = MAX(outline.end, (*part)->end);
		array_each (anchor, &(*part)->anchors)
			array_push(&outline.anchors, *anchor);
	}

	bool found = outline.start < outline.end && find_range(excerpt, &outline, &range);

	if (found) {
		/* As much of the surroundings as is cheap, at the rate of events so far. */
		excerpt->margin =
			CLAMP((outline.end - outline.start) / 8, LEAST_MARGIN, MOST_MARGIN);
		excerpt->sieve.window = with_margins(excerpt, range);
	}
	array_free(&outline.anchors);
	return found;
}

static void
sift(struct excerpt *excerpt)
{
	if (excerpt->has_sifted || excerpt->is_second || guess_window(excerpt)) {
		sift_parts(&excerpt->sieve, excerpt->parts.items, excerpt->parts.count);
		excerpt->has_sifted = true;
	}
	excerpt->kept_rows = 0;
	array_each (part, &excerpt->parts)
		excerpt->kept_rows += count_siftable(*part);
}

void
excerpt_watch(struct excerpt *excerpt, struct part *part)
{
	size_t kept = excerpt->kept_rows;
	/* Each sifting goes over all that is kept, so they must not come too often. */
	size_t room = kept ? MAX(excerpt->most_rows / 2, kept / 2) : excerpt->most_rows;

	part->sieve = excerpt->has_sifted ? &excerpt->sieve : NULL;
	if (excerpt->added_rows + count_siftable(part) <= kept + room)
		return;
	array_push(&excerpt->parts, part);
	sift(excerpt);
	excerpt->parts.count--;
	excerpt->added_rows = excerpt->kept_rows - count_siftable(part);
}

void
excerpt_add(struct excerpt *excerpt, struct part *part)
{
	part->sieve = NULL;
	array_push(&excerpt->parts, part);
	excerpt->added_rows += count_siftable(part);
}

void
excerpt_close(struct excerpt *excerpt)
{
	if (excerpt->has_sifted)
		sift(excerpt);
	array_each (part, &excerpt->parts)
		part_seal(*part);
	excerpt->parts.count = 0;
}

bool
excerpt_restart(struct excerpt *excerpt)
{
	bool had_sifted = excerpt->has_sifted;
	struct range window = excerpt->sieve.window;

	sieve_free(&excerpt->sieve);
	excerpt->sieve.window = window;
	excerpt->has_sifted = false;
	excerpt->added_rows = excerpt->kept_rows = 0;
	return had_sifted;
}

static struct range
within_trace(const struct trace *trace, struct range range)
{
	int64_t start = CLAMP(range.start, trace->start, trace->end);

	return (struct range){ start, CLAMP(range.end, start, trace->end) };
}

static bool
holds(struct range outer, struct range inner)
{
	return outer.start <= inner.start && inner.end <= outer.end;
}

static bool
may_fit(const struct excerpt *excerpt, struct range kept, struct range wider)
{
	double growth = (double) (wider.end - wider.start) / (double) MAX(kept.end - kept.start, 1);

	return (double) excerpt->kept_rows * growth * ROW_MEMORY <=
	       (double) excerpt->request->max_memory / 100 * WIDEST_PERCENT;
}

static void
read_again(struct excerpt *excerpt, struct range window)
{
	struct map spans = map_copy(&excerpt->sieve.spans);

	excerpt_restart(excerpt);
	excerpt->sieve = (struct sieve){ .window = window, .spans = spans, .knows_spans = true };
	excerpt->is_second = true;
}

static void
describe(const struct excerpt *excerpt, struct trace *trace, struct range kept, bool is_enough)
{
	enum time_style style = excerpt->request->time_style;

	trace->is_excerpt = true;
	trace->excerpt_start = kept.start;
	trace->excerpt_end = kept.end;
	array_each (extent, &trace->extents)
		trace->skipped_files += extent->end < kept.start || extent->start > kept.end;
	if (!is_enough)
		array_push(
			&trace->notices,
			format_string("only %s to %s was kept, so a poll, delay or span that "
				      "reaches further has its length, but not what happened there",
				      format_time(trace, style, kept.start, MILLISECOND).text,
				      format_time(trace, style, kept.end, MILLISECOND).text));
}

bool
excerpt_accept(struct excerpt *excerpt, struct trace *trace)
{
	const struct sieve *sieve = &excerpt->sieve;
	struct range range, kept = within_trace(trace, sieve->window);

	if (!excerpt->has_sifted || !find_range(excerpt, trace, &range) ||
	    range.start > trace->end || range.end < trace->start)
		return true;
	range = within_trace(trace, range);

	struct range reach = within_trace(trace, reach_of_range(trace, range));
	struct range wider = within_trace(trace, with_margins(excerpt, range));
	bool is_sound =
		holds(kept, range) && !(sieve->has_late_span && sieve->late_span <= range.end);

	wider.start = MIN(wider.start, reach.start - LEAST_MARGIN);
	wider.end = MAX(wider.end, reach.end + LEAST_MARGIN);

	bool widens = !holds(kept, reach) && may_fit(excerpt, kept, within_trace(trace, wider));

	/* A span that began earlier lacks its fields, which a second reading knows to keep. */
	if ((widens || !is_sound || reach.start < kept.start) && !excerpt->is_second &&
	    !excerpt->has_pipe && trace->integrity != TRACE_PARTIAL) {
		read_again(excerpt, widens ? wider : with_margins(excerpt, range));
		return false;
	}
	describe(excerpt, trace, kept, holds(kept, reach));
	if (!is_sound) {
		trace->integrity = TRACE_PARTIAL;
		array_push(
			&trace->notices,
			copy_string("events came too far out of order to keep all that the range "
				    "needs; read from a file, or raise --max-memory"));
	}
	return true;
}
