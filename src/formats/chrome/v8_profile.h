/* A profile of V8's, whether it is a file of its own or comes in chunks within a trace. */
#ifndef TRAWL_FORMATS_CHROME_V8_PROFILE_H
#define TRAWL_FORMATS_CHROME_V8_PROFILE_H

#include "formats/chrome/node_tree.h"
#include "io/json_reader.h"

/* The strings that every profile of a part needs. */
struct v8_names {
	string_id root, idle, program, collector, anonymous;
	string_id other_category, script_category, collector_category, idle_category;
};

/* What a node has besides its place in the tree. */
struct v8_node {
	int64_t weight; /* Its hitCount or selfSize. */
	uint32_t first_line, line_count;
	uint32_t sample_count, samples_added;
};

struct line_ticks {
	uint32_t line;
	uint32_t reach; /* The ticks of this line and of the node's earlier ones. */
};

struct v8_chunk {
	int64_t time;
	size_t first, end; /* Of the samples. */
};

/* A node whose members are being read. */
struct open_node {
	uint32_t number;
	struct function function;
	bool in_children;
};

/* Set the first two, and zero the rest. Times are in nanoseconds. */
struct v8_profile {
	struct part *part;
	const struct v8_names *names;

	struct node_tree tree;
	ARRAY(struct v8_node) nodes; /* By the tree's numbers. */
	ARRAY(struct line_ticks) ticks;
	ARRAY(struct open_node) open;
	bool is_heap, is_nested, has_timestamps;

	int64_t start, end;
	ARRAY(int64_t) samples, deltas, lines; /* With `has_timestamps`, deltas from zero. */
	ARRAY(struct v8_chunk) chunks;
};

/* Also declares the categories. */
void v8_names_init(struct v8_names *names, struct part *part);

/* Microseconds, as nanoseconds. Fails if they are beyond SIGNED_TIME_LIMIT. */
int64_t read_microseconds(struct json_reader *json, int64_t fallback);

/* Reads the value of one member of a profile or chunk, skipping any that it does not know. */
void v8_profile_read_member(struct v8_profile *profile, struct json_reader *json,
			    const struct json_token *key);
void v8_profile_read(struct v8_profile *profile, struct json_reader *json);

/* Makes the samples read since the last call a chunk. Chunks are put in order of `time`. */
void v8_profile_end_chunk(struct v8_profile *profile, int64_t time);

/* Adds the samples to the part, with notes of what was wrong with them. */
void v8_profile_add_samples(struct v8_profile *profile, uint32_t track);

/* The metric of samples of a stack at intervals. */
uint32_t cpu_metric(struct part *part);

void v8_profile_free(struct v8_profile *profile);

#endif
