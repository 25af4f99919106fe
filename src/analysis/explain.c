#include "analysis/explain.h"

#include "analysis/point_story.h"

const char *
claim_kind_name(enum claim_kind kind)
{
	static const char *const names[CLAIM_KINDS] = { "what",   "why",     "meanwhile", "wake",
							"effect", "unknown", "record" };

	return names[kind];
}

struct explanation
explain_point(const struct point_context *context, const struct point *point)
{
	struct explanation explanation = { .cause = point_root_cause(context, point) };
	struct claim what = { CLAIM_WHAT, .has_evidence = true,
			      .evidence = selection_everything() };
	struct claim why = { CLAIM_WHY, .evidence = selection_everything() };

	point_sentence(context, point, &what.text);
	point_select(context, point, &what.evidence);
	array_push(&explanation.claims, what);
	buffer_add(&why.text, "It was ");
	cause_phrase(context->trace, &explanation.cause, &why.text);
	buffer_add(&why.text, ".");
	array_push(&explanation.claims, why);
	return explanation;
}

void
explanation_free(struct explanation *explanation)
{
	array_each (claim, &explanation->claims) {
		buffer_free(&claim->text);
		selection_free(&claim->evidence);
	}
	array_free(&explanation->claims);
}
