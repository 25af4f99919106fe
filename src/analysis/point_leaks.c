#include "analysis/point_leaks.h"

#include "analysis/cause.h"
#include "analysis/health_checks.h"
#include "analysis/names.h"

void
derive_leaks(const struct point_context *context, const struct selection *selection,
	     point_array *points)
{
	finding_array findings = { 0 };
	struct checkup checkup = { *context, context->trace, selection,
				   selection_range(selection, context->trace),
				   .findings = &findings };

	check_task_leaks(&checkup);
	array_each (finding, &findings) {
		struct point leak = {
			.kind = &point_kinds[POINT_TASK_LEAK],
			.row = points->count,
			.value = finding->value,
			.range = finding->selection.range,
			.site = finding->site,
			.affected = finding->function,
		};

		if (finding->verdict == VERDICT_WARNING)
			array_push(points, leak);
	}
	findings_free(&findings);
}

void
describe_leak(const struct point_context *context, const struct point *point,
	      struct buffer *subject, struct buffer *cause)
{
	if (point->affected)
		short_name(subject, function_name(context->trace, point->affected));
	buffer_add(cause, point->site ? "tasks from " : "tasks");
	if (point->site)
		add_site(context->trace, point->site, cause);
	buffer_add(cause, " pile up");
}

void
select_leak(const struct point_context *context, const struct point *point,
	    struct selection *selection)
{
	if (point->site)
		selection->site = copy_string(trace_text(context->trace, point->site));
}
