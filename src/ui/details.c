#include "ui/details.h"

#include "analysis/explain.h"
#include "base/text.h"
#include "ui/pager.h"

void
details_write(struct buffer *out, const struct explanation *explanation, const char *details,
	      size_t *starts)
{
	const struct buffer *sentence = &explanation->claims.items[0].text;
	const char *found = strstr(details, buffer_text(sentence));

	buffer_append(out, details, found ? (size_t) (found - details) : 0);
	for (size_t i = 0; i < explanation->claims.count; i++) {
		const struct claim *claim = &explanation->claims.items[i];

		buffer_add(out, i > 0 ? "\n" : "");
		if (starts)
			starts[i] = out->size;
		buffer_printf(out, "%-9s  ", claim_kind_name(claim->kind));
		text_append(out, buffer_text(&claim->text));
	}
	buffer_printf(out, found || !*details ? "%s" : "\n\n%s",
		      found ? found + sentence->size : details);
}

static struct pane *
open_explanation(struct session *session, const struct explanation *explanation,
		 const char *details)
{
	struct buffer text = { 0 };
	size_t *starts = allocate(explanation->claims.count, sizeof(*starts));

	details_write(&text, explanation, details, starts);

	struct pane *pager = pager_open(session, "Details", buffer_text(&text));

	for (size_t i = 0; i < explanation->claims.count; i++) {
		const struct claim *claim = &explanation->claims.items[i];

		if (claim->has_evidence)
			pager_link(pager, starts[i], &claim->evidence, claim->topic);
	}
	free(starts);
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
