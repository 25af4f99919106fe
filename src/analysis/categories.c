#include "analysis/categories.h"

struct category *
stack_categories(const struct trace *trace)
{
	const struct stacks *stacks = &trace->stacks;
	struct category *categories;

	if (trace->categories.count == 0)
		return NULL;
	categories = allocate(stacks->nodes.count, sizeof(*categories));
	categories[0].name = trace->categories.items[0].key;
	for (size_t id = 1; id < stacks->nodes.count; id++) {
		struct stack stack = stacks->nodes.items[id];
		const struct frame *frame = &stacks->frames.items[stack.frame];

		categories[id] = frame->category
					 ? (struct category){ frame->category, frame->subcategory }
					 : categories[stack.parent];
	}
	return categories;
}
