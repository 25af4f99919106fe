/* A point of interest explained: what happened and why, as claims that each come with their
 * evidence. Where the trace cannot tell, a claim says so and another what to record next time. */
#ifndef TRAWL_ANALYSIS_EXPLAIN_H
#define TRAWL_ANALYSIS_EXPLAIN_H

#include "analysis/cause.h"
#include "analysis/topic.h"

enum claim_kind {
	CLAIM_WHAT,      /* The symptom. It comes first, and only once. */
	CLAIM_WHY,       /* Its cause. */
	CLAIM_MEANWHILE, /* What else went on, which may or may not be to blame. */
	CLAIM_WAKE,      /* A link in the chain of wakes, the latest first. */
	CLAIM_EFFECT,    /* Who had to wait for it. */
	CLAIM_UNKNOWN,   /* What the trace cannot tell. */
	CLAIM_RECORD,    /* What to record next time. */
	CLAIM_KINDS,
};

/* As shown, and in JSON: "why". */
const char *claim_kind_name(enum claim_kind kind);

struct claim {
	enum claim_kind kind;
	struct buffer text; /* A sentence of trace text. */
	bool has_evidence;
	struct selection evidence; /* A range, tracks, a task or site, and a metric; no more. */
	struct topic topic;        /* If it has a function, the evidence is in its source. */
};

struct explanation {
	struct cause cause; /* As point_root_cause() gives it. */
	ARRAY(struct claim) claims;
};

/* Reads a bounded number of rows for each track, so it is quick enough for a key press. */
struct explanation explain_point(const struct point_context *context, const struct point *point);
void explanation_free(struct explanation *explanation);

#endif
