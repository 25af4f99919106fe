/* Folded stacks: a line for each call node that has weight of its own. */
#include "report/export.h"

#include "analysis/names.h"
#include "base/text.h"

#include <math.h>
#include <unistd.h>

/* The format has no escapes, so what would end a name or a line, or start a comment, must go. */
static void
append_name(struct buffer *path, const char *name, bool for_terminal)
{
	size_t start = path->size;

	(for_terminal ? text_append : buffer_add)(path, *name ? name : "[unknown]");
	for (char *at = path->bytes + start; *at; at++)
		if (*at == ';')
			*at = ':';
		else if ((unsigned char) *at < ' ' || *at == '\177')
			*at = ' ';
	if (starts_with(path->bytes, "# "))
		path->bytes[1] = '_';
}

static void
write_weight(FILE *out, double weight)
{
	fprintf(out, " %.*f", weight == rint(weight) ? 0 : 6, weight);
}

/* A comparison has two columns, before and after. */
static void
write_line(FILE *out, const struct profile *profile, call_id call, const char *path)
{
	const struct call_weight *weight = &profile->weights[call];

	if (weight->self == 0 && weight->before_self == 0)
		return;
	fputs(path, out);
	if (profile->is_diff)
		write_weight(out, weight->before_self);
	write_weight(out, weight->before_self + weight->self);
	putc('\n', out);
}

void
write_folded(FILE *out, struct profile *profile, const struct report *report)
{
	const struct calls *calls = profile->calls;
	size_t *lengths = allocate(calls->count, sizeof(*lengths)); /* Of each node's path. */
	bool for_terminal = isatty(fileno(out));
	struct buffer path = { 0 };

	write_line(out, profile, 0, "[no stack]");
	for (call_id id = 1; id < calls->count && !ferror(out);) {
		const struct call *call = &calls->nodes[id];

		if (profile->weights[id].peak == 0) {
			id = call->end;
			continue;
		}
		buffer_truncate(&path, lengths[call->parent]);
		buffer_add(&path, call->parent ? ";" : "");
		append_name(&path, function_name(report->trace, call->function), for_terminal);
		lengths[id] = path.size;
		write_line(out, profile, id++, path.bytes);
	}
	buffer_free(&path);
	free(lengths);
}
