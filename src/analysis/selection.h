/* The part of a trace that a question is about. A selection holds times, recorded ids and names,
 * never row numbers, so it keeps its meaning when the trace is loaded again. */
#ifndef TRAWL_ANALYSIS_SELECTION_H
#define TRAWL_ANALYSIS_SELECTION_H

#include "analysis/transform.h"
#include "model/times.h"

struct filter {
	char *pattern; /* As base/regex.h takes it. */
	bool drop;     /* Drop what matches, rather than keep it. */
};

enum diff_scale {
	SCALE_RATE, /* Per second. */
	SCALE_RAW,
	SCALE_EQUAL, /* The baseline is brought to the selection's total. */
};

/* What to compare with: see diff.h. */
struct base_choice {
	bool off; /* Nothing, though the trace has a baseline. */
	bool is_range;
	bool is_typical; /* The typical spans of the selected name. */
	struct range range;
	enum diff_scale scale;
	bool scale_given; /* On the command line, which thereby asks for a comparison. */
};

/* Which spans: see spans.h. Once anything is chosen, only those spans' samples are selected. */
struct span_choice {
	char *name;                   /* NULL means any. */
	struct range band;            /* Of durations. */
	int64_t start;                /* Of the one span wanted, or NONE. */
	ARRAY(struct filter) filters; /* On their fields: see event_filter.h. */
};

#define ANY_DURATION ((struct range){ 0, INT64_MAX })

/* It owns its strings and arrays. */
struct selection {
	struct range range;
	ARRAY(struct track_key) tracks;     /* Empty means all. */
	int64_t task;                       /* 0 means any. */
	char *site;                         /* A spawn site, or NULL for any. */
	char *metric;                       /* NULL means the trace's default. */
	ARRAY(struct filter) filters;       /* On stacks; every one must pass. */
	ARRAY(struct transform) transforms; /* In order, before the filters. */
	ARRAY(struct filter) labels;        /* The same on labels: see labels.h. */
	char *group; /* A label's key, or NULL. Whoever asks a question passes trace_grouped(). */
	struct span_choice span;
	struct base_choice base;
	bool idle;      /* Count idle samples too. */
	bool no_inline; /* Charge inlined frames to the function that holds them. */
};

/* The parts that a result can depend on. */
enum selection_part {
	SELECTION_RANGE = 1 << 0,
	SELECTION_TRACKS = 1 << 1,
	SELECTION_TASK = 1 << 2,    /* `task` and `site`. */
	SELECTION_METRIC = 1 << 3,  /* `metric` and `idle`. */
	SELECTION_FILTERS = 1 << 4, /* And `base`. */
	SELECTION_SHAPE = 1 << 5,   /* `no_inline` and `transforms`. */
	SELECTION_SPAN = 1 << 6,
	SELECTION_ALL = (1 << 7) - 1,
};

/* Everything, in the default metric. */
struct selection selection_everything(void);

struct selection selection_copy(const struct selection *selection);
void selection_free(struct selection *selection);

/* Makes `to` a copy of `from`, or with NULL any span. */
void span_choice_set(struct span_choice *to, const struct span_choice *from);

static inline bool
span_choice_has_band(const struct span_choice *choice)
{
	return choice->band.start != ANY_DURATION.start || choice->band.end != ANY_DURATION.end;
}

static inline bool
selection_has_spans(const struct selection *selection)
{
	return selection->span.name || selection->span.filters.count > 0 ||
	       span_choice_has_band(&selection->span);
}

/* Gives `selection` the range, tracks, task, site and spans of `from`, and any metric it names. */
void selection_take_limits(struct selection *selection, const struct selection *from);

/* A key under which to cache a result that depends on `parts` alone. */
uint64_t selection_hash(const struct selection *selection, unsigned parts);

/* Takes off the newest filter on labels. Returns false if there is none. */
bool selection_drop_label(struct selection *selection);

bool selection_has_track(const struct selection *selection, const struct track *track);

/* The selected range within the trace's own; empty (start > end) if they do not meet. */
struct range selection_range(const struct selection *selection, const struct trace *trace);

/* The selected metric, or NULL if the trace lacks it or has none. */
const struct metric *selection_metric(const struct selection *selection, const struct trace *trace);

/* The short name of a track: "w3" for a worker, else the thread's name and id; "-" for NULL. */
struct figure track_label(const struct trace *trace, const struct track *track);

/* What names a track and no other: its process and id, as "0/w3" or "812/815". */
struct figure track_address(struct track_key key);

/* Adds the tracks that a comma-separated list names, by id ("3"), label, address or thread name. */
bool selection_add_tracks(struct selection *selection, const struct trace *trace, const char *list,
			  struct error *error);

#endif
