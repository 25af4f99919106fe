/* What the files that read trace events share. */
#ifndef TRAWL_FORMATS_CHROME_TRACE_H
#define TRAWL_FORMATS_CHROME_TRACE_H

#include "formats/chrome/v8_profile.h"

/* A member of an event's `args`. Those of an object within it are named "outer.inner". */
struct argument {
	string_id name;
	enum field_kind kind;
	int64_t value;
	/* Of a string, array or deeper object, whose text is interned only if it is kept. */
	size_t text_start, text_size;
	uint64_t offset; /* Of its end in the file. */
};

/* The event just read. */
struct trace_event {
	char phase;
	string_id name, category;
	int64_t process, thread;
	string_id process_name, thread_name;  /* If the ids were words. */
	int64_t time, duration, cpu_duration; /* NONE if absent. */
	string_id id, stack_frame;
	bool has_local_id;
	int64_t weight;
};

struct value {
	string_id name;
	enum field_kind kind;
	int64_t value;
};

/* An event as it will be listed. */
struct mark {
	int64_t time;
	string_id name, category;
	uint32_t track;
	uint32_t value_count;
	size_t first_value;
};

/* A beginning or an end, waiting until they can be put in order and paired. */
struct half {
	uint64_t key; /* What it shares with its other half. */
	struct mark mark;
	uint64_t order;
	frame_id frame; /* Of a slice's beginning. */
	bool begins, is_async;
};

struct slice {
	int64_t start, end;
	uint64_t order;
	uint32_t track;
	frame_id frame;
};

struct embedded_profile {
	struct v8_profile profile;
	uint32_t track;
};

struct frame_sample {
	int64_t time, weight;
	uint32_t track;
	string_id stack_frame;
};

struct series {
	string_id name;
	int64_t process;
	bool has_fractions;
	double largest;
	uint32_t counter;
};

struct series_level {
	int64_t time;
	double value;
	uint32_t series;
};

struct trace_reader {
	struct json_reader json;
	struct part *part;
	struct v8_names names;
	uint64_t order; /* Counts events. */
	uint64_t phase_counts[128];

	struct trace_event event;
	ARRAY(struct argument) arguments;
	struct buffer texts, path;
	struct map worded_ids, process_names, process_labels;

	ARRAY(struct value) values;
	ARRAY(struct half) halves;
	ARRAY(struct slice) slices;
	ARRAY(int64_t) last_times; /* By track. */
	struct map categories;     /* From an event's list to the one that its frame gets. */
	string_id category_field;
	bool has_dropped_fields;

	ARRAY(struct embedded_profile) profiles;
	struct map profile_numbers;
	struct node_tree stack_frames;
	ARRAY(struct frame_sample) frame_samples;

	ARRAY(struct series) series;
	struct map series_numbers;
	ARRAY(struct series_level) levels;
};

static inline const char *
trace_reader_text(const struct trace_reader *reader, string_id id)
{
	return strings_text(&reader->part->strings, id);
}

/* trace_parse.c. Reads an event, or a top-level sample. Returns false unless it was whole. */
bool read_event(struct trace_reader *reader);
void read_arguments(struct trace_reader *reader);
const struct argument *find_argument(const struct trace_reader *reader, const char *name);
/* As a column holds it. A long text is cut short. */
int64_t argument_value(struct trace_reader *reader, const struct argument *argument);
string_id string_argument(struct trace_reader *reader, const char *name);
/* The track of the event's thread. */
uint32_t chrome_track(struct trace_reader *reader);

/* trace_slices.c. These take the event just read, and the last is called at the end. */
void take_slice(struct trace_reader *reader);
void take_half(struct trace_reader *reader, bool begins, bool is_async);
void take_instant(struct trace_reader *reader);
void finish_slices(struct trace_reader *reader);

/* trace_samples.c */
void take_profile_piece(struct trace_reader *reader);
void take_frame_sample(struct trace_reader *reader);
void read_stack_frames(struct trace_reader *reader);
void finish_profiles(struct trace_reader *reader);

/* trace_counters.c */
void take_counter(struct trace_reader *reader);
void finish_counters(struct trace_reader *reader);

#endif
