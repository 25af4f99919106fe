/* Categories, such as JavaScript, layout or GC, where a trace has them. */
#ifndef TRAWL_ANALYSIS_CATEGORIES_H
#define TRAWL_ANALYSIS_CATEGORIES_H

#include "model/trace.h"

struct category {
	string_id name, subcategory; /* Either may be 0. */
};

/* The category of each stack, for the caller to free: its frame's, else its parent's, else the
 * trace's default. NULL if the trace has no categories. */
struct category *stack_categories(const struct trace *trace);

/* What two calls have in common: the default if they differ, and no subcategory if only that does.
 * A zeroed `a` stands for no call at all. */
static inline struct category
common_category(const struct trace *trace, struct category a, struct category b)
{
	if (!a.name)
		return b;
	if (a.name != b.name)
		return (struct category){ trace->categories.items[0].key, 0 };
	return (struct category){ a.name, a.subcategory == b.subcategory ? a.subcategory : 0 };
}

#endif
