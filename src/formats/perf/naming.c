#include "formats/perf/naming.h"

#include "base/buffer.h"

static bool
is_modifiers(struct line text)
{
	for (; text.at < text.end; text.at++)
		if (!strchr("ukhHGIpPSDWe", *text.at))
			return false;
	return true;
}

static struct line
without_modifiers(struct line event)
{
	const char *colon = memrchr(event.at, ':', line_size(event));

	if (colon && is_modifiers((struct line){ colon + 1, event.end }))
		event.end = colon;
	return event;
}

/* "cpu_core/cycles,period=9/P" becomes "cpu_core/cycles/". A raw event has nothing but terms to
 * tell it from others, so it keeps them. */
static void
add_name(struct buffer *name, struct line event)
{
	const char *open = memchr(event.at, '/', line_size(event));
	const char *close = memrchr(event.at, '/', line_size(event));

	if (open == close || line_find(event, "event=") || line_find(event, "config=")) {
		buffer_append(name, event.at,
			      open == close ? line_size(event) : (size_t) (close + 1 - event.at));
		return;
	}
	buffer_append(name, event.at, (size_t) (open - event.at));
	for (struct line term = { open, open }; term.end < close;) {
		term.at = ++term.end;
		while (term.end < close && *term.end != ',')
			term.end++;
		if (term.at < term.end && !line_find(term, "=")) {
			buffer_printf(name, "/%.*s/", (int) line_size(term), term.at);
			return;
		}
	}
}

uint32_t
perf_metric(struct part *part, struct line event, bool has_period)
{
	struct buffer text = { 0 };

	add_name(&text, without_modifiers(event));

	struct line name = { buffer_text(&text), buffer_text(&text) + text.size };
	bool is_clock = line_is(name, "cpu-clock") || line_is(name, "task-clock");
	struct metric metric = { .name = strings_intern(&part->strings, name.at, text.size),
				 .unit = UNIT_SAMPLES };

	if (has_period)
		metric.unit = is_clock ? UNIT_NANOSECONDS : UNIT_COUNT;
	if (is_clock || line_is(name, "cycles") || line_is(name, "cpu-cycles") ||
	    line_ends(name, "/cycles/"))
		metric.kind = METRIC_ON_CPU;
	else if (line_is(name, "sched:sched_switch") || line_is(name, "context-switches"))
		metric.kind = METRIC_OFF_CPU;
	buffer_free(&text);
	return part_metric(part, metric);
}

void
perf_order_metrics(struct part *part)
{
	struct part_metric *metrics = part->metrics.items;

	for (size_t i = 0; i < part->metrics.count; i++) {
		struct part_metric metric = metrics[i];

		if (metric.metric.kind == METRIC_ON_CPU) {
			memmove(metrics + 1, metrics, i * sizeof(*metrics));
			metrics[0] = metric;
			return;
		}
	}
}

bool
perf_is_tracepoint(struct line event)
{
	return line_find(without_modifiers(event), ":");
}

uint32_t
perf_module_flags(struct line module)
{
	static const char *const user_mappings[] = { "[vdso",  "[vsyscall]", "[unknown]", "[heap]",
						     "[stack", "[anon",      "[uprobes]" };
	const char *slash = memrchr(module.at, '/', line_size(module));
	struct line file = { slash ? slash + 1 : module.at, module.end };

	if (line_starts(module, "[JIT]") ||
	    (line_starts(file, "perf-") && line_ends(file, ".map")) ||
	    (line_starts(file, "jitted-") && line_ends(file, ".so")))
		return FUNCTION_SCRIPT;
	if (line_starts(file, "vmlinux") || line_ends(file, ".ko") || line_find(file, ".ko."))
		return FUNCTION_KERNEL;
	for (size_t i = 0; i < COUNT_OF(user_mappings); i++)
		if (line_starts(module, user_mappings[i]))
			return 0;
	return line_starts(module, "[") ? FUNCTION_KERNEL : 0;
}

bool
perf_is_idle_function(const char *name)
{
	return strstr(name, "idle") || strstr(name, "safe_halt") ||
	       strcmp(name, "xen_hypercall_sched_op") == 0;
}
