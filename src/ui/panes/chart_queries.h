/* The queries behind the stack chart. */
#ifndef TRAWL_UI_PANES_CHART_QUERIES_H
#define TRAWL_UI_PANES_CHART_QUERIES_H

#include "analysis/samples.h"
#include "ui/query.h"

struct busy_track {
	const struct track *track;
	double weight;
};

/* The tracks that have selected samples, the heaviest first. */
struct busy_tracks {
	struct busy_track *items;
	size_t count, capacity;
	struct sample_tally tally;
};

extern const struct query_type busy_tracks_query;

/* A struct chart. Its parameter is a track's number as an int64_t, and its basis the calls. */
extern const struct query_type chart_query;

#endif
