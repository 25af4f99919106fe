/* Shortening function names by their structure, for rows too narrow for the whole. */
#ifndef TRAWL_ANALYSIS_NAMES_H
#define TRAWL_ANALYSIS_NAMES_H

#include "base/buffer.h"
#include "model/trace.h"

/* Appends the function and its type or module, without the rest of the path, generics, arguments
 * or closures: "<a::B<T> as c::D>::f::{{closure}}" is "B::f" and "__GI___socket" is "socket".
 * Go's closures keep their number, and a name of no known shape is kept. The result is still trace
 * text: show it through text.h. */
void short_name(struct buffer *out, const char *name);

/* Part of a longer text. */
struct piece {
	const char *text;
	size_t size;
};

/* Whether `words`, separated by blanks, include `piece`. A word that ends in '*' is a prefix. */
bool is_listed(const char *words, struct piece piece);

/* The crates or outermost namespaces in a name with "::": of "<a::B as c::D>::f", "a" for the type
 * and "c" for the trait. Either may be empty. */
struct name_roots {
	struct piece type, trait;
};

struct name_roots name_roots(const char *name);

/* Whether `name` is one of the C library's better-known functions, under any of its aliases. */
bool is_libc_name(const char *name);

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
