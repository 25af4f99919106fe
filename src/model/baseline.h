/* Giving a trace another to be compared with. */
#ifndef TRAWL_MODEL_BASELINE_H
#define TRAWL_MODEL_BASELINE_H

#include "model/trace.h"

/* Makes `trace->baseline` from the samples of `base`, and releases that. Functions of one name
 * become one function in both, whatever their lines. Nobody else may hold `trace` yet. */
void trace_attach_baseline(struct trace *trace, struct trace *base);

#endif
