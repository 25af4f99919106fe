/* The flat list of functions. */
#ifndef TRAWL_ANALYSIS_FUNCTIONS_H
#define TRAWL_ANALYSIS_FUNCTIONS_H

#include "analysis/calls.h"

struct function_weight {
	double self;
	double total; /* Counts a sample once, however often the function recurs in it. */
	/* Its self, and that of the native code that it called. Native code keeps only what no
	 * script called, so the costs add up as the selves do. */
	double cost;
	double before_self, before_total; /* In a diff, where the three above are changes. */
	function_id function;
	frame_id frame; /* That of its heaviest call. */
};

/* Figures go by magnitude, the largest first. Ties fall to the other figure, then to the name. */
enum function_order {
	ORDER_SELF,
	ORDER_TOTAL,
	ORDER_NAME,
	ORDER_COST,
	ORDER_COUNT,
};

struct function_list {
	const struct trace *trace;
	ARRAY(struct function_weight) rows;
	enum function_order order; /* Set it before the first sort. */
	bool has_costs;            /* Some cost is not the self. */
	bool *placed; /* For each row, whether it is in its place. NULL before the first sort. */
};

/* Whether the trace has functions that a virtual machine runs. */
bool trace_has_scripts(const struct trace *trace);

/* Who bears the cost of `function`, given who bears its caller's, or 0 at a root. */
static inline function_id
cost_bearer(const struct stacks *stacks, function_id callers, function_id function)
{
	const struct function *functions = stacks->functions.items;

	return functions[callers].flags & ~functions[function].flags & FUNCTION_SCRIPT ? callers
										       : function;
}

/* Every function in the selected stacks, in no useful order. */
struct function_list list_functions(const struct profile *profile);
void function_list_free(struct function_list *list);

/* Puts at least the first `count` rows in their places, without sorting the rest. */
void sort_functions(struct function_list *list, size_t count);

/* The row at a place in the order, sorting as little as will find it. */
const struct function_weight *function_at(struct function_list *list, size_t place);

/* The place that one of the rows has in the order. Sorts nothing. */
size_t function_place(const struct function_list *list, const struct function_weight *row);

/* Negative if `a` comes before `b` in the list's order. */
int compare_function_rows(const struct function_list *list, const struct function_weight *a,
			  const struct function_weight *b);

/* For each call node, whether `function` is on its path. The caller frees it. */
bool *calls_within(const struct calls *calls, function_id function);

/* Orders two functions by name, then by place, so that no order shown depends on ids. */
int compare_functions(const struct trace *trace, function_id a, function_id b);

#endif
