/* Explaining a stretch in which one track had work to do: a poll, a long task or a pause. */
#include "analysis/explain_claims.h"

#include "model/vm.h"

enum {
	MOST_RIVALS = 3,
	FEWEST_FOR_SHARE = 4, /* Samples. */
	LOOK_BACK = 20,       /* Sampling intervals before a pause. */
};

struct rival {
	const struct track *track;
	int64_t time;
};

void
add_running_code(const struct explainer *self, const struct track *track, struct range range,
		 struct buffer *out)
{
	struct cause cause = running_cause(self->context, track, range);

	add_frame_place(self->trace, " in ", cause.own ? cause.own : cause.call, out);
	add_frame_name(self->trace, ", called by ", cause.caller, out);
}

/* Exact where there are context switches, and else by its samples. */
static int64_t
time_on_cpu(const struct trace *trace, const struct track *track, struct range range)
{
	const struct metric *metric = metric_of_kind(trace, METRIC_ON_CPU);

	if (track_is_switched(track))
		return thread_states(track, range, false).running;
	return metric ? track_samples(trace, track, metric, range) * metric->interval : 0;
}

static int
compare_rivals(const void *first, const void *second)
{
	const struct rival *a = first, *b = second;

	return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->track, b->track);
}

static void
state_rival(const struct explainer *self, const struct rival *rival, struct range range)
{
	struct buffer *text = add_claim(self, CLAIM_MEANWHILE, "%s ran",
					track_label(self->trace, rival->track).text);

	if (track_is_switched(rival->track) ||
	    rival->time >= FEWEST_FOR_SHARE * metric_of_kind(self->trace, METRIC_ON_CPU)->interval)
		buffer_printf(text, " for %s%s of that time",
			      track_is_switched(rival->track) ? "" : "about ",
			      share_of(rival->time, range).text);
	add_running_code(self, rival->track, range, text);
	cite(self, rival->track, range, metric_of_kind(self->trace, METRIC_ON_CPU));
}

void
explain_rivals(const struct explainer *self, const struct track *track, struct range range,
	       enum cause_class class)
{
	ARRAY(struct rival) rivals = { 0 };

	array_each (other, &self->trace->tracks) {
		int64_t time = other == track ? 0 : time_on_cpu(self->trace, other, range);

		if (time > length_of(range) / 10)
			array_push(&rivals, (struct rival){ other, time });
	}
	array_sort(&rivals, compare_rivals);
	for (size_t i = 0; i < MIN(rivals.count, MOST_RIVALS); i++)
		state_rival(self, &rivals.items[i], range);
	if (class == CAUSE_LOCK && !track_is_switched(track)) {
		add_claim(self, CLAIM_UNKNOWN, "Who held the lock is not recorded%s",
			  rivals.count > 0 ? "" : ", and no other thread was seen to run for long");
		add_claim(
			self, CLAIM_RECORD,
			"To see which thread lets go of a lock, use perf record -g --switch-events -e sched:sched_switch -e "
			"sched:sched_waking");
	} else if (class == CAUSE_DESCHEDULED && rivals.count == 0) {
		add_claim(self, CLAIM_UNKNOWN,
			  "No recorded thread was seen to run for long, so what had the CPU is not "
			  "known");
		add_claim(self, CLAIM_RECORD,
			  "perf record -a --switch-events shows other programs, and the cgroup's "
			  "cpu.stat any throttling");
	}
	array_free(&rivals);
}

static void
add_support(const struct cause *cause, int64_t samples, struct buffer *out)
{
	if (cause->share < 1)
		buffer_printf(out, ", going by %.0f%% of", 100 * cause->share);
	else
		buffer_add(out, samples > 1 ? ", going by all" : ", going by");
	buffer_printf(out, " %s sample%s", format_count((double) samples).text,
		      samples > 1 ? "s" : "");
}

/* A lack of samples has two possible reasons, and each has its remedy. */
static void
advise_on_samples(const struct explainer *self, const struct point *point, bool is_on_cpu)
{
	const struct metric *on_cpu = metric_of_kind(self->trace, METRIC_ON_CPU);

	if (!on_cpu)
		add_claim(self, CLAIM_RECORD, "Turn on CPU profiling, to see which code runs");
	else if (is_on_cpu || on_cpu->interval > length_of(point->range) / 2)
		add_claim(self, CLAIM_RECORD, "Sample the CPU more often than every %s",
			  format_duration(on_cpu->interval).text);
	if (!is_on_cpu && trace_is_scheduled(self->trace) &&
	    !metric_of_kind(self->trace, METRIC_OFF_CPU))
		add_claim(self, CLAIM_RECORD,
			  "Turn on scheduler events, to see the stack at which a thread blocks");
}

void
explain_gap(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	const char *gap = cause->stack ? "CPU samples cover little of it, and no context switch was"
				       : "No sample or context switch was";

	add_claim(self, CLAIM_UNKNOWN, "%s recorded within it, so the trace cannot tell why", gap);
	cite(self, point->track, point->range, NULL);
	if (point->track && track_is_scheduled(point->track) &&
	    bound_on_cpu(point->track, point->range) == MOSTLY_OFF_CPU) {
		add_claim(self, CLAIM_WHY, "By its worker's CPU clock, it was mostly off the CPU");
		cite(self, point->track, point->range, NULL);
		explain_rivals(self, point->track, point->range, CAUSE_UNKNOWN);
	}
	advise_on_samples(self, point, false);
}

static void
explain_running(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	struct buffer *text =
		add_claim(self, CLAIM_WHY,
			  cause->stack && cause->share < 0.5
				  ? "No one function took most of it. It was most often "
				  : "It was ");

	cause_phrase(self->trace, cause, text);
	cite(self, point->track, point->range, cause->metric);
	if (cause->stack && cause->metric->is_duration) {
		buffer_printf(text, ", for about %.0f%% of the time", 100 * cause->share);
		return;
	}
	if (cause->stack) {
		add_support(cause,
			    track_samples(self->trace, point->track, cause->metric, point->range),
			    text);
		return;
	}
	add_claim(self, CLAIM_UNKNOWN,
		  "No CPU sample with a stack fell within it, so the code is not known");
	advise_on_samples(self, point, true);
}

/* A cache miss has a place in the code, and may be much nearer to a pause than any sample. */
static bool
state_last_step(const struct explainer *self, const struct point *point, int64_t reach)
{
	const struct trace *trace = self->trace;
	const struct event_type *misses = trace_role_type(trace, ROLE_CACHE);
	size_t after = misses ? table_search(&misses->rows, EVENT_TIME, point->range.start) : 0;

	if (after == 0)
		return false;

	struct point miss = event_point(point->kind, trace, misses, after - 1);
	int64_t place = MAX(table_get(&misses->rows, CACHE_PLACE, miss.row), 0);
	int64_t key = MAX(table_get(&misses->rows, CACHE_KEY, miss.row), 0);
	int64_t lead = point->range.start - miss.range.start;

	if (miss.track != point->track || !place || !key || lead > reach)
		return false;
	add_frame_place(trace, " in ", trace->stacks.nodes.items[place].frame,
			add_claim(self, CLAIM_MEANWHILE,
				  "%s before it began, the script looked up '%s'",
				  format_duration(lead).text, trace_text(trace, (string_id) key)));
	cite(self, point->track, ALL_TIME, NULL);
	array_last(&self->explanation->claims)->topic = topic_of_place(trace, place);
	return true;
}

/* A collection's own samples have no stack, so what came just before is the only lead. */
static void
state_last_code(const struct explainer *self, const struct point *point,
		const struct metric *metric)
{
	struct range before = { point->range.start - LOOK_BACK * metric->interval,
				point->range.start };
	frame_id own = running_cause(self->context, point->track, before).own;

	if (state_last_step(self, point, metric->interval) || !own)
		return;
	add_frame_place(self->trace, "", own,
			add_claim(self, CLAIM_MEANWHILE, "Just before, the script was in "));
	cite(self, point->track, before, metric);
}

static void
explain_collection(const struct explainer *self, const struct point *point,
		   const struct cause *cause)
{
	add_claim(self, CLAIM_WHY, "The script stood still while the heap was collected");
	cite(self, point->track, point->range, cause->metric);
	if (cause->own) {
		add_frame_place(
			self->trace, "", cause->own,
			add_claim(self, CLAIM_MEANWHILE, "For the rest, the script was in "));
		cite(self, point->track, point->range, cause->metric);
	} else if (cause->metric) {
		state_last_code(self, point, cause->metric);
	}
	add_claim(self, CLAIM_UNKNOWN, "What filled the heap is not recorded");
	add_claim(self, CLAIM_RECORD, "A heap profile (node --heap-prof) shows who allocates");
}

void
explain_work(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	if (cause->class == CAUSE_UNKNOWN) {
		explain_gap(self, point, cause);
	} else if (cause->class == CAUSE_ON_CPU) {
		explain_running(self, point, cause);
	} else if (cause->class == CAUSE_GC) {
		explain_collection(self, point, cause);
	} else {
		cause_phrase(self->trace, cause, add_claim(self, CLAIM_WHY, "It was "));
		cite(self, point->track, point->range, cause->metric);
	}
	if (cause->class == CAUSE_COMPILING && cause->metric && !cause->own)
		state_last_code(self, point, cause->metric);
	if (cause->class == CAUSE_LOCK || cause->class == CAUSE_DESCHEDULED)
		explain_rivals(self, point->track, point->range, cause->class);
	if (point->track && point->kind->table &&
	    point->kind->table(point->track) == &point->track->polls)
		explain_fellows(self, point, cause);
}
