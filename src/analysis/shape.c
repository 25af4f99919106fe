#include "analysis/shape.h"

#include "analysis/categories.h"

/* One transform's pass. Its rule is called for each step that is left, callers first, and returns
 * the step at which a stack that ended there ends now. */
struct pass {
	const struct trace *trace;
	enum transform_kind code; /* Which frames were on show: a script, native or all. */
	struct step *steps;
	stack_id *moved; /* What the rule has returned. */
	uint32_t *notes; /* The rule's own, for each step; 0 for the empty path. */
	ARRAY(struct function_match) path;
	bool *named;                 /* For each function, whether it is the operand. */
	function_id library;         /* The function that stands for the operand, or 0. */
	string_id category;          /* The operand, with... */
	struct category *categories; /* ...that of each step. */
};

enum {
	OFF_PATH = INT32_MAX,
};

static bool
is_shown(const struct pass *pass, stack_id id)
{
	const struct function *function;

	if (pass->code == TRANSFORM_ALL_CODE)
		return true;
	function = &pass->trace->stacks.functions.items[pass->steps[id].function];
	if (pass->code == TRANSFORM_SCRIPT)
		return function->flags & (FUNCTION_SCRIPT | FUNCTION_SCRIPT_RELEVANT);
	/* An address in no library is compiled script. */
	return !(function->flags & FUNCTION_SCRIPT) &&
	       (function->library ||
		(function->flags & (FUNCTION_UNNAMED | FUNCTION_KERNEL)) != FUNCTION_UNNAMED);
}

static bool
is_named(const struct pass *pass, stack_id id)
{
	return pass->named[pass->steps[id].function];
}

static bool
is_on_path(const struct pass *pass, stack_id id, size_t depth)
{
	return function_matches(pass->trace, pass->steps[id].function, pass->path.items[depth]);
}

/* Keeps a step, below `parent`. */
static stack_id
hang(struct pass *pass, stack_id id, stack_id parent)
{
	pass->steps[id].parent = parent;
	return id;
}

/* Removes a step, and sends its stacks to `end`. */
static stack_id
cut(struct pass *pass, stack_id id, stack_id end)
{
	pass->steps[id].function = 0;
	return end;
}

/* Keeps a step if its parent's stacks are kept. */
static stack_id
follow(struct pass *pass, stack_id id, stack_id parent)
{
	stack_id end = pass->moved[parent];

	return end == STACK_DROPPED ? cut(pass, id, end) : hang(pass, id, end);
}

static stack_id
merge_if(struct pass *pass, stack_id id, stack_id parent, bool merged)
{
	return merged ? cut(pass, id, pass->moved[parent]) : follow(pass, id, parent);
}

/* Notes how much of the path leads to a step, and returns whether it ends just there. */
static bool
advance(struct pass *pass, stack_id id, stack_id parent)
{
	uint32_t depth = pass->notes[id] = pass->notes[parent];

	if (depth >= pass->path.count || !is_shown(pass, id))
		return false;
	pass->notes[id] = is_on_path(pass, id, depth) ? depth + 1 : OFF_PATH;
	return pass->notes[id] == pass->path.count;
}

static stack_id
focus(struct pass *pass, stack_id id, stack_id parent)
{
	if (pass->moved[parent] == STACK_DROPPED && is_named(pass, id))
		return hang(pass, id, 0);
	return follow(pass, id, parent);
}

static stack_id
focus_subtree(struct pass *pass, stack_id id, stack_id parent)
{
	return advance(pass, id, parent) ? hang(pass, id, 0) : follow(pass, id, parent);
}

/* Notes the innermost step on show, and returns it. */
static stack_id
shown_leaf(struct pass *pass, stack_id id, stack_id parent)
{
	return pass->notes[id] = is_shown(pass, id) ? id : pass->notes[parent];
}

static stack_id
focus_inverted(struct pass *pass, stack_id id, stack_id parent)
{
	if (shown_leaf(pass, id, parent) != id)
		return pass->moved[parent];
	for (size_t depth = pass->path.count; id && is_on_path(pass, id, --depth);) {
		if (depth == 0)
			return id;
		id = pass->notes[pass->steps[id].parent];
	}
	return STACK_DROPPED;
}

static stack_id
focus_self(struct pass *pass, stack_id id, stack_id parent)
{
	if (!is_shown(pass, id))
		return follow(pass, id, parent);
	return is_named(pass, id) ? hang(pass, id, 0) : cut(pass, id, STACK_DROPPED);
}

static stack_id
focus_category(struct pass *pass, stack_id id, stack_id parent)
{
	return merge_if(pass, id, parent,
			!pass->categories || pass->categories[id].name != pass->category);
}

static stack_id
merge(struct pass *pass, stack_id id, stack_id parent)
{
	return merge_if(pass, id, parent, is_named(pass, id));
}

static stack_id
merge_node(struct pass *pass, stack_id id, stack_id parent)
{
	return merge_if(pass, id, parent, advance(pass, id, parent));
}

static stack_id
drop(struct pass *pass, stack_id id, stack_id parent)
{
	return is_named(pass, id) ? cut(pass, id, STACK_DROPPED) : follow(pass, id, parent);
}

static stack_id
collapse(struct pass *pass, stack_id id, stack_id parent)
{
	pass->notes[id] = pass->notes[parent] || is_named(pass, id);
	return merge_if(pass, id, parent, pass->notes[parent]);
}

/* Makes a call of the operand one with the call noted for its parent, if any, and notes that. */
static stack_id
join_calls(struct pass *pass, stack_id id, stack_id parent)
{
	stack_id outer = pass->notes[parent];

	return pass->notes[id] = outer ? cut(pass, id, outer) : follow(pass, id, parent);
}

static stack_id
collapse_recursion(struct pass *pass, stack_id id, stack_id parent)
{
	if (is_named(pass, id))
		return join_calls(pass, id, parent);
	pass->notes[id] = pass->notes[parent];
	return follow(pass, id, parent);
}

static stack_id
collapse_direct(struct pass *pass, stack_id id, stack_id parent)
{
	if (is_named(pass, id))
		return join_calls(pass, id, parent);
	pass->notes[id] = is_shown(pass, id) ? 0 : pass->notes[parent];
	return follow(pass, id, parent);
}

static stack_id
collapse_library(struct pass *pass, stack_id id, stack_id parent)
{
	if (is_named(pass, id))
		pass->steps[id].function = pass->library;
	return collapse_direct(pass, id, parent);
}

static stack_id
contains(struct pass *pass, stack_id id, stack_id parent)
{
	return pass->moved[parent] != STACK_DROPPED || is_named(pass, id) ? id : STACK_DROPPED;
}

static stack_id
prefix(struct pass *pass, stack_id id, stack_id parent)
{
	advance(pass, id, parent);
	return pass->notes[id] == pass->path.count ? id : STACK_DROPPED;
}

static stack_id
leaf(struct pass *pass, stack_id id, stack_id parent)
{
	return is_named(pass, shown_leaf(pass, id, parent)) ? id : STACK_DROPPED;
}

static stack_id
hide_other_code(struct pass *pass, stack_id id, stack_id parent)
{
	return merge_if(pass, id, parent, !is_shown(pass, id));
}

static stack_id
hide_inlined(struct pass *pass, stack_id id, stack_id parent)
{
	return merge_if(pass, id, parent, is_inlined_step(&pass->trace->stacks, id));
}

typedef stack_id (*rule)(struct pass *pass, stack_id id, stack_id parent);

/* The other kinds leave stacks alone. */
static const rule rules[TRANSFORM_KINDS] = {
	[TRANSFORM_FOCUS] = focus,
	[TRANSFORM_FOCUS_SUBTREE] = focus_subtree,
	[TRANSFORM_FOCUS_INVERTED] = focus_inverted,
	[TRANSFORM_FOCUS_SELF] = focus_self,
	[TRANSFORM_FOCUS_CATEGORY] = focus_category,
	[TRANSFORM_MERGE] = merge,
	[TRANSFORM_MERGE_NODE] = merge_node,
	[TRANSFORM_DROP] = drop,
	[TRANSFORM_COLLAPSE] = collapse,
	[TRANSFORM_COLLAPSE_LIBRARY] = collapse_library,
	[TRANSFORM_COLLAPSE_RECURSION] = collapse_recursion,
	[TRANSFORM_COLLAPSE_DIRECT] = collapse_direct,
	[TRANSFORM_CONTAINS] = contains,
	[TRANSFORM_PREFIX] = prefix,
	[TRANSFORM_LEAF] = leaf,
};

static void
run_pass(struct pass *pass, rule apply, bool keeps_empty, stack_id *ends)
{
	size_t count = pass->trace->stacks.nodes.count;

	pass->moved[0] = keeps_empty ? 0 : STACK_DROPPED;
	for (stack_id id = 0; id < count; id++) {
		if (pass->steps[id].function)
			pass->moved[id] = apply(pass, id, pass->steps[id].parent);
		if (ends[id] != STACK_DROPPED)
			ends[id] = pass->moved[ends[id]];
	}
}

static void
find_library(struct pass *pass, const char *name)
{
	const struct stacks *stacks = &pass->trace->stacks;
	string_id library = strings_find(&pass->trace->strings, name);

	for (function_id id = 1; id < stacks->functions.count; id++) {
		const struct function *function = &stacks->functions.items[id];

		pass->named[id] = library && function_library(function) == library;
		if (pass->named[id] && function->flags & FUNCTION_WHOLE_LIBRARY)
			pass->library = id;
	}
	if (!pass->library)
		memset(pass->named, 0, stacks->functions.count * sizeof(*pass->named));
}

static void
find_operand(struct pass *pass, const struct transform *transform)
{
	const struct trace *trace = pass->trace;
	enum operand operand = transform_types[transform->kind].operand;

	pass->path.count = 0;
	array_each (name, &transform->names)
		array_push(&pass->path, function_match(trace, *name));
	if (operand == OPERAND_FUNCTION) {
		for (function_id id = 1; id < trace->stacks.functions.count; id++)
			pass->named[id] = function_matches(trace, id, pass->path.items[0]);
	} else if (operand == OPERAND_LIBRARY) {
		find_library(pass, transform->names.items[0]);
	} else if (operand == OPERAND_CATEGORY) {
		pass->category = strings_find(&trace->strings, transform->names.items[0]);
		if (!pass->categories)
			pass->categories = stack_categories(trace);
	}
}

struct shape
shape_stacks(const struct trace *trace, const struct selection *selection,
	     struct progress *progress)
{
	const struct stacks *stacks = &trace->stacks;
	size_t count = stacks->nodes.count;
	struct shape shape = { allocate(count, sizeof(*shape.steps)),
			       allocate(count, sizeof(*shape.ends)) };
	struct pass pass = {
		.trace = trace,
		.code = TRANSFORM_ALL_CODE,
		.steps = shape.steps,
		.moved = allocate(count, sizeof(*pass.moved)),
		.notes = allocate(count, sizeof(*pass.notes)),
		.named = allocate(stacks->functions.count, sizeof(*pass.named)),
	};

	for (stack_id id = 1; id < count; id++) {
		struct stack stack = stacks->nodes.items[id];

		shape.steps[id] =
			(struct step){ stack.parent, stacks->frames.items[stack.frame].function };
		shape.ends[id] = id;
	}
	if (selection->no_inline)
		run_pass(&pass, hide_inlined, true, shape.ends);
	array_each (transform, &selection->transforms) {
		enum transform_kind kind = transform->kind;

		if (kind >= TRANSFORM_SCRIPT) {
			pass.code = kind;
		} else if (rules[kind] && !is_cancelled(progress)) {
			find_operand(&pass, transform);
			run_pass(&pass, rules[kind],
				 !transform_types[kind].drops || kind == TRANSFORM_DROP,
				 shape.ends);
		}
	}
	if (pass.code != TRANSFORM_ALL_CODE)
		run_pass(&pass, hide_other_code, true, shape.ends);
	array_free(&pass.path);
	free(pass.categories);
	free(pass.named);
	free(pass.notes);
	free(pass.moved);
	return shape;
}

void
shape_free(struct shape *shape)
{
	free(shape->steps);
	free(shape->ends);
	*shape = (struct shape){ 0 };
}
