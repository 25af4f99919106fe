/* Choosing spans (selection.h) as people type and read it. */
#ifndef TRAWL_ANALYSIS_SPAN_CHOICE_H
#define TRAWL_ANALYSIS_SPAN_CHOICE_H

#include "analysis/spans.h"

/* Takes a name, any part of just one, or either and then "@TIME" for the span that began then. */
bool choose_span(const struct trace *trace, enum time_style style, const char *text,
		 struct selection *selection, struct error *error);

/* Takes "FROM..TO", each a duration, a percentile such as "p99", or nothing. Percentiles are of
 * what is selected but for the band. With no trace, it only checks the syntax. */
bool choose_band(const struct trace *trace, const char *text, struct selection *selection,
		 const struct progress *progress, struct error *error);

/* The same, given the spans, slowest first. */
bool band_in_list(const struct trace *trace, const struct event_list *list, const char *text,
		  struct range *band, struct error *error);

/* Narrows the selection to the middle half of its name's spans, by duration. */
bool choose_typical(const struct trace *trace, struct selection *selection,
		    const struct progress *progress, struct error *error);

/* Takes off the narrowest part. Returns false if there is none. */
bool span_choice_widen(struct span_choice *choice);

/* Appends "10.0 ms to 50.0 ms", "from 10.0 ms" or "up to 50.0 ms". */
void describe_band(struct buffer *out, struct range band);

/* Appends "request from 10.0 ms &route=/cart", or "request at 1.203 s". */
void describe_span_choice(struct buffer *out, const struct trace *trace, enum time_style style,
			  const struct span_choice *choice);

#endif
