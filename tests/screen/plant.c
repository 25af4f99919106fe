/* Writes one batch of a synthetic dial9 trace to standard output. Times are in milliseconds.
 *
 *	plant opening RUN		what a segment begins with
 *	plant busy WORKER FROM TO	a short poll every 10 ms
 *	plant poll WORKER FROM TO	one poll; with a TO of 0, only its start */
#include "../bench/dial9_wire.h"

#include "base/units.h"

#include <stdlib.h>
#include <string.h>

#define START_TIME (86400 * SECOND)

static const struct wire_schema poll_start = {
	1,
	"PollStartEvent",
	{ { "worker_id", WIRE_VARINT }, { "task_id", WIRE_VARINT }, { "spawn_loc", WIRE_STRING } }
};
static const struct wire_schema poll_end = { 2, "PollEndEvent", { { "worker_id", WIRE_VARINT } } };
static const struct wire_schema metadata = { 3,
					     "SegmentMetadataEvent",
					     { { "entries", WIRE_STRING_MAP } } };

static void
add_poll(struct batch *batch, uint64_t worker, uint64_t start, uint64_t end)
{
	const uint64_t values[] = { worker, 7, batch_string(batch, "src/main.rs:1:1") };

	batch_event(batch, &poll_start, START_TIME + start, values);
	if (end)
		batch_event(batch, &poll_end, START_TIME + end, values);
}

int
main(int argc, char **argv)
{
	struct batch batch = { 0 };

	if (argc == 3) {
		const char *entries[] = { "boot_id", argv[2], NULL };

		batch_event(&batch, &metadata, START_TIME, (uint64_t[]){ (uintptr_t) entries });
	} else if (argc == 5) {
		uint64_t worker = strtoull(argv[2], NULL, 10);
		uint64_t from = strtoull(argv[3], NULL, 10) * MILLISECOND;
		uint64_t to = strtoull(argv[4], NULL, 10) * MILLISECOND;

		if (strcmp(argv[1], "poll") == 0)
			add_poll(&batch, worker, from, to);
		else
			for (; from < to; from += 10 * MILLISECOND)
				add_poll(&batch, worker, from, from + 100 * MICROSECOND);
	} else {
		return EXIT_FAILURE;
	}
	batch_flush(&batch, stdout);
	buffer_free(&batch.bytes);
	return EXIT_SUCCESS;
}
