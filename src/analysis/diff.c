#include "analysis/diff.h"

#include "analysis/span_choice.h"

static const char *const scale_names[] = {
	[SCALE_RATE] = "rate", [SCALE_RAW] = "raw", [SCALE_EQUAL] = "equal"
};

bool
selection_is_diff(const struct selection *selection, const struct trace *trace)
{
	const struct metric *metric = selection_metric(selection, trace);

	return metric && !selection->base.off &&
	       (compares_with_typical(selection) || selection->base.is_range || trace->baseline ||
		metric->baseline);
}

/* What one of the metric's units is in nanoseconds, or 0 if it is no time. */
static double
nanoseconds_in(const struct metric *metric)
{
	if (metric->unit == UNIT_NANOSECONDS)
		return 1;
	return metric->unit == UNIT_SAMPLES ? (double) metric->interval : 0;
}

/* What brings values of `from` to the unit of `to`, or 0 if nothing does. */
static double
conversion(const struct metric *from, const struct metric *to)
{
	if (nanoseconds_in(from) > 0 && nanoseconds_in(to) > 0)
		return nanoseconds_in(from) / nanoseconds_in(to);
	return from->unit == to->unit || (from->unit <= UNIT_SAMPLES && to->unit <= UNIT_SAMPLES);
}

const struct metric *
like_metric(const struct trace *base, const struct metric *metric)
{
	const struct metric *best = NULL;
	int best_score = 0;

	array_each (other, &base->metrics) {
		bool contradicts = other->kind != metric->kind && other->kind != METRIC_OTHER &&
				   metric->kind != METRIC_OTHER;
		int score = 1 + 4 * (other->name == metric->name) +
			    2 * (other->kind == metric->kind) + (other->unit == metric->unit);

		/* A baseline keeps no polls to make that metric from. */
		contradicts |= other->kind == METRIC_TASK_TIME && base->tasks.count == 0;
		if (conversion(other, metric) > 0 && !contradicts && score > best_score) {
			best = other;
			best_score = score;
		}
	}
	return best;
}

static int64_t
duration_of(const struct trace *trace, const struct selection *selection)
{
	struct range range = selection_range(selection, trace);

	return trace->start == trace->end ? trace->duration : MAX(range.end - range.start, 0);
}

/* Ids mean nothing in another run, but a worker's number and a thread's name do. */
static void
choose_like_tracks(const struct trace *trace, const struct selection *selection,
		   struct selection *base)
{
	base->tracks.count = 0;
	array_each (other, &trace->baseline->tracks) {
		array_each (key, &selection->tracks) {
			const struct track *track = trace_track(trace, *key);

			if (track && (key->kind == TRACK_WORKER
					      ? track_key_compare(*key, other->key) == 0
					      : track->name && track->name == other->name)) {
				array_push(&base->tracks, other->key);
				break;
			}
		}
	}
}

/* Turns a copy of the selection into that of its baseline, and returns the trace it is of. */
static const struct trace *
choose_baseline(const struct trace *trace, const struct selection *selection,
		struct selection *base, const struct progress *progress, struct error *error)
{
	const struct metric *metric = selection_metric(selection, trace);
	const struct metric *like = trace->baseline ? like_metric(trace->baseline, metric) : NULL;

	base->task = 0;
	base->span.start = NONE;
	if (compares_with_typical(selection))
		return choose_typical(trace, base, progress, error) ? trace : NULL;
	if (selection->base.is_range) {
		base->range = selection->base.range;
		return trace;
	}
	if (trace->baseline && selection_has_spans(selection)) {
		fail(error, "only the samples of %s were kept, not its spans",
		     trace->baseline->title);
		return NULL;
	}
	if (trace->baseline && !like) {
		fail(error, "%s has nothing to compare with %s, which is in %s",
		     trace->baseline->title, trace_text(trace, metric->name),
		     unit_name(metric->unit));
		return NULL;
	}
	free(base->metric);
	base->metric = copy_string(trace_text(trace, like ? like->name : metric->baseline));
	if (!like)
		return trace;
	base->range = ALL_TIME;
	choose_like_tracks(trace, selection, base);
	return trace->baseline;
}

static void
count_span(void *context, UNUSED struct event span)
{
	++*(size_t *) context;
}

static struct diff_side
measure_side(const struct trace *trace, const struct selection *selection, const double *weights,
	     size_t count)
{
	const struct metric *metric = selection_metric(selection, trace);
	struct diff_side side = { .unit = metric ? metric->unit : UNIT_COUNT,
				  .duration = duration_of(trace, selection) };

	for (size_t i = 0; i < count; i++)
		side.total += weights[i];
	/* Weighing the same selection has already found any fault in it. */
	if (selection_has_spans(selection))
		walk_spans(trace, selection, count_span, &side.spans, NULL, &(struct error){ 0 });
	return side;
}

static void
rescale(double *before, double *after, size_t count, double before_factor, double after_factor)
{
	for (size_t i = 0; i < count; i++) {
		before[i] *= before_factor;
		after[i] *= after_factor;
	}
}

double *
weigh_baseline(const struct trace *trace, const struct selection *selection, double *after,
	       size_t count, struct diff *diff, struct progress *progress, struct error *error)
{
	struct selection base = selection_copy(selection);
	const struct trace *source = choose_baseline(trace, selection, &base, progress, error);
	const struct metric *metric = selection_metric(selection, trace);
	struct sample_tally tally;
	double *before = source ? weigh_stacks(source, &base, &tally, progress, error) : NULL;

	if (before) {
		const struct metric *like = selection_metric(&base, source);
		double factor = like ? conversion(like, metric) : 1, after_factor = 1;

		*diff = (struct diff){ measure_side(source, &base, before, count),
				       measure_side(trace, selection, after, count),
				       selection->base.scale, selection_has_spans(selection) };
		/* What is live is a level, which does not build up with time. */
		if (diff->scale == SCALE_RATE && (!diff->before.duration || !diff->after.duration ||
						  metric->kind == METRIC_LIVE))
			diff->scale = SCALE_RAW;
		if (diff->scale == SCALE_RATE && diff->per_span) {
			factor /= (double) MAX(diff->before.spans, 1);
			after_factor = 1 / (double) MAX(diff->after.spans, 1);
		} else if (diff->scale == SCALE_RATE) {
			factor *= (double) SECOND / (double) diff->before.duration;
			after_factor = (double) SECOND / (double) diff->after.duration;
		} else if (diff->scale == SCALE_EQUAL && diff->before.total != 0) {
			factor = diff->after.total / diff->before.total;
		}
		rescale(before, after, count, factor, after_factor);
	}
	selection_free(&base);
	return before;
}

static void
describe_side(struct buffer *out, const struct diff_side *side, bool per_span)
{
	buffer_add(out, format_value(side->unit, side->total).text);
	if (per_span)
		buffer_printf(out, " in %s span%s", format_count((double) side->spans).text,
			      side->spans == 1 ? "" : "s");
	else if (side->duration > 0)
		buffer_printf(out, " in %s", format_duration(side->duration).text);
}

const char *
diff_scale_words(const struct diff *diff)
{
	if (diff->scale == SCALE_RATE)
		return diff->per_span ? "per span" : "per second";
	return diff->scale == SCALE_RAW ? "raw" : "at equal totals";
}

void
describe_diff(struct buffer *out, const struct diff *diff, const char *arrow)
{
	describe_side(out, &diff->before, diff->per_span);
	buffer_printf(out, " %s ", arrow);
	describe_side(out, &diff->after, diff->per_span);
	buffer_printf(out, ", %s", diff_scale_words(diff));
}

const char *
diff_scale_name(enum diff_scale scale)
{
	return scale_names[scale];
}

bool
parse_diff_scale(const char *text, enum diff_scale *scale, struct error *error)
{
	for (*scale = 0; *scale < COUNT_OF(scale_names); ++*scale)
		if (strcmp(text, scale_names[*scale]) == 0)
			return true;
	*scale = SCALE_RATE;
	return fail(error, "'%s' is not one of rate, raw, equal", text);
}
