#include "analysis/compilations.h"

const struct frame *
place_frame(const struct trace *trace, const struct table *events, size_t row)
{
	int64_t place = table_get(events, EVENT_FIELDS, row);

	return &trace->stacks.frames.items[trace->stacks.nodes.items[MAX(place, 0)].frame];
}

function_id
function_at_line(const struct trace *trace, function_id outer, string_id file, uint32_t line)
{
	function_id found = outer;

	array_each (frame, &trace->stacks.frames) {
		if (frame->file != file || frame->line != line)
			continue;
		if (frame->function == outer)
			return outer;
		found = frame->function;
	}
	return found;
}

const char *
event_string(const struct trace *trace, const struct table *events, int column, size_t row)
{
	int64_t text = table_get(events, column, row);

	return trace_text(trace, (string_id) MAX(text, 0));
}

static int
compare_codes(const void *code, const void *compilation)
{
	return COMPARE(*(const size_t *) code, ((const struct compilation *) compilation)->code);
}

static struct compilation *
find_compilation(const struct compilations *compilations, size_t code)
{
	if (compilations->rows.count == 0)
		return NULL;
	return bsearch(&code, compilations->rows.items, compilations->rows.count,
		       sizeof(struct compilation), compare_codes);
}

static void
add_deopts(struct compilations *compilations, const struct trace *trace, const struct table *deopts)
{
	for (size_t row = 0; row < deopts->count; row++) {
		int64_t code = table_get(deopts, DEOPT_CODE, row);
		struct compilation *ended =
			code == NONE ? NULL : find_compilation(compilations, (size_t) code);

		if (ended || place_frame(trace, deopts, row)->function == compilations->function)
			array_push(&compilations->deopts, row);
		if (ended && (ended->deopt == NONE ||
			      table_get(deopts, DEOPT_ROUTINE, (size_t) ended->deopt) >
				      table_get(deopts, DEOPT_ROUTINE, row)))
			ended->deopt = (int64_t) row;
	}
}

struct compilations
list_compilations(const struct trace *trace, function_id function)
{
	const struct event_type *codes = trace_role_type(trace, ROLE_CODE);
	const struct event_type *deopts = trace_role_type(trace, ROLE_DEOPT);
	struct compilations compilations = { .function = function };

	for (size_t row = 0; codes && row < codes->rows.count; row++)
		if (place_frame(trace, &codes->rows, row)->function == function)
			array_push(&compilations.rows,
				   (struct compilation){ .code = row, .deopt = NONE });
	if (deopts)
		add_deopts(&compilations, trace, &deopts->rows);
	return compilations;
}

void
compilations_free(struct compilations *compilations)
{
	array_free(&compilations->rows);
	array_free(&compilations->deopts);
}

struct code_walk {
	void (*visit)(void *context, struct code_sample sample);
	void *context;
};

static void
visit_batch(void *context, const struct sample_batch *batch)
{
	const struct code_walk *walk = context;

	for (size_t i = 0; i < batch->count; i++) {
		size_t row = batch->first + batch->offsets[i];
		int64_t code = table_get(batch->samples, SAMPLE_CODE, row);
		int64_t offset = table_get(batch->samples, SAMPLE_OFFSET, row);

		if (code != NONE)
			walk->visit(walk->context,
				    (struct code_sample){ (size_t) code, offset / 2, offset % 2,
							  batch->weights[batch->offsets[i]] });
	}
}

bool
walk_code_samples(const struct trace *trace, const struct selection *selection,
		  void (*visit)(void *context, struct code_sample sample), void *context,
		  struct progress *progress, struct error *error)
{
	struct code_walk walk = { visit, context };
	struct sample_tally tally;

	return walk_samples(trace, selection, visit_batch, &walk, &tally, progress, error);
}

static void
charge_compilation(void *compilations, struct code_sample sample)
{
	struct compilation *compilation = find_compilation(compilations, sample.code);

	if (compilation) {
		compilation->cost += sample.weight;
		compilation->self += sample.called_out ? 0 : sample.weight;
	}
}

bool
weigh_compilations(struct compilations *compilations, const struct trace *trace,
		   const struct selection *selection, struct progress *progress,
		   struct error *error)
{
	return compilations->rows.count == 0 ||
	       walk_code_samples(trace, selection, charge_compilation, compilations, progress,
				 error);
}
