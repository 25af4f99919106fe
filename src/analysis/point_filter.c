#include "analysis/point_filter.h"

#include "analysis/names.h"
#include "analysis/point_story.h"
#include "base/regex.h"

enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_MATCH,
	VERDICT_NO_MATCH,
};

struct pattern {
	struct regex *regex;
	bool drop;
	uint8_t *verdicts; /* For each function. */
};

struct point_filter {
	const struct point_context *context;
	ARRAY(struct pattern) patterns;
	struct buffer text;
};

struct point_filter *
point_filter_new(const struct point_context *context, const struct selection *selection,
		 struct error *error)
{
	struct point_filter *filter = allocate(1, sizeof(*filter));

	filter->context = context;
	array_each (wanted, &selection->filters) {
		struct pattern pattern = { regex_compile(wanted->pattern, error), wanted->drop,
					   NULL };

		if (!pattern.regex) {
			point_filter_free(filter);
			return NULL;
		}
		pattern.verdicts = allocate(context->trace->stacks.functions.count, 1);
		array_push(&filter->patterns, pattern);
	}
	return filter;
}

void
point_filter_free(struct point_filter *filter)
{
	array_each (pattern, &filter->patterns) {
		regex_free(pattern->regex);
		free(pattern->verdicts);
	}
	array_free(&filter->patterns);
	buffer_free(&filter->text);
	free(filter);
}

static bool
stack_matches(const struct trace *trace, struct pattern *pattern, stack_id stack)
{
	const struct stacks *stacks = &trace->stacks;

	for (; stack; stack = stacks->nodes.items[stack].parent) {
		function_id function =
			stacks->frames.items[stacks->nodes.items[stack].frame].function;
		uint8_t *verdict = &pattern->verdicts[function];

		if (*verdict == VERDICT_UNKNOWN)
			*verdict = regex_matches(pattern->regex, function_name(trace, function))
					   ? VERDICT_MATCH
					   : VERDICT_NO_MATCH;
		if (*verdict == VERDICT_MATCH)
			return true;
	}
	return false;
}

static bool
samples_match(const struct trace *trace, struct pattern *pattern, const struct point *point)
{
	for (size_t metric = 0; point->track && metric < trace->metrics.count; metric++) {
		const struct table *samples = &point->track->samples[metric];
		struct row_range rows = instants_within(samples, point->range);

		for (size_t row = rows.first; row < rows.end; row++)
			if (!table_get(samples, SAMPLE_IDLE, row) &&
			    stack_matches(trace, pattern,
					  (stack_id) table_get(samples, SAMPLE_STACK, row)))
				return true;
	}
	return false;
}

bool
point_filter_passes(struct point_filter *filter, const struct point *point)
{
	const struct trace *trace = filter->context->trace;

	if (filter->patterns.count == 0)
		return true;
	buffer_truncate(&filter->text, 0);
	buffer_printf(&filter->text, "%s  %s  ", point->kind->label,
		      track_label(trace, point->track).text);
	point_describe(filter->context, point, &filter->text);
	if (point->task) {
		buffer_add(&filter->text, "  ");
		describe_task(trace, point->task, 0, &filter->text);
	}
	array_each (pattern, &filter->patterns) {
		bool matches = regex_matches(pattern->regex, filter->text.bytes) ||
			       regex_matches(pattern->regex, point->kind->name) ||
			       regex_matches(pattern->regex, trace_text(trace, point->site)) ||
			       samples_match(trace, pattern, point);

		if (matches == pattern->drop)
			return false;
	}
	return true;
}

bool
point_filter_check(const struct point_filter *filter, struct error *error)
{
	array_each (pattern, &filter->patterns)
		if (!regex_check(pattern->regex, error))
			return false;
	return true;
}
