#include "ui/transforms.h"

static bool
take_path(struct transform *transform, const struct trace *trace, const struct spot *spot,
	  struct error *error)
{
	if (spot->path.count == 0)
		return fail(error, "%s needs a call path: use it in the tree",
			    transform_types[transform->kind].name);
	if (spot->inverted && transform->kind != TRANSFORM_FOCUS_SUBTREE)
		return fail(error, "%s needs a path from the root: i turns the tree upright",
			    transform_types[transform->kind].name);
	if (spot->inverted)
		transform->kind = TRANSFORM_FOCUS_INVERTED;
	transform_add_functions(transform, trace, spot->path.items, spot->path.count);
	return true;
}

static bool
take_operand(struct transform *transform, const struct trace *trace, const struct spot *spot,
	     struct error *error)
{
	enum operand operand = transform_types[transform->kind].operand;
	string_id name = operand == OPERAND_CATEGORY
				 ? spot->category
				 : function_library(&trace->stacks.functions.items[spot->function]);

	if (!spot->function)
		return fail(error, "there is no function under the cursor");
	if (operand == OPERAND_PATH)
		return take_path(transform, trace, spot, error);
	if (operand == OPERAND_FUNCTION)
		transform_add_functions(transform, trace, &spot->function, 1);
	else if (name)
		array_push(&transform->names, copy_string(trace_text(trace, name)));
	else
		return fail(error, "no %s is known for this function",
			    operand == OPERAND_CATEGORY ? "category" : "library");
	return true;
}

/* Returns false if it changes nothing. */
static bool
is_news(const struct selection *selection, const struct transform *transform)
{
	enum transform_kind code = TRANSFORM_ALL_CODE;

	array_each (earlier, &selection->transforms)
		if (earlier->kind >= TRANSFORM_SCRIPT)
			code = earlier->kind;
	return transform->kind != code;
}

static void
toggle_idle(struct session *session)
{
	struct state next = state_copy(&session->state);

	next.selection.idle = !next.selection.idle;
	session_say(session, "Idle samples are %s.", next.selection.idle ? "counted" : "left out");
	session_commit(session, &next);
}

static void
push(struct session *session, struct transform *transform)
{
	struct state next;

	if (!is_news(&session->state.selection, transform)) {
		session_say(session, "That is on show already; tj, tn and ta choose the code.");
		return;
	}
	next = state_copy(&session->state);
	array_push(&next.selection.transforms, *transform);
	session_commit(session, &next);
}

bool
add_transform(struct shell *shell, const char *text, struct error *error)
{
	struct session *session = &shell->session;
	const char *rest;
	struct transform transform = { .kind = transform_kind_of(text, &rest) };
	enum operand operand = transform.kind < TRANSFORM_KINDS && !*rest
				       ? transform_types[transform.kind].operand
				       : OPERAND_NONE;
	bool good;

	if (strcmp(text, "i") == 0 || strcmp(text, "idle") == 0) {
		toggle_idle(session);
		return true;
	}
	if (operand == OPERAND_PATTERN || strcmp(text, "?") == 0) {
		char *line = format_string("transform %s%s",
					   operand ? transform_types[transform.kind].name : "",
					   operand ? " " : "");

		session_ask(session, line);
		free(line);
		return true;
	}
	if (operand == OPERAND_NONE) {
		good = transform_parse(text, session->trace, &transform, error);
	} else {
		struct spot spot = layout_spot(&shell->layout);

		good = take_operand(&transform, session->trace, &spot, error);
		array_free(&spot.path);
	}
	if (good)
		push(session, &transform);
	return good;
}

static void
complete_operand(const struct trace *trace, enum operand operand, struct completions *completions)
{
	if (operand == OPERAND_CATEGORY) {
		array_each (category, &trace->categories)
			completions_add(completions, trace_text(trace, category->key));
	} else if (operand == OPERAND_PATTERN) {
		array_each (type, &trace->event_types)
			completions_add(completions, trace_text(trace, type->name));
	} else if (operand != OPERAND_NONE) {
		array_each (function, &trace->stacks.functions)
			if (function->name && !(function->flags & FUNCTION_WHOLE_LIBRARY) ==
						      (operand != OPERAND_LIBRARY))
				completions_add(completions, trace_text(trace, function->name));
	}
}

size_t
complete_transform(const struct trace *trace, const char *text, struct completions *completions)
{
	const char *rest;
	enum transform_kind kind = transform_kind_of(text, &rest);

	if (!strpbrk(text, ": ")) {
		for (kind = 0; kind < TRANSFORM_KINDS; kind++)
			array_push(&completions->words,
				   format_string("%s%s", transform_types[kind].name,
						 transform_types[kind].operand ? " " : ""));
		completions_add(completions, "idle");
		return 0;
	}
	if (kind == TRANSFORM_KINDS)
		return 0;
	complete_operand(trace, transform_types[kind].operand, completions);
	if (transform_types[kind].operand == OPERAND_PATH && strrchr(rest, ';'))
		rest = strrchr(rest, ';') + 1;
	return (size_t) (rest - text);
}
