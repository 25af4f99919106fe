/* Explaining the points of point_code.h. */
#include "analysis/explain_claims.h"

#include "analysis/names.h"
#include "analysis/point_code.h"
#include "model/vm.h"

enum {
	MOST_DEOPTS = 8,
	MOST_DEOPTS_READ = 1 << 16,
};

/* The evidence is the source at a place, with the samples of the whole trace. */
static void
cite_place(const struct explainer *self, const struct point *point, struct topic topic)
{
	cite(self, point->track, ALL_TIME, NULL);
	array_last(&self->explanation->claims)->topic = topic;
}

static void
cite_event(const struct explainer *self, const struct point *point)
{
	cite_place(self, point, topic_of_event(self->trace, point_event(self->trace, point)));
}

/* Of a place, the function that was compiled. */
static function_id
outermost(const struct trace *trace, int64_t place)
{
	const struct stack *nodes = trace->stacks.nodes.items;
	stack_id stack = (stack_id) MAX(place, 0);

	while (nodes[stack].parent)
		stack = nodes[stack].parent;
	return trace->stacks.frames.items[nodes[stack].frame].function;
}

static void
state_deopt(const struct explainer *self, const struct point *deopt)
{
	const struct trace *trace = self->trace;
	stack_id place = (stack_id) MAX(table_get(&deopt->type->rows, DEOPT_PLACE, deopt->row), 0);
	struct buffer *text = add_claim(
		self, CLAIM_WHY, "Deoptimised at %s",
		format_time(trace, self->context->settings->time, deopt->range.start, MILLISECOND)
			.text);

	add_frame_place(trace, " in ", trace->stacks.nodes.items[place].frame, text);
	buffer_add(text, ": ");
	point_reason(trace, deopt, text);
	cite_event(self, deopt);
}

static void
state_deopts(const struct explainer *self, const struct point *point)
{
	const struct table *rows = &point->type->rows;
	function_id function = outermost(self->trace, point->place);
	int64_t wanted = MIN(MAX(point->count, 1), MOST_DEOPTS);
	size_t end = MIN(rows->count, point->row + MOST_DEOPTS_READ);

	state_deopt(self, point);
	for (size_t row = point->row + 1; row < end && wanted > 1; row++) {
		struct point deopt = event_point(point->kind, self->trace, point->type, row);

		if (deopt.track == point->track && table_get(rows, DEOPT_ROUTINE, row) != 1 &&
		    outermost(self->trace, table_get(rows, DEOPT_PLACE, row)) == function) {
			state_deopt(self, &deopt);
			wanted--;
		}
	}
}

static void
state_shapes(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	bool is_cache = cause->class == CAUSE_MEGAMORPHIC;
	struct buffer *text =
		add_claim(self, CLAIM_WHY,
			  is_cache ? "An inline cache gave up on telling shapes of object apart"
				   : "A field changed its representation");

	add_frame_place(self->trace, " in ", cause->own, text);
	buffer_add(text, is_cache ? ", so each access there takes a slower, general lookup"
				  : ", which retired the shape of every object like it");
	cite_event(self, point);
	if (!is_cache && point->followers > 0) {
		add_claim(self, CLAIM_EFFECT, "Code that relied on that shape then had %s deopt%s",
			  format_count((double) point->followers).text,
			  point->followers > 1 ? "s" : "");
		cite(self, point->track, (struct range){ point->range.start, self->trace->end },
		     NULL);
	}
}

void
explain_code(const struct explainer *self, const struct point *point, const struct cause *cause)
{
	if (cause->class == CAUSE_DEOPT)
		state_deopts(self, point);
	else
		state_shapes(self, point, cause);
	if (!point->affected || point->value <= 0)
		return;

	struct buffer *text = add_claim(self, CLAIM_EFFECT, "It bears on ");

	short_name(text, function_name(self->trace, point->affected));
	buffer_printf(text, ", which ran for %s in all; how much of that it cost is not known",
		      format_duration(point->value).text);
	cite_place(self, point, (struct topic){ .function = point->affected });
}
