/* The order of siblings in a call tree. */
#ifndef TRAWL_ANALYSIS_TREE_ORDER_H
#define TRAWL_ANALYSIS_TREE_ORDER_H

#include "analysis/tree.h"

/* By |total|, descending, and then as compare_functions() has it. */
void sort_siblings(const struct trace *trace, struct tree_node *nodes, size_t count);

#endif
