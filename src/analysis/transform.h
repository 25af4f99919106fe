/* Transforms: the steps that rewrite or drop a selection's stacks, and their text form. They hold
 * names rather than ids, and so keep their meaning in another load or another trace. */
#ifndef TRAWL_ANALYSIS_TRANSFORM_H
#define TRAWL_ANALYSIS_TRANSFORM_H

#include "base/buffer.h"
#include "base/error.h"
#include "model/trace.h"

enum transform_kind {
	TRANSFORM_FOCUS,
	TRANSFORM_FOCUS_SUBTREE,
	TRANSFORM_FOCUS_INVERTED,
	TRANSFORM_FOCUS_SELF,
	TRANSFORM_FOCUS_CATEGORY,
	TRANSFORM_MERGE,
	TRANSFORM_MERGE_NODE,
	TRANSFORM_DROP,
	TRANSFORM_COLLAPSE,
	TRANSFORM_COLLAPSE_LIBRARY,
	TRANSFORM_COLLAPSE_RECURSION,
	TRANSFORM_COLLAPSE_DIRECT,
	TRANSFORM_CONTAINS,
	TRANSFORM_PREFIX,
	TRANSFORM_LEAF,
	TRANSFORM_DURING,
	TRANSFORM_OUTSIDE,
	/* The last of these three in a selection hides frames, after all the other transforms. A
	 * transform sees paths as they were shown under the last of them before it. */
	TRANSFORM_SCRIPT,
	TRANSFORM_NATIVE,
	TRANSFORM_ALL_CODE,
	TRANSFORM_KINDS,
};

enum operand {
	OPERAND_NONE,
	OPERAND_FUNCTION,
	OPERAND_PATH, /* Functions, callers first. */
	OPERAND_CATEGORY,
	OPERAND_LIBRARY,
	OPERAND_PATTERN,
};

struct transform_type {
	const char *name;
	char letter; /* Its key after `t`, or 0. */
	enum operand operand;
	bool drops; /* Whether it can drop whole stacks. */
};

extern const struct transform_type transform_types[TRANSFORM_KINDS];

/* It owns its names: none, one, or those of a path. A function goes by its full name, which stands
 * for all of that name, or by "NAME@FILE:LINE". */
struct transform {
	enum transform_kind kind;
	ARRAY(char *) names;
};

struct transform transform_copy(const struct transform *transform);
void transform_free(struct transform *transform);

/* The kind that the first word of `text` names, by name or letter; else TRANSFORM_KINDS. Sets
 * `rest` to what follows the word and its colon or blank. */
enum transform_kind transform_kind_of(const char *text, const char **rest);

/* Parses "KIND[:OPERAND]". In a path, ';' parts the names and '\' quotes the next byte. With a
 * trace, every name must be in it, and a short name or a part of just one is made whole. */
bool transform_parse(const char *text, const struct trace *trace, struct transform *transform,
		     struct error *error);

/* Appends the text from which transform_parse() makes the same transform. */
void transform_write(struct buffer *out, const struct transform *transform);

/* Appends a few words for a breadcrumb: "focus B::f". */
void transform_describe(struct buffer *out, const struct transform *transform);

/* Adds names that stand for these functions, and not for their namesakes. */
void transform_add_functions(struct transform *transform, const struct trace *trace,
			     const function_id *functions, size_t count);

/* One of a transform's function names, made quick to test. It borrows the name. */
struct function_match {
	string_id name;
	const char *place; /* "FILE:LINE", or NULL for any. */
};

struct function_match function_match(const struct trace *trace, const char *name);
bool function_is_at(const struct trace *trace, function_id function, const char *place);

static inline bool
function_matches(const struct trace *trace, function_id function, struct function_match match)
{
	return trace->stacks.functions.items[function].name == match.name && match.name &&
	       (!match.place || function_is_at(trace, function, match.place));
}

#endif
