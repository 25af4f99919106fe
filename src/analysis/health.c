#include "analysis/health_checks.h"

#include "model/vm.h"

/* What the log says of optimisation is in points; this only tells when there can be none. */
static void
check_optimisation(struct checkup *checkup)
{
	const struct event_type *caches = trace_role_type(checkup->trace, ROLE_CACHE);
	const struct event_type *deopts = trace_role_type(checkup->trace, ROLE_DEOPT);

	if (trace_is_vm(checkup->trace) && !caches)
		checkup_conclude(checkup, VERDICT_UNKNOWN, "%sinline caches were not logged",
				 deopts ? "" : "deopts and ");
}

static const struct {
	const char *name, *label;
	void (*run)(struct checkup *checkup);
} checks[] = {
	{ "task-leak", "leaking tasks", check_task_leaks },
	{ "memory-growth", "memory growth", check_memory_growth },
	{ "queue", "queue build-up", check_queue },
	{ "workers", "worker load", check_workers },
	{ "cpu-contention", "CPU contention", check_cpu_contention },
	{ "spans", "spans", check_span_lengths },
	{ "gc-load", "GC load", check_collecting },
	{ "optimisation", "optimisation", check_optimisation },
};

static struct finding *
add_finding(struct checkup *checkup, enum verdict verdict)
{
	array_push(checkup->findings,
		   (struct finding){ checkup->check, checkup->label, verdict, .value = NONE });
	return array_last(checkup->findings);
}

struct finding *
checkup_warn(struct checkup *checkup, enum unit unit, int64_t value)
{
	struct finding *finding = add_finding(checkup, VERDICT_WARNING);

	finding->unit = unit;
	finding->value = value;
	finding->selection = selection_copy(checkup->selection);
	return finding;
}

void
checkup_conclude(struct checkup *checkup, enum verdict verdict, const char *format, ...)
{
	va_list arguments;

	if (checkup->findings->count > 0 && array_last(checkup->findings)->check == checkup->check)
		return;
	va_start(arguments, format);
	buffer_vprintf(&add_finding(checkup, verdict)->text, format, arguments);
	va_end(arguments);
}

struct figure
checkup_time(const struct checkup *checkup, int64_t time)
{
	return format_time(checkup->trace, checkup->context.settings->time, time, MILLISECOND);
}

static int
compare_warnings(const void *left, const void *right)
{
	const struct finding *a = left, *b = right;

	if (a->unit != b->unit)
		return a->unit < b->unit ? -1 : 1;
	if (a->value != b->value)
		return a->value > b->value ? -1 : 1;
	return strcmp(buffer_text(&a->text), buffer_text(&b->text));
}

bool
check_health(const struct point_context *context, const struct selection *selection,
	     finding_array *findings, struct error *error)
{
	struct checkup checkup = {
		.context = *context,
		.trace = context->trace,
		.selection = selection,
		.range = selection_range(selection, context->trace),
		.findings = findings,
		.error = error,
	};

	if (checkup.range.start >= checkup.range.end)
		return true;
	for (size_t i = 0; i < COUNT_OF(checks) && !checkup.failed; i++) {
		size_t first = findings->count;

		checkup.check = checks[i].name;
		checkup.label = checks[i].label;
		checks[i].run(&checkup);
		if (findings->count > first)
			qsort(findings->items + first, findings->count - first,
			      sizeof(*findings->items), compare_warnings);
	}
	return !checkup.failed;
}

void
findings_free(finding_array *findings)
{
	array_each (finding, findings) {
		buffer_free(&finding->text);
		selection_free(&finding->selection);
	}
	array_free(findings);
}
