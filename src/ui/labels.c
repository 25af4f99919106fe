#include "ui/labels.h"

#include "analysis/labels.h"

bool
choose_labels(struct session *session, const struct request *request, struct error *error)
{
	const char *text = *request->argument ? request->argument : NULL;
	struct state next = state_copy(&session->state);
	bool good = true;

	if (request->action == ACTION_GROUP)
		good = selection_set_group(&next.selection, session->trace, text, error);
	else if (text)
		good = selection_add_label(&next.selection, session->trace, text, error);
	else
		while (selection_drop_label(&next.selection))
			continue;
	if (good)
		session_commit(session, &next);
	else
		state_free(&next);
	return good;
}

const char *
complete_label(const struct trace *trace, enum action action, const char *argument,
	       struct completions *completions)
{
	const char *start = argument + (*argument == '!'), *equals = strchr(start, '=');
	char *name = copy_bytes(start, strcspn(start, "="));
	const struct label *key = label_key(trace, name);

	array_each (label, &trace->labels) {
		if (!equals && label->key && !label->value)
			array_push(&completions->words,
				   format_string("%s%s", trace_text(trace, label->key),
						 action == ACTION_LABEL ? "=" : ""));
		else if (equals && key && label->key == key->key && label->value)
			completions_add(completions, trace_text(trace, label->value));
	}
	free(name);
	return equals ? equals : start > argument ? argument : NULL;
}
