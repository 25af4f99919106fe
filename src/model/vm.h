/* What a virtual machine that compiles as it runs has to tell: its code, deoptimisations, inline
 * caches, maps and timers. Each is a type of event (trace.h) with a role, which fixes its first
 * fields. So they are listed, filtered and grouped like any events, and the views that know more
 * about them need not know the format. An event's track is its isolate.
 *
 * A "place" is a stack: the function that was compiled, then any inlined into it, each frame with
 * its file and line. A "site" is the innermost of those as a string, "file:line:column". */
#ifndef TRAWL_MODEL_VM_H
#define TRAWL_MODEL_VM_H

#include "model/part.h"

/* One compilation, or a piece of the machine's own code. */
enum code_column {
	CODE_PLACE = EVENT_FIELDS, /* One frame, at the function's definition. */
	CODE_TIER,                 /* A string: "interpreted", "baseline", "builtin" and so on. */
	CODE_OPTIMISED,            /* 1 if it can be deoptimised, else 0. */
	CODE_ADDRESS,              /* Where it was first put. */
	CODE_SIZE,
	CODE_LISTING,  /* A text of lines, each "OFFSET<tab>FILE:LINE<tab>INSTRUCTION". */
	CODE_FEEDBACK, /* A text: the last feedback vector that was logged. */
	CODE_COLUMNS,
};

enum deopt_column {
	DEOPT_PLACE = EVENT_FIELDS,
	DEOPT_SITE,
	DEOPT_KIND,
	DEOPT_REASON,
	DEOPT_ROUTINE, /* 1 for a change of tier that is no fault, else 0. */
	DEOPT_CODE,    /* A link. */
	DEOPT_COLUMNS,
};

/* A miss of an inline cache. EVENT_NAME is the cache's kind, which with the site identifies it. */
enum cache_column {
	CACHE_PLACE = EVENT_FIELDS,
	CACHE_SITE,
	CACHE_KEY,
	CACHE_FROM, /* With CACHE_TO, a state in words: "monomorphic". */
	CACHE_TO,
	CACHE_MEGAMORPHIC, /* 1 if it has given up on telling maps apart, else 0. */
	CACHE_MAP,         /* A link. */
	CACHE_CODE,        /* A link. */
	CACHE_MODIFIER,
	CACHE_REASON, /* Why it takes the slow path. */
	CACHE_COLUMNS,
};

/* A map, or hidden class, as of its creation. EVENT_NAME is the kind of edge that leads to it. */
enum map_column {
	MAP_PLACE = EVENT_FIELDS, /* Where that edge was made. */
	MAP_SITE,
	MAP_NAME, /* The property that the edge adds; for a root, the constructor. */
	MAP_REASON,
	MAP_PARENT, /* A link. There are no cycles. */
	MAP_CODE,   /* A link. */
	MAP_ADDRESS,
	MAP_LAYOUT,  /* A text with a line for each property: "NAME<tab>REPRESENTATION". */
	MAP_DETAILS, /* A text, as recorded, less what it repeats of its parent's. */
	MAP_COLUMNS,
};

/* What befell a map other than a new edge. EVENT_NAME says what. */
enum map_change_column {
	MAP_CHANGE_PLACE = EVENT_FIELDS,
	MAP_CHANGE_SITE,
	MAP_CHANGE_REASON,
	MAP_CHANGE_DEPRECATES, /* 1 or 0. */
	MAP_CHANGE_MAP,        /* A link. */
	MAP_CHANGE_TARGET,     /* A link. */
	MAP_CHANGE_CODE,       /* A link. */
	MAP_CHANGE_COLUMNS,
};

/* A stretch that the machine timed. */
enum timer_column {
	TIMER_STATE = EVENT_FIELDS, /* A vm_state if it held up the script, else NONE. */
	TIMER_COLUMNS,
};

/* What a sample found the machine doing: SAMPLE_STATE. */
enum vm_state {
	VM_UNKNOWN,
	VM_SCRIPT,
	VM_COLLECTING,
	VM_PARSING,
	VM_COMPILING,
	VM_OPTIMISING,
	VM_EXTERNAL,
	VM_WAITING,
	VM_IDLE,
	VM_LOGGING,
	VM_OTHER,
	VM_STATES,
};

/* As shown: "GC". */
const char *vm_state_name(enum vm_state state);

/* Finds or adds the type, with its role's fields. A link in a part is the number of a row of the
 * target's type, in the order of adding; finishing turns it into the trace's row. */
uint32_t part_role_type(struct part *part, enum event_role role);

/* NULL if the trace has no such events. */
const struct event_type *trace_role_type(const struct trace *trace, enum event_role role);

#endif
