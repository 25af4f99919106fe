/* What a schema means. Type ids and field positions change from batch to batch and from release to
 * release, so this is worked out from names, once for each schema. */
#ifndef TRAWL_FORMATS_DIAL9_MEANING_H
#define TRAWL_FORMATS_DIAL9_MEANING_H

#include "formats/dial9/wire.h"

enum role {
	/* These say nothing of when the trace ran. */
	ROLE_SYMBOL,
	ROLE_METADATA,

	ROLE_CLOCK,
	ROLE_POLL_START,
	ROLE_POLL_END,
	ROLE_PARK,
	ROLE_UNPARK,
	ROLE_LEVELS,
	ROLE_SPAWN,
	ROLE_TERMINATE,
	ROLE_WAKE,
	ROLE_SAMPLE,
	ROLE_DUMP,
	ROLE_ALLOCATE,
	ROLE_FREE,
	ROLE_SPAN_CLOSE,

	/* These keep their other fields as a typed event's. */
	ROLE_SPAN_ENTER,
	ROLE_SPAN_EXIT,
	ROLE_SPAN_WHOLE,
	ROLE_CUSTOM,
};

enum slot {
	SLOT_WORKER,
	SLOT_TASK,
	SLOT_THREAD,
	SLOT_QUEUE,
	SLOT_CPU_TIME,
	SLOT_WAIT,
	SLOT_TASK_COUNT,
	SLOT_INSTRUMENTED,
	SLOT_WAKER,
	SLOT_SOURCE,
	SLOT_ADDRESS,
	SLOT_SIZE,
	SLOT_DEPTH,
	SLOT_LINE,
	SLOT_MOMENT, /* Another time: the wall clock's, an allocation's, or a span's start. */
	SLOT_DURATION,
	SLOT_SPAN,
	SLOT_PARENT,

	/* These need not be integers. */
	SLOT_NAME,
	SLOT_PLACE, /* A spawn site or a source file. */
	SLOT_STACK,
	SLOT_ENTRIES,
	SLOT_COUNT,
};

/* A field that is kept in a typed event. */
struct attribute {
	const struct wire_field *field;
	enum field_kind kind;
	int column;
	int64_t scale; /* What brings it to nanoseconds, or 1. */
};

struct meaning {
	enum role role;
	const struct wire_field
		*slots[SLOT_COUNT]; /* Those that the schema lacks are always absent. */
	uint32_t type;              /* The part's event type. */
	int64_t span_scale;         /* Of a whole span's duration or start. */
	size_t attribute_count;
	struct attribute attributes[];
};

/* Adds the event type to the part, if the schema needs one. Release with free(). */
struct meaning *meaning_of(const struct wire_schema *schema, struct part *part);

#endif
