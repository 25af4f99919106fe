/* Who sent a wake, which is a row of the trace's `wakes`. */
#ifndef TRAWL_ANALYSIS_WAKER_H
#define TRAWL_ANALYSIS_WAKER_H

#include "base/buffer.h"
#include "model/trace.h"

/* The track of the poll that sent it, whose row goes in `*poll`; or NULL. A worker's own loop is
 * named as the waker of some wakes from within a poll, so this goes by the time and the worker. */
const struct track *waking_poll(const struct trace *trace, size_t wake, size_t *poll);

/* Appends "task 7 (shop.rs:62)", "itself" or what else is known. */
void describe_waker(const struct trace *trace, size_t wake, struct buffer *out);

#endif
