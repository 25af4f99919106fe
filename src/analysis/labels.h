/* Choosing samples by their labels. A label filter's pattern is "KEY=REGEX". */
#ifndef TRAWL_ANALYSIS_LABELS_H
#define TRAWL_ANALYSIS_LABELS_H

#include "analysis/samples.h"
#include "model/labels.h"

/* Checks "[!]KEY=REGEX" as far as is possible without a trace. */
bool check_label_filter(const char *text, struct error *error);

/* These fail with the keys that the trace does have. */
bool selection_add_label(struct selection *selection, const struct trace *trace, const char *text,
			 struct error *error);
bool selection_set_group(struct selection *selection, const struct trace *trace, const char *key,
			 struct error *error);

/* A selection's label filters, matched once against every label. */
struct label_sieve {
	const struct trace *trace;
	const struct selection *selection;
	bool *matches; /* By filter, then label. NULL if there are no filters. */
};

/* Fails if a pattern is at fault. Whatever it returns, free `matches`. */
bool label_sieve_init(struct label_sieve *sieve, const struct trace *trace,
		      const struct selection *selection, struct error *error);

/* Drops the samples that fail a filter, and returns how many. */
size_t label_sieve_apply(const struct label_sieve *sieve, struct sample_batch *batch);

struct label_weight {
	const struct label *label;
	double total;
};

struct label_weights {
	struct label_weight *items;
	size_t count, capacity;
};

/* Adds every label that has a value, with its selected weight: key by key, the heaviest first. */
bool weigh_labels(const struct trace *trace, const struct selection *selection,
		  struct label_weights *weights, struct error *error);

#endif
