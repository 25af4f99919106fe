/* Shortening function names by their structure, for rows too narrow for the whole. */
#ifndef TRAWL_ANALYSIS_NAMES_H
#define TRAWL_ANALYSIS_NAMES_H

#include "base/buffer.h"
#include "model/trace.h"

/* Appends the function and its type or module, without the rest of the path, generics, arguments
 * or closures: "<a::B<T> as c::D>::f::{{closure}}" is "B::f" and "__GI___socket" is "socket".
 * A name of no known shape is kept. The result is still trace text: show it through text.h. */
void short_name(struct buffer *out, const char *name);

/* A function's full name. */
static inline const char *
function_name(const struct trace *trace, function_id function)
{
	return trace_text(trace, trace->stacks.functions.items[function].name);
}

/* The full name of a frame's function. */
static inline const char *
frame_name(const struct trace *trace, frame_id frame)
{
	return function_name(trace, trace->stacks.frames.items[frame].function);
}

#endif
