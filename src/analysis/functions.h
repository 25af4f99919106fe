/* The flat list of functions. */
#ifndef TRAWL_ANALYSIS_FUNCTIONS_H
#define TRAWL_ANALYSIS_FUNCTIONS_H

#include "analysis/calls.h"

struct function_weight {
	double self;
	double total; /* Counts a sample once, however often the function recurs in it. */
	double before_self, before_total; /* In a diff, where the two above are changes. */
	function_id function;
	frame_id frame; /* One of its frames. */
};

struct function_list {
	const struct trace *trace;
	ARRAY(struct function_weight) rows;
};

/* Every function in the selected stacks, in no useful order. Free the rows with array_free(). */
struct function_list list_functions(const struct profile *profile);

/* Brings the first `count` rows to the front, in order of |self|, |total| and name, without sorting
 * the rest. */
void sort_functions(struct function_list *list, size_t count);

/* Orders two functions by name, then by place, so that no order shown depends on ids. */
int compare_functions(const struct trace *trace, function_id a, function_id b);

#endif
