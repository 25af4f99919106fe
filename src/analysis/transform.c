#include "analysis/transform.h"

#include "analysis/names.h"
#include "base/regex.h"
#include "base/text.h"

#include <inttypes.h>

const struct transform_type transform_types[TRANSFORM_KINDS] = {
	[TRANSFORM_FOCUS] = { "focus", 'f', OPERAND_FUNCTION, true },
	[TRANSFORM_FOCUS_SUBTREE] = { "focus-subtree", 'F', OPERAND_PATH, true },
	[TRANSFORM_FOCUS_INVERTED] = { "focus-inverted", 0, OPERAND_PATH, true },
	[TRANSFORM_FOCUS_SELF] = { "focus-self", 'S', OPERAND_FUNCTION, true },
	[TRANSFORM_FOCUS_CATEGORY] = { "focus-category", 'g', OPERAND_CATEGORY, false },
	[TRANSFORM_MERGE] = { "merge", 'm', OPERAND_FUNCTION, false },
	[TRANSFORM_MERGE_NODE] = { "merge-node", 'M', OPERAND_PATH, false },
	[TRANSFORM_DROP] = { "drop", 'd', OPERAND_FUNCTION, true },
	[TRANSFORM_COLLAPSE] = { "collapse", 'c', OPERAND_FUNCTION, false },
	[TRANSFORM_COLLAPSE_LIBRARY] = { "collapse-library", 'C', OPERAND_LIBRARY, false },
	[TRANSFORM_COLLAPSE_RECURSION] = { "collapse-recursion", 'r', OPERAND_FUNCTION, false },
	[TRANSFORM_COLLAPSE_DIRECT] = { "collapse-direct", 'R', OPERAND_FUNCTION, false },
	[TRANSFORM_CONTAINS] = { "contains", 'k', OPERAND_FUNCTION, true },
	[TRANSFORM_PREFIX] = { "prefix", 'p', OPERAND_PATH, true },
	[TRANSFORM_LEAF] = { "leaf", 'l', OPERAND_FUNCTION, true },
	[TRANSFORM_DURING] = { "during", 'e', OPERAND_PATTERN, false },
	[TRANSFORM_OUTSIDE] = { "outside", 'E', OPERAND_PATTERN, false },
	[TRANSFORM_SCRIPT] = { "js", 'j', OPERAND_NONE, false },
	[TRANSFORM_NATIVE] = { "native", 'n', OPERAND_NONE, false },
	[TRANSFORM_ALL_CODE] = { "all-code", 'a', OPERAND_NONE, false },
};

static const char *const operand_nouns[] = {
	[OPERAND_FUNCTION] = "function", [OPERAND_PATH] = "call path",
	[OPERAND_CATEGORY] = "category", [OPERAND_LIBRARY] = "library",
	[OPERAND_PATTERN] = "pattern",
};

struct transform
transform_copy(const struct transform *transform)
{
	struct transform copy = { .kind = transform->kind };

	array_each (name, &transform->names)
		array_push(&copy.names, copy_string(*name));
	return copy;
}

void
transform_free(struct transform *transform)
{
	array_each (name, &transform->names)
		free(*name);
	array_free(&transform->names);
}

static char *
place_of(const struct trace *trace, function_id id)
{
	const struct function *function = &trace->stacks.functions.items[id];

	return format_string("%s:%" PRIu32,
			     trace_text(trace, function->file ? function->file : function->library),
			     function->line);
}

bool
function_is_at(const struct trace *trace, function_id function, const char *place)
{
	char *own = place_of(trace, function);
	bool same = strcmp(own, place) == 0;

	free(own);
	return same;
}

/* Both a name and a file may hold an '@', so each is tried as the one between them. */
struct function_match
function_match(const struct trace *trace, const char *name)
{
	struct function_match match = { strings_find(&trace->strings, name), NULL };

	for (size_t at = strlen(name); !match.name && at-- > 0;) {
		if (name[at] == '@') {
			char *before = copy_bytes(name, at);

			match.name = strings_find(&trace->strings, before);
			match.place = name + at + 1;
			free(before);
		}
	}
	return match;
}

void
transform_add_functions(struct transform *transform, const struct trace *trace,
			const function_id *functions, size_t count)
{
	uint8_t *uses = allocate(trace->strings.texts.count, sizeof(*uses));

	array_each (function, &trace->stacks.functions)
		uses[function->name] += uses[function->name] < 2;
	for (size_t i = 0; i < count; i++) {
		bool shared = uses[trace->stacks.functions.items[functions[i]].name] > 1;
		char *place = place_of(trace, functions[i]);

		array_push(&transform->names,
			   format_string("%s%s%s", function_name(trace, functions[i]),
					 shared ? "@" : "", shared ? place : ""));
		free(place);
	}
	free(uses);
}

enum transform_kind
transform_kind_of(const char *text, const char **rest)
{
	size_t size = strcspn(text, ": ");
	enum transform_kind kind = 0;

	*rest = text + size + (text[size] != '\0');
	for (; kind < TRANSFORM_KINDS; kind++) {
		const struct transform_type *type = &transform_types[kind];

		if (size == 1 ? *text == type->letter
			      : strlen(type->name) == size && starts_with(text, type->name))
			break;
	}
	return kind;
}

static void
parse_path(struct transform *transform, const char *text)
{
	struct buffer name = { 0 };

	for (;; text++) {
		if (*text && *text != ';') {
			text += *text == '\\' && text[1];
			buffer_append(&name, text, 1);
			continue;
		}
		array_push(&transform->names, buffer_take(&name));
		if (!*text)
			return;
	}
}

/* The best of the names that what was typed could stand for. */
struct guess {
	const char *typed, *found, *rival;
	int closeness;
};

static void
consider(struct guess *guess, const char *name)
{
	struct buffer shortened = { 0 };
	int closeness;

	if (!strstr(name, guess->typed) || name == guess->found)
		return;
	short_name(&shortened, name);
	closeness = strcmp(name, guess->typed) == 0                      ? 4
		    : strcmp(buffer_text(&shortened), guess->typed) == 0 ? 3
		    : ends_with(name, guess->typed)                      ? 2
									 : 1;
	buffer_free(&shortened);
	if (closeness > guess->closeness)
		*guess = (struct guess){ guess->typed, name, NULL, closeness };
	else if (closeness == guess->closeness)
		guess->rival = name;
}

static bool
complete_name(char **name, enum operand operand, const struct trace *trace, struct error *error)
{
	const struct stacks *stacks = &trace->stacks;
	const char *noun = operand_nouns[operand == OPERAND_PATH ? OPERAND_FUNCTION : operand];
	struct guess guess = { .typed = *name };

	if (operand == OPERAND_CATEGORY) {
		array_each (category, &trace->categories)
			consider(&guess, trace_text(trace, category->key));
	} else if (operand == OPERAND_LIBRARY) {
		array_each (function, &stacks->functions)
			if (function->flags & FUNCTION_WHOLE_LIBRARY)
				consider(&guess, trace_text(trace, function->name));
	} else {
		struct function_match match = function_match(trace, *name);

		for (function_id id = 1; id < stacks->functions.count; id++)
			if (function_matches(trace, id, match))
				return true;
		array_each (function, &stacks->functions)
			if (!(function->flags & FUNCTION_WHOLE_LIBRARY))
				consider(&guess, trace_text(trace, function->name));
	}
	if (!guess.found)
		return fail(error, "no %s is called '%s'", noun, *name);
	if (guess.rival)
		return fail(error, "the %s '%s' could be %s or %s", noun, *name, guess.found,
			    guess.rival);
	free(*name);
	*name = copy_string(guess.found);
	return true;
}

static bool
refuse_kind(const char *text, struct error *error)
{
	fail(error, "no transform is called '%.*s'; there are", (int) strcspn(text, ": "), text);
	for (size_t kind = 0; kind < TRANSFORM_KINDS; kind++)
		fail(error, "%s%s %s", error->message, kind ? "," : "", transform_types[kind].name);
	return false;
}

bool
transform_parse(const char *text, const struct trace *trace, struct transform *transform,
		struct error *error)
{
	const struct transform_type *type;
	const char *rest;

	*transform = (struct transform){ .kind = transform_kind_of(text, &rest) };
	if (transform->kind == TRANSFORM_KINDS)
		return refuse_kind(text, error);
	type = &transform_types[transform->kind];
	if (type->operand == OPERAND_NONE)
		return !*rest || fail(error, "%s takes nothing after it", type->name);
	if (!*rest)
		return fail(error, "%s needs a %s after a colon", type->name,
			    operand_nouns[type->operand]);
	if (type->operand == OPERAND_PATTERN && !regex_valid(rest, error))
		return false;
	if (type->operand == OPERAND_PATH)
		parse_path(transform, rest);
	else
		array_push(&transform->names, copy_string(rest));
	array_each (name, &transform->names) {
		if (trace && type->operand != OPERAND_PATTERN &&
		    !complete_name(name, type->operand, trace, error)) {
			transform_free(transform);
			return false;
		}
	}
	return true;
}

void
transform_write(struct buffer *out, const struct transform *transform)
{
	const struct transform_type *type = &transform_types[transform->kind];

	buffer_add(out, type->name);
	array_each (name, &transform->names) {
		buffer_add(out, name == transform->names.items ? ":" : ";");
		for (const char *at = *name; *at; at++) {
			if (type->operand == OPERAND_PATH && (*at == ';' || *at == '\\'))
				buffer_add(out, "\\");
			buffer_append(out, at, 1);
		}
	}
}

void
transform_describe(struct buffer *out, const struct transform *transform)
{
	const struct transform_type *type = &transform_types[transform->kind];
	const char *name;

	buffer_add(out, type->name);
	if (transform->names.count == 0)
		return;
	name = transform->kind == TRANSFORM_FOCUS_INVERTED ? transform->names.items[0]
							   : *array_last(&transform->names);
	buffer_add(out, " ");
	if (type->operand == OPERAND_FUNCTION || type->operand == OPERAND_PATH) {
		char *bare = copy_bytes(name, *name ? 1 + strcspn(name + 1, "@") : 0);

		short_name(out, bare);
		free(bare);
	} else {
		buffer_add(out, type->operand == OPERAND_LIBRARY ? base_name(name) : name);
	}
}
