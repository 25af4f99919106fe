/* Health checks: the troubles that build up over a stretch of time, and so are no one point. They
 * go by the selection's range and tracks, and those of tasks or stacks by its task and site too. */
#ifndef TRAWL_ANALYSIS_HEALTH_H
#define TRAWL_ANALYSIS_HEALTH_H

#include "analysis/point_kinds.h"

enum verdict {
	VERDICT_WARNING,
	VERDICT_FINE,
	VERDICT_UNKNOWN, /* Its recorder could have told, but this trace does not. */
};

struct finding {
	const char *check; /* "task-leak" */
	const char *label; /* "leaking tasks" */
	enum verdict verdict;
	struct buffer text; /* Trace text: a warning's sentences, or else a few words. */

	/* Only a warning has these. */
	int64_t value; /* How bad it is. */
	enum unit unit;
	string_id site;             /* The spawn site at fault, or 0. */
	function_id function;       /* The function at fault, or 0. */
	struct selection selection; /* Where to look... */
	const char *view;           /* ...and the view that shows it best, or NULL. */
};

typedef ARRAY(struct finding) finding_array;

/* Appends the findings of each check that applies to this kind of trace: its warnings, worst
 * first, or else one other verdict. Returns false with a message if a filter is at fault. */
bool check_health(const struct point_context *context, const struct selection *selection,
		  finding_array *findings, struct error *error);

void findings_free(finding_array *findings);

#endif
