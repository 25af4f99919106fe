#include "ui/panes/code_words.h"

#include "analysis/settings.h"

static void *
run_compilations(const struct query_input *input, struct progress *progress, struct error *error)
{
	struct compilations *compilations = allocate(1, sizeof(*compilations));

	*compilations = list_compilations(input->trace, *(const function_id *) input->parameters);
	if (weigh_compilations(compilations, input->trace, input->selection, progress, error))
		return compilations;
	compilations_free(compilations);
	free(compilations);
	return NULL;
}

static void
free_compilations(void *compilations)
{
	compilations_free(compilations);
	free(compilations);
}

static size_t
size_of_compilations(const void *compilations)
{
	return ((const struct compilations *) compilations)->rows.count *
	       sizeof(struct compilation);
}

static const struct query_type compilations_query = { run_compilations, free_compilations,
						      size_of_compilations };

bool
ask_compilations(struct pane *pane, struct query *query, function_id function)
{
	const struct selection *selection = &pane->session->state.selection;

	return pane_ask(pane, query,
			&(struct question){ .type = &compilations_query,
					    .key = selection_hash(selection, SELECTION_ALL),
					    .selection = selection,
					    .parameters = &function,
					    .parameters_size = sizeof(function) });
}

static struct figure
time_of(const struct session *session, const struct table *events, size_t row)
{
	return format_time(session->trace, session->settings->time,
			   table_get(events, EVENT_TIME, row), MILLISECOND);
}

static const char *
tier_of(const struct trace *trace, const struct compilation *compilation)
{
	return event_string(trace, &trace_role_type(trace, ROLE_CODE)->rows, CODE_TIER,
			    compilation->code);
}

void
describe_compilation(struct buffer *out, const struct session *session,
		     const struct compilation *compilation)
{
	const struct table *codes = &trace_role_type(session->trace, ROLE_CODE)->rows;
	int64_t size = table_get(codes, CODE_SIZE, compilation->code);

	buffer_printf(out, "%s at %s, %s", tier_of(session->trace, compilation),
		      time_of(session, codes, compilation->code).text,
		      format_bytes((double) MAX(size, 0)).text);
}

void
describe_ending(struct buffer *out, const struct session *session,
		const struct compilation *compilation)
{
	const struct table *deopts;
	size_t row = (size_t) compilation->deopt;

	if (compilation->deopt == NONE)
		return;
	deopts = &trace_role_type(session->trace, ROLE_DEOPT)->rows;
	buffer_printf(out, "%s at %s: %s",
		      table_get(deopts, DEOPT_ROUTINE, row) > 0 ? "left" : "deoptimised",
		      time_of(session, deopts, row).text,
		      event_string(session->trace, deopts, DEOPT_REASON, row));
}

static void
add_tier_table(struct buffer *out, const struct profile *profile,
	       const struct compilations *compilations)
{
	const struct table *codes = &trace_role_type(profile->trace, ROLE_CODE)->rows;
	enum unit unit = profile->metric ? profile->metric->unit : UNIT_SAMPLES;
	ARRAY(struct compilation) tiers = { 0 };
	struct map numbers = { 0 };

	array_each (row, &compilations->rows) {
		size_t number =
			map_number(&numbers, (uint64_t) table_get(codes, CODE_TIER, row->code));

		array_extend(&tiers, MAX(tiers.count, number + 1));
		tiers.items[number].code = row->code;
		tiers.items[number].self += row->self;
		tiers.items[number].cost += row->cost;
	}
	buffer_printf(out, "\nAll its calls, by tier%s\n%23s%9s\n",
		      profile->is_diff ? ", after" : "", "cost", "self");
	array_each (tier, &tiers)
		buffer_printf(out, "%-14s%9s%9s\n", tier_of(profile->trace, tier),
			      format_value(unit, tier->cost).text,
			      format_value(unit, tier->self).text);
	array_free(&tiers);
	map_free(&numbers);
}

void
describe_tiers(struct buffer *out, const struct pane *pane, const struct profile *profile,
	       function_id function)
{
	const struct session *session = pane->session;
	struct compilations compilations = list_compilations(profile->trace, function);
	struct error error;

	if (compilations.rows.count > 0 &&
	    profile->trace->stacks.functions.items[function].flags & FUNCTION_SCRIPT &&
	    weigh_compilations(&compilations, profile->trace, &session->state.selection, NULL,
			       &error)) {
		add_tier_table(out, profile, &compilations);
		buffer_add(out, "\nCompilations, which gc shows\n");
		array_each (row, &compilations.rows) {
			describe_compilation(out, session, row);
			buffer_add(out, row->deopt == NONE ? "" : "; ");
			describe_ending(out, session, row);
			buffer_add(out, "\n");
		}
	}
	compilations_free(&compilations);
}
