/* What a virtual machine made of one function: each compilation, how it ended, and what it cost. */
#ifndef TRAWL_ANALYSIS_COMPILATIONS_H
#define TRAWL_ANALYSIS_COMPILATIONS_H

#include "analysis/samples.h"
#include "model/vm.h"

struct compilation {
	size_t code;   /* Its row among the events of ROLE_CODE. */
	int64_t deopt; /* The row of its first deopt, one that is a fault if any is; or NONE. */
	double self;
	double cost; /* With the native code that it called. */
};

struct compilations {
	function_id function;
	ARRAY(struct compilation) rows; /* In order of time. */
	ARRAY(size_t) deopts;           /* Those of its code, and those at its lines in others'. */
};

/* Leaves the weights 0. */
struct compilations list_compilations(const struct trace *trace, function_id function);
void compilations_free(struct compilations *compilations);

/* Adds the selection's weights. Returns false where walk_samples() fails. */
bool weigh_compilations(struct compilations *compilations, const struct trace *trace,
			const struct selection *selection, struct progress *progress,
			struct error *error);

/* Where a sample was in the innermost script frame's code. */
struct code_sample {
	size_t code;
	int64_t offset;
	bool called_out;
	double weight;
};

/* Visits the selected samples that know their code. Fails as walk_samples() does. */
bool walk_code_samples(const struct trace *trace, const struct selection *selection,
		       void (*visit)(void *context, struct code_sample sample), void *context,
		       struct progress *progress, struct error *error);

/* Whose line this is, in code compiled for `outer`: its own, unless only another function,
 * which was inlined, is known to have run there. Costs a pass over the frames. */
function_id function_at_line(const struct trace *trace, function_id outer, string_id file,
			     uint32_t line);

/* The innermost frame of an event's place, which is the first field of every role that has one. */
const struct frame *place_frame(const struct trace *trace, const struct table *events, size_t row);

/* The text of a field that is a string; "" if the row lacks it. */
const char *event_string(const struct trace *trace, const struct table *events, int column,
			 size_t row);

#endif
