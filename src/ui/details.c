#include "ui/details.h"

#include "analysis/explain.h"
#include "base/text.h"
#include "ui/pager.h"

static struct pane *
open_explanation(struct session *session, const struct explanation *explanation,
		 const char *details)
{
	const struct buffer *sentence = &explanation->claims.items[0].text;
	const char *found = strstr(details, buffer_text(sentence));
	struct buffer text = { 0 };
	ARRAY(size_t) starts = { 0 };

	buffer_append(&text, details, found ? (size_t) (found - details) : 0);
	array_each (claim, &explanation->claims) {
		buffer_add(&text, starts.count > 0 ? "\n" : "");
		array_push(&starts, text.size);
		buffer_printf(&text, "%-9s  ", claim_kind_name(claim->kind));
		text_append(&text, buffer_text(&claim->text));
	}
	buffer_printf(&text, found ? "%s" : "\n\n%s", found ? found + sentence->size : details);

	struct pane *pager = pager_open(session, "Details", buffer_text(&text));

	for (size_t i = 0; i < starts.count; i++) {
		const struct claim *claim = &explanation->claims.items[i];

		if (claim->has_evidence)
			pager_link(pager, starts.items[i], &claim->evidence, claim->topic);
	}
	array_free(&starts);
	buffer_free(&text);
	return pager;
}

struct pane *
details_open(struct pane *pane, const char *details)
{
	struct point_context context;
	struct point point;

	if (!pane->type->point || !pane->type->point(pane, &context, &point))
		return pager_open(pane->session, "Details", details);

	struct explanation explanation = explain_point(&context, &point);
	struct pane *pager = open_explanation(pane->session, &explanation, details);

	explanation_free(&explanation);
	return pager;
}
