/* The queries behind any view of stacks. Panes that ask the same ones share the results. */
#ifndef TRAWL_UI_PANES_TREE_QUERIES_H
#define TRAWL_UI_PANES_TREE_QUERIES_H

#include "ui/query.h"

/* A struct calls, which depends on SELECTION_SHAPE. */
extern const struct query_type calls_query;

/* A struct tree, which depends on the whole selection. Its basis, if any, is the calls. */
extern const struct query_type tree_query;

/* The same, inverted. */
extern const struct query_type inverted_query;

/* A struct breakdown. Its basis is a tree, and its parameters a struct node_address. */
extern const struct query_type breakdown_query;

/* A struct origins, which depends on the setting `own`. */
extern const struct query_type origins_query;

#endif
