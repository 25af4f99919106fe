/* What the files of the perf.data reader share. A record goes through them in this order:
 *
 *	data.c			the header, and where the records and features are
 *	data_records.c		cuts records out of the bytes, inflating them if need be
 *	data_order.c		holds them back until their time has come
 *	data_replay.c		acts on each, with the help of the rest */
#ifndef TRAWL_FORMATS_PERF_RECORDING_H
#define TRAWL_FORMATS_PERF_RECORDING_H

#include "base/buffer.h"
#include "formats/format.h"
#include "formats/perf/scheduling.h"

#include <linux/perf_event.h>

enum {
	RECORD_HEADER_SIZE = 8,
	RECORD_TYPES = 128,
};

/* So that sums cannot overflow. No counter runs for this long between two samples. */
#define PERIOD_LIMIT (UINT64_C(1) << 44)

/* Bits of attr.read_format. */
enum {
	COUNT_TIMES = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
	COUNT_HAS_LOST = 1 << 4,
};

enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_IDS,
	FEATURE_HOSTNAME,
	FEATURE_KERNEL_RELEASE,
	FEATURE_PERF_VERSION,
	FEATURE_ARCHITECTURE,
	FEATURE_CPU_COUNTS,
	FEATURE_CPU_MODEL,
	FEATURE_COMMAND_LINE = 11,
	FEATURE_EVENT_NAMES,
	FEATURE_DIRECTORY = 24,
	FEATURE_CLOCK = 29,
};

/* Bytes that are being taken apart. Going past their end yields zeros and sets `is_short`. */
struct unpacker {
	const uint8_t *at, *end;
	bool is_short;
};

/* Steps over `count` items of `size` bytes and returns the first, or NULL. */
static inline const uint8_t *
unpack(struct unpacker *from, uint64_t count, size_t size)
{
	const uint8_t *first = from->at;

	if (count > (size_t) (from->end - first) / size) {
		*from = (struct unpacker){ from->end, from->end, true };
		return NULL;
	}
	from->at += count * size;
	return first;
}

static inline uint32_t
unpack_u32(struct unpacker *from)
{
	const uint8_t *bytes = unpack(from, 1, sizeof(uint32_t));

	return bytes ? load_u32(bytes) : 0;
}

static inline uint64_t
unpack_u64(struct unpacker *from)
{
	const uint8_t *bytes = unpack(from, 1, sizeof(uint64_t));

	return bytes ? load_u64(bytes) : 0;
}

/* Text that is padded with NULs to `size` bytes. */
static inline string_id
unpack_text(struct unpacker *from, uint64_t size, struct strings *strings)
{
	const char *text = (const char *) unpack(from, size, 1);

	return text ? strings_intern(strings, text, strnlen(text, size)) : 0;
}

/* Where a tracepoint's payload has a field. Its size is 0 if it has none. */
struct raw_field {
	uint16_t offset, size;
};

struct sched_layout {
	bool is_known; /* It is looked up at the first sample. */
	enum sched_event event;
	struct raw_field thread, next, state, flags;
};

/* One thing that was counted, such as cpu-clock. */
struct recorded_event {
	struct perf_event_attr attr;
	string_id name; /* 0 if the file does not say. */
	uint32_t metric;
	bool has_metric;
	uint64_t samples;
	struct sched_layout sched;
};

/* Hashes of a callchain, and of all but its leaf. */
struct chain_key {
	uint64_t whole, callers;
};

/* A record of the kernel's. Fields that it lacks are 0, or -1 for ids. Its bytes last only while
 * it is being replayed. */
struct record {
	uint32_t type;
	uint16_t misc;
	struct recorded_event *event;
	int64_t time;
	int32_t pid, tid, cpu; /* Of the task that was running. */
	struct unpacker body;  /* What follows the header; of a sample, what follows the period. */
	uint64_t ip, period;   /* Of a sample. */
	struct chain_key chain_key; /* Of the callchain as it was recorded. */
};

/* The parts of a sample that vary in size. Those that it lacks are empty. */
struct sample_parts {
	struct unpacker counts; /* As attr.read_format lays them out. */
	const uint8_t *chain;   /* 64-bit addresses and context markers, leaf first. */
	size_t depth;
	const uint8_t *raw; /* A tracepoint's payload. */
	size_t raw_size;
	const uint8_t *registers; /* 64 bits for each bit of attr.sample_regs_user, or NULL. */
	uint64_t register_abi;
	const uint8_t *user_stack; /* The valid bytes, from the stack pointer up. */
	size_t user_stack_size;
};

/* Code in memory, at [start, end). */
struct mapping {
	uint64_t start, end;
	uint64_t offset; /* Of `start`, as an address of the library's (part.h). */
	string_id path;
	uint32_t flags; /* For its functions. */
};

/* The code of a process. A child shares its parent's until either changes. */
struct address_space {
	ARRAY(struct mapping) mappings; /* In order, and never overlapping. */
	uint64_t version;               /* Equal versions mean equal mappings. */
	size_t users;
};

struct recorded_thread {
	int32_t pid, tid;
	string_id name;
	uint32_t track;   /* Plus one; 0 until it needs one. */
	uint32_t process; /* Its place in `spaces`. */
};

/* What a snapshot holds of one CPU's ring. */
struct ring {
	int64_t oldest;
	uint64_t size;
};

struct recording {
	struct reading *reading;
	struct part *part;

	ARRAY(struct recorded_event) events;
	struct map event_numbers;   /* From an id, plus one. */
	struct map last_counts;     /* From an id, plus one. */
	struct map last_switches;   /* From a CPU to a time, plus one. */
	struct buffer tracing_data; /* The tracepoints' formats, if any: there before any replay. */
	bool is_directory;          /* More records are in the files beside this one. */
	bool is_backward;           /* A ring was written newest first, and its maps after it. */
	ARRAY(struct ring) rings;

	struct record_queue *queue;
	struct chain_cache *chains;
	struct unwinder *unwinder;

	ARRAY(struct recorded_thread) threads;
	struct map thread_numbers, process_numbers;
	ARRAY(struct address_space *) spaces;
	struct address_space kernel;
	uint64_t last_version;

	uint64_t record_counts[RECORD_TYPES];
	uint64_t first_id; /* The kernel never reuses an id, so it tells one run from another. */
	uint64_t lost_records, lost_samples, unmapped_samples;
};

/* data_events.c: what was counted, and how its records are laid out. */

/* Adds an event from its attr, and the ids that its records bear. */
void add_recorded_event(struct recording *recording, struct unpacker attr, struct unpacker ids);

/* The event with that id, or NULL. */
struct recorded_event *event_with_id(const struct recording *recording, uint64_t id);

uint32_t event_metric(struct recording *recording, struct recorded_event *event);

/* Finds the event, time and task of a whole record. Returns NULL, or what is wrong with it. */
const char *decode_record(const struct recording *recording, const uint8_t *bytes,
			  struct record *record);

/* Returns false if they do not fit in the record. */
bool decode_sample_parts(const struct record *record, struct sample_parts *parts);

/* data_features.c: what the recorder says of the recording. */

void read_feature(struct recording *recording, uint64_t number, struct unpacker bytes);
void read_build_ids(struct recording *recording, struct unpacker entries);
void add_build_id(struct recording *recording, string_id path, const uint8_t *id, size_t size);

/* data_records.c */

/* Reads records until the offset `end`, or the end of the input if that is UINT64_MAX. */
bool read_records(struct recording *recording, struct input *input, uint64_t end,
		  struct error *error);

/* Moves forward to an offset. Returns false if the input ends before it. */
bool skip_to_offset(struct input *input, uint64_t offset);

/* data_order.c */

struct record_queue *record_queue_new(void);
void record_queue_free(struct record_queue *queue);

/* Copies a record that decode_record() has accepted. */
void queue_record(struct recording *recording, const uint8_t *bytes, size_t size,
		  const struct record *record);

/* These replay the records that no later round can precede, and all of them. */
void end_round(struct recording *recording);
void drain_queue(struct recording *recording);

/* data_replay.c */

/* Called in order of time. */
void replay_record(struct recording *recording, const struct record *record);

/* Called after the last record. */
void end_replay(struct recording *recording);

/* data_processes.c: threads, and what they have mapped. */

/* Finds or adds a thread, which lasts until the next call. `pid` is -1 if unknown. */
struct recorded_thread *find_thread(struct recording *recording, int32_t pid, int32_t tid);
uint32_t thread_track(struct recording *recording, struct recorded_thread *thread);

static inline const struct address_space *
thread_space(const struct recording *recording, const struct recorded_thread *thread)
{
	return recording->spaces.items[thread->process];
}

/* The mapping that holds `address`, or NULL. */
const struct mapping *find_mapping(const struct address_space *space, uint64_t address);

void replay_mapping(struct recording *recording, const struct record *record);
void replay_name(struct recording *recording, const struct record *record);
void replay_fork(struct recording *recording, const struct record *record);
void free_processes(struct recording *recording);

/* data_scheduling.c */

/* Ignores all but the sched tracepoints. */
void replay_tracepoint(struct recording *recording, const struct record *record,
		       const struct sample_parts *parts, const struct sample *sample);
void replay_switch(struct recording *recording, const struct record *record); /* Or an exit. */
void replay_loss(struct recording *recording, const struct record *record);

/* Each record of a snapshot is counted, in the file's order, to learn from when on it is whole. */
void count_in_ring(struct recording *recording, const struct record *record, size_t size);
void replay_overwriting(struct recording *recording);

/* data_unwinding.c */

struct unwinder *unwinder_new(struct recording *recording);
void unwinder_free(struct unwinder *unwinder);

/* If the sample has a copy of the stack, points its chain at a complete one, which lasts until the
 * next call. */
void unwind_sample(struct unwinder *unwinder, const struct recorded_thread *thread,
		   const struct record *record, struct sample_parts *parts);

/* data_stacks.c */

struct chain_cache *chain_cache_new(void);
void chain_cache_free(struct chain_cache *cache);

/* A chain is hashed as it is read, so that its place in the cache can be fetched ahead of need. */
struct chain_key hash_chain(const struct sample_parts *parts);
void expect_chain(const struct chain_cache *cache, struct chain_key key);

/* The stack of a sample of `thread`, from `parts->chain`, or from its IP if that is empty. */
stack_id sample_stack(struct recording *recording, const struct recorded_thread *thread,
		      const struct record *record, const struct sample_parts *parts);

#endif
