#include "ui/state.h"

#include "analysis/names.h"
#include "analysis/span_choice.h"
#include "model/labels.h"

struct state
state_copy(const struct state *state)
{
	struct state copy = *state;

	copy.selection = selection_copy(&state->selection);
	copy.scope = selection_copy(&state->scope);
	copy.lanes = selection_copy(&state->lanes);
	for (enum event_role role = 0; role < ROLES; role++) {
		copy.event_rows[role] = selection_copy(&state->event_rows[role]);
		copy.event_group[role] = copy_string(state->event_group[role]);
	}
	copy.function = copy_string(state->function);
	return copy;
}

void
state_free(struct state *state)
{
	selection_free(&state->selection);
	selection_free(&state->scope);
	selection_free(&state->lanes);
	for (enum event_role role = 0; role < ROLES; role++) {
		selection_free(&state->event_rows[role]);
		free(state->event_group[role]);
		state->event_group[role] = NULL;
	}
	free(state->function);
	state->function = NULL;
}

static bool
agree(const struct selection *a, const struct selection *b, unsigned parts)
{
	return selection_hash(a, parts) == selection_hash(b, parts);
}

bool
state_same(const struct state *a, const struct state *b)
{
	for (enum event_role role = 0; role < ROLES; role++)
		if (!agree(&a->event_rows[role], &b->event_rows[role], SELECTION_FILTERS) ||
		    strcmp(a->event_group[role] ? a->event_group[role] : "",
			   b->event_group[role] ? b->event_group[role] : "") != 0)
			return false;
	return agree(&a->selection, &b->selection, SELECTION_ALL) &&
	       agree(&a->scope, &b->scope, SELECTION_ALL) &&
	       agree(&a->lanes, &b->lanes, SELECTION_FILTERS);
}

static void
set_text(char **field, const char *text)
{
	free(*field);
	*field = copy_string(text);
}

void
state_choose(struct state *state, const struct trace *trace, function_id function)
{
	set_text(&state->function, function_name(trace, function));
	state->namesake = function;
}

void
state_forget_ids(struct state *state, const struct trace *trace)
{
	state->namesake = 0;
	state->visit.topic = (struct topic){ 0 };
	if (state->selection.group && !label_key(trace, state->selection.group))
		set_text(&state->selection.group, NULL);
}

static void
copy_parts(struct selection *to, const struct selection *from, unsigned parts)
{
	if (parts & SELECTION_RANGE)
		to->range = from->range;
	if (parts & SELECTION_TRACKS) {
		to->tracks.count = 0;
		array_each (key, &from->tracks)
			array_push(&to->tracks, *key);
	}
	if (parts & SELECTION_TASK) {
		to->task = from->task;
		set_text(&to->site, from->site);
	}
	if (parts & SELECTION_METRIC)
		set_text(&to->metric, from->metric);
}

void
state_follow_scope(struct state *state)
{
	copy_parts(&state->selection, &state->scope, SELECTION_ALL);
}

void
state_set_scope(struct state *state, const struct selection *from, unsigned parts)
{
	copy_parts(&state->scope, from, parts);
	copy_parts(&state->selection, &state->scope,
		   parts == SELECTION_METRIC ? parts : SELECTION_ALL);
}

void
state_frame(struct state *state, const struct trace *trace, struct range range)
{
	int64_t start = CLAMP(range.start, trace->start, trace->end);
	int64_t end = CLAMP(range.end, start, trace->end);
	int64_t margin = MAX((end - start) / 4, MICROSECOND);

	state->window.start = start - MIN(margin, start - trace->start);
	state->window.end = end + MIN(margin, trace->end - end);
	if (state->cursor < start || state->cursor > end)
		state->cursor = start;
}

static bool
drop_filter(struct selection *selection)
{
	if (selection->filters.count == 0)
		return false;
	free(selection->filters.items[--selection->filters.count].pattern);
	return true;
}

static bool
drop_event_filter(struct state *state)
{
	for (enum event_role role = 0; role < ROLES; role++)
		if (drop_filter(&state->event_rows[role]))
			return true;
	return false;
}

bool
state_widen(struct state *state, const struct trace *trace)
{
	static const unsigned steps[] = { SELECTION_TASK, SELECTION_TRACKS, SELECTION_RANGE };
	const struct selection everything = selection_everything();

	if (state->selection.transforms.count > 0) {
		transform_free(array_last(&state->selection.transforms));
		state->selection.transforms.count--;
		return true;
	}
	if (span_choice_widen(&state->selection.span))
		return true;
	for (size_t at = 0; at < COUNT_OF(steps); at++) {
		if (agree(&state->selection, &state->scope, steps[at])) {
			if (agree(&state->scope, &everything, steps[at]))
				continue;
			copy_parts(&state->scope, &everything, steps[at]);
		}
		copy_parts(&state->selection, &state->scope, steps[at]);
		if (steps[at] == SELECTION_RANGE) {
			/* The metric that was chosen for a point goes with the last of the point.
			 */
			state_follow_scope(state);
			state_frame(state, trace, state->selection.range);
		}
		return true;
	}
	return drop_filter(&state->selection) || selection_drop_label(&state->selection) ||
	       drop_filter(&state->scope) || drop_event_filter(state) || drop_filter(&state->lanes);
}
