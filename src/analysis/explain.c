#include "analysis/explain_claims.h"

#include "analysis/point_story.h"
#include "analysis/point_waits.h"

#include <stdio.h>

const char *
claim_kind_name(enum claim_kind kind)
{
	static const char *const names[CLAIM_KINDS] = { "what",   "why",     "meanwhile", "wake",
							"effect", "unknown", "record" };

	return names[kind];
}

struct buffer *
add_claim(const struct explainer *self, enum claim_kind kind, const char *format, ...)
{
	struct claim claim = { kind, .evidence = selection_everything() };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&claim.text, format, arguments);
	va_end(arguments);
	array_push(&self->explanation->claims, claim);
	return &array_last(&self->explanation->claims)->text;
}

struct selection *
cite(const struct explainer *self, const struct track *track, struct range range,
     const struct metric *metric)
{
	struct claim *claim = array_last(&self->explanation->claims);

	claim->has_evidence = true;
	claim->evidence.range = range;
	if (track && self->trace->tracks.count > 1)
		array_push(&claim->evidence.tracks, track->key);
	if (!metric)
		metric = telling_metric(self->trace, &claim->evidence);
	if (metric)
		claim->evidence.metric = copy_string(trace_text(self->trace, metric->name));
	return &claim->evidence;
}

struct figure
share_of(int64_t time, struct range range)
{
	struct figure figure;

	snprintf(figure.text, sizeof(figure.text), "%.0f%%",
		 MIN(100 * (double) time / (double) MAX(length_of(range), 1), 100.0));
	return figure;
}

static void
state_symptom(const struct explainer *self, const struct point *point)
{
	point_sentence(self->context, point, add_claim(self, CLAIM_WHAT, "%s", ""));

	struct claim *claim = self->explanation->claims.items;

	claim->has_evidence = true;
	point_select(self->context, point, &claim->evidence);
	if (point->place)
		claim->topic = topic_of_event(self->trace, point_event(self->trace, point));
}

/* Of a sum of waits, the longest is followed. */
static void
explain_thread_wait(const struct explainer *self, const struct point *point,
		    const struct cause *cause)
{
	const struct table *waits = &point->track->waits;
	struct range range = slice_range(waits, point->row);
	struct figure thread = track_label(self->trace, point->track);
	struct buffer *text =
		point->count > 1 ? add_claim(self, CLAIM_WHY, "In the longest, of %s, %s was ",
					     format_duration(length_of(range)).text, thread.text)
				 : add_claim(self, CLAIM_WHY, "It was ");

	cause_phrase(self->trace, cause, text);
	cite(self, point->track, range, cause->metric);
	if (cause->class != CAUSE_SLEEP)
		explain_thread_wakes(self, point->track, point->row);
	if (cause->class == CAUSE_LOCK && table_get(waits, WAIT_WAKER, point->row) == NONE)
		explain_rivals(self, point->track, range, CAUSE_LOCK);
	if (!cause->stack)
		add_claim(self, CLAIM_UNKNOWN,
			  "The wait has no stack, so where it was is not known");
}

static void
explain_cpu_wait(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	const struct track *track = point->track;
	struct buffer *text =
		add_claim(self, CLAIM_WHY, "%s was ready to run, but the kernel gave it no CPU",
			  track_label(self->trace, track).text);
	struct row_range before = slices_within(&track->waits, point->range);

	add_frame_place(self->trace, "; it was stopped in ", cause->own, text);
	cite(self, track, point->range, NULL);
	explain_rivals(self, track, point->range, CAUSE_DESCHEDULED);
	if (point->kind->place == PLACE_BEFORE && before.first < before.end)
		explain_thread_wakes(self, track, before.first);
}

static void
explain_cause(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	bool is_wait = point->kind->place != PLACE_THROUGHOUT || point_slices(point);

	if (point->kind == &point_kinds[POINT_TASK_LEAK])
		add_claim(self, CLAIM_WHY,
			  "More of them were spawned than finished, right to the end");
	else if (cause->class >= CAUSE_DEOPT)
		explain_code(self, point, cause);
	else if (!is_wait)
		explain_work(self, point, cause);
	else if (cause->class == CAUSE_DESCHEDULED)
		explain_cpu_wait(self, point, cause);
	else if (point_slices(point))
		explain_thread_wait(self, point, cause);
	else
		explain_queue(self, point, cause);
	if (cause->stack && !cause->own && self->trace->lacks_names)
		add_claim(self, CLAIM_UNKNOWN,
			  "Much of the code has no names; give --symfs the binaries that ran");
	if (is_wait && self->trace->scheduling_advice)
		add_claim(self, CLAIM_RECORD, "To see more, %s", self->trace->scheduling_advice);
}

/* By kind, and otherwise as they came. */
static void
order_claims(struct explanation *explanation)
{
	struct claim *claims = explanation->claims.items;

	for (size_t i = 1; i < explanation->claims.count; i++) {
		struct claim moved = claims[i];
		size_t at = i;

		for (; at > 0 && claims[at - 1].kind > moved.kind; at--)
			claims[at] = claims[at - 1];
		claims[at] = moved;
	}
}

struct explanation
explain_point(const struct point_context *context, const struct point *point)
{
	struct explanation explanation = { .cause = point_root_cause(context, point) };
	struct explainer self = { context, context->trace, &explanation };
	struct cause cause = point_cause(context, point);

	state_symptom(&self, point);
	explain_cause(&self, point, &cause);
	order_claims(&explanation);
	array_each (claim, &explanation.claims)
		if (claim->kind != CLAIM_WHAT)
			buffer_add(&claim->text, ".");
	return explanation;
}

void
explanation_free(struct explanation *explanation)
{
	array_each (claim, &explanation->claims) {
		buffer_free(&claim->text);
		selection_free(&claim->evidence);
	}
	array_free(&explanation->claims);
}
