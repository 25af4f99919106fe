/* Which samples belong to the chosen spans: those taken of a span's task, or else of its thread,
 * while it was entered. A span may stay entered while its task is idle, so the time alone will not
 * do. */
#ifndef TRAWL_ANALYSIS_SPAN_SAMPLES_H
#define TRAWL_ANALYSIS_SPAN_SAMPLES_H

#include "analysis/samples.h"

struct span_sieve;

/* For the selection's metric, which must exist. NULL if cancelled, or with a message. */
struct span_sieve *span_sieve_new(const struct trace *trace, const struct selection *selection,
				  const struct progress *progress, struct error *error);

/* NULL is ignored. */
void span_sieve_free(struct span_sieve *sieve);

/* Drops the other samples from a batch. */
void span_sieve_apply(const struct span_sieve *sieve, struct sample_batch *batch);

#endif
