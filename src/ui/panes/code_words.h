/* A function's compilations, as the views of it ask for them and word them. */
#ifndef TRAWL_UI_PANES_CODE_WORDS_H
#define TRAWL_UI_PANES_CODE_WORDS_H

#include "analysis/calls.h"
#include "analysis/compilations.h"
#include "ui/pane.h"

/* The result is a struct compilations, weighed by the selection. */
bool ask_compilations(struct pane *pane, struct query *query, function_id function);

/* Appends "optimised at 1.20 s, 640 B". */
void describe_compilation(struct buffer *out, const struct session *session,
			  const struct compilation *compilation);

/* Appends "deoptimised at 1.31 s: wrong map", or nothing. */
void describe_ending(struct buffer *out, const struct session *session,
		     const struct compilation *compilation);

/* For `K`: appends the function's weight by tier and its history, if its code is recorded. */
void describe_tiers(struct buffer *out, const struct pane *pane, const struct profile *profile,
		    function_id function);

#endif
