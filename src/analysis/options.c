#include "analysis/options.h"

#include "analysis/labels.h"

#include "analysis/diff.h"
#include "analysis/span_choice.h"

#include <inttypes.h>

static bool
choose_range(const struct trace *trace, const struct selection_options *options, const char *text,
	     struct range *range, struct error *error)
{
	if (!text)
		return true;
	if (!parse_range(trace, options->settings.time, text, range, error))
		return false;
	if (range->start > trace->end || range->end < trace->start)
		return fail(error, "the range %s is outside the trace, which lasts %s%s%s", text,
			    format_duration(trace->end - trace->start).text,
			    trace->anchors.count > 0 ? " from " : "",
			    format_date(trace, options->settings.time, trace->start).text);
	return true;
}

static bool
choose_tracks(const struct trace *trace, const struct selection_options *options,
	      struct selection *selection, struct error *error)
{
	array_each (list, &options->workers)
		if (!selection_add_tracks(selection, trace, *list, error))
			return false;
	return true;
}

static bool
choose_labels(const struct trace *trace, const struct selection_options *options,
	      struct selection *selection, struct error *error)
{
	array_each (text, &options->labels)
		if (!selection_add_label(selection, trace, *text, error))
			return false;
	return selection_set_group(selection, trace, options->group, error);
}

static bool
choose_metric(const struct trace *trace, const char *name, struct selection *selection,
	      struct error *error)
{
	/* The default is the first metric that the baseline can answer. */
	array_each (metric, &trace->metrics)
		if (!name && trace->baseline && like_metric(trace->baseline, metric))
			name = trace_text(trace, metric->name);
	if (!name || trace_metric(trace, name)) {
		selection->metric = copy_string(name);
		return true;
	}
	fail(error, "no metric is called '%s'; the trace has%s", name,
	     trace->metrics.count > 0 ? "" : " none");
	array_each (metric, &trace->metrics)
		fail(error, "%s%s %s", error->message, metric == trace->metrics.items ? "" : ",",
		     trace_text(trace, metric->name));
	return false;
}

static bool
choose_task(const struct trace *trace, int64_t task, struct selection *selection,
	    struct error *error)
{
	selection->task = task;
	return !task || trace_task(trace, task) ||
	       fail(error, "the trace has no task %" PRId64, task);
}

static bool
choose_site(const struct trace *trace, const char *part, struct selection *selection,
	    struct error *error)
{
	const char *found = NULL, *rival = NULL;

	if (!part)
		return true;
	array_each (task, &trace->tasks) {
		const char *site = trace_text(trace, task->site);

		if (site == found || site == rival || !strstr(site, part))
			continue;
		if (strcmp(site, part) == 0) {
			found = site;
			rival = NULL;
			break;
		}
		rival = found;
		found = site;
	}
	if (!found)
		return fail(error, "no task was spawned at '%s'", part);
	if (rival)
		return fail(error, "the site '%s' could be %s or %s", part, rival, found);
	selection->site = copy_string(found);
	return true;
}

static bool
choose_transforms(const struct trace *trace, const struct selection_options *options,
		  struct selection *selection, struct error *error)
{
	array_each (text, &options->transforms) {
		struct transform transform;

		if (!transform_parse(*text, trace, &transform, error))
			return false;
		array_push(&selection->transforms, transform);
	}
	return true;
}

static struct filter
filter_of(const char *text)
{
	return (struct filter){ copy_string(text + (*text == '!')), *text == '!' };
}

static bool
choose_spans(const struct trace *trace, const struct selection_options *options,
	     struct selection *selection, struct error *error)
{
	selection->base.is_typical = options->base_typical;
	array_each (text, &options->where)
		array_push(&selection->span.filters, filter_of(*text));
	return (!options->span ||
		choose_span(trace, options->settings.time, options->span, selection, error)) &&
	       (!options->band || choose_band(trace, options->band, selection, NULL, error));
}

bool
selection_from_options(const struct trace *trace, const struct selection_options *options,
		       struct selection *selection, struct error *error)
{
	*selection = selection_everything();
	selection->base.is_range = options->base_range;
	selection->base.scale = options->scale;
	selection->base.scale_given = options->scale_given;
	selection->idle = options->idle;
	selection->no_inline = options->no_inline;
	array_each (pattern, &options->filters)
		array_push(&selection->filters, filter_of(*pattern));
	if (choose_range(trace, options, options->range, &selection->range, error) &&
	    choose_range(trace, options, options->base_range, &selection->base.range, error) &&
	    choose_tracks(trace, options, selection, error) &&
	    choose_labels(trace, options, selection, error) &&
	    choose_transforms(trace, options, selection, error) &&
	    choose_metric(trace, options->metric, selection, error) &&
	    choose_task(trace, options->task, selection, error) &&
	    choose_site(trace, options->site, selection, error) &&
	    choose_spans(trace, options, selection, error))
		return true;
	selection_free(selection);
	return false;
}
