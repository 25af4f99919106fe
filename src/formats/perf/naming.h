/* What perf's names for events, modules and functions mean, in its text and in its data alike. */
#ifndef TRAWL_FORMATS_PERF_NAMING_H
#define TRAWL_FORMATS_PERF_NAMING_H

#include "io/lines.h"
#include "model/part.h"

/* The metric of an event such as "cycles:Pu" or "cpu-clock/freq=99/", named without its modifiers
 * and terms. `has_period` says that samples weigh their period rather than 1. */
uint32_t perf_metric(struct part *part, struct line event, bool has_period);

/* Makes CPU time the default metric, whichever event happened to fire first. Call it last: it
 * changes the metrics' numbers. */
void perf_order_metrics(struct part *part);

bool perf_is_tracepoint(struct line event);

/* The flags of the functions in a module. */
uint32_t perf_module_flags(struct line module);

/* Whether a CPU that is in this kernel function has nothing to do. */
bool perf_is_idle_function(const char *name);

#endif
