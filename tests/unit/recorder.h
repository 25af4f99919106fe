/* Writes synthetic dial9 traces, for what no real one at hand holds. */
#ifndef TRAWL_TESTS_RECORDER_H
#define TRAWL_TESTS_RECORDER_H

#include "base/buffer.h"
#include "formats/load.h"

/* The schemas that record_header() defines, laid out as dial9 0.5 does. */
enum recorded_type {
	POLL_START = 1,
	POLL_END,
	PARK,
	UNPARK,
	WAKE,
	SPAWN,
	TERMINATE,
	CPU_SAMPLE,
	SYMBOL,
	METADATA,
	CLOCK,
	FIRST_FREE_TYPE,
};

/* Appends one argument for each letter of `layout`. Numbers are int64_t: b, h, w and q take 1, 2,
 * 4 and 8 bytes, and v is a varint. Strings follow a length: s of 2 bytes, and S of 4. */
void record(struct buffer *out, const char *layout, ...);

/* Makes an int64_t of any number, for record(). */
#define N(number) ((int64_t) (number))

void record_header(struct buffer *out);

/* `fields` reads "worker_id:9 spawn_loc:4". */
void record_schema(struct buffer *out, int type, const char *name, const char *fields);
void record_annotation(struct buffer *out, int type, int field, const char *key, const char *value);

/* The start of an event, for its values to follow. */
void record_event(struct buffer *out, int type, int64_t time);

void record_poll_start(struct buffer *out, int64_t time, int worker, int64_t task);
void record_poll_end(struct buffer *out, int64_t time, int worker);
void record_poll(struct buffer *out, int64_t start, int64_t end, int worker, int64_t task);
void record_park(struct buffer *out, int64_t time, int worker, int64_t cpu_time, int thread);
void record_unpark(struct buffer *out, int64_t time, int worker, int64_t cpu_time, int thread,
		   int64_t wait);
void record_wake(struct buffer *out, int64_t time, int64_t task);
void record_sample(struct buffer *out, int64_t time, int thread, int source, uint64_t leaf,
		   uint64_t root);
void record_symbol(struct buffer *out, uint64_t address, int depth, const char *name);
void record_metadata(struct buffer *out, int64_t time, const char *key, const char *value);
void record_clock(struct buffer *out, int64_t time, int64_t wall_time);

/* Writes `out` to a file, as a gzip member added to it if `gzip`, and empties it. */
void save_recording(struct buffer *out, const char *path, bool gzip);

/* Saves and loads `out`, which must succeed. */
struct trace *load_recording(struct buffer *out);

/* Moves into a new empty folder, and removes it again: a cmocka set-up and tear-down. */
int enter_scratch(void **state);
int leave_scratch(void **state);

#endif
