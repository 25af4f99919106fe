/* The options that the commands and the explorer share, as they were typed. They can become a
 * selection only once there is a trace to give times and names a meaning. */
#ifndef TRAWL_ANALYSIS_OPTIONS_H
#define TRAWL_ANALYSIS_OPTIONS_H

#include "analysis/selection.h"
#include "analysis/settings.h"

/* The strings are borrowed, and NULL where the option was not given. */
struct selection_options {
	const char *range;
	ARRAY(const char *) workers; /* Each a comma-separated list. */
	const char *metric;
	ARRAY(const char *) filters; /* Patterns; a leading '!' drops what matches. */
	ARRAY(const char *) labels;  /* Each "[!]KEY=REGEX". */
	const char *group;
	int64_t task;              /* 0 means any. */
	const char *site;          /* A spawn site, or any part of just one. */
	const char *span, *band;   /* See span_choice.h. */
	ARRAY(const char *) where; /* Filters on the spans' fields. */
	bool base_typical;
	const char *base_range;
	enum diff_scale scale;
	bool scale_given;
	ARRAY(const char *) transforms;
	bool idle, no_inline;
	/* No part of the selection: how the explorer starts, and the `:` commands that it runs. */
	bool inverted, follow, mouse, ascii;
	ARRAY(const char *) commands;
	struct settings settings;
};

/* Makes a selection for the caller to free. If an option names something that the trace lacks,
 * the message says so and the selection is everything. */
bool selection_from_options(const struct trace *trace, const struct selection_options *options,
			    struct selection *selection, struct error *error);

#endif
