/* The builder that every reader fills. A part holds one file's records as they came, in any order
 * of time, with ids of its own. finish.h sorts and pairs them, across parts, into a trace, so a
 * reader only translates. Tracks, metrics, counters and event types go by their number in the part.
 */
#ifndef TRAWL_MODEL_PART_H
#define TRAWL_MODEL_PART_H

#include "model/trace.h"

/* Times and durations stay below this, so that adding two cannot overflow. Readers check. */
#define TIME_LIMIT (INT64_C(1) << 62)

/* The raw tables. Only part.c and the finishing steps need these. */
enum {
	POLL_LOG_TIME,
	POLL_LOG_TASK,
	POLL_LOG_SITE,
	POLL_LOG_QUEUE,
	POLL_LOG_COLUMNS
};
enum {
	PARK_LOG_TIME,
	PARK_LOG_WAKING,
	PARK_LOG_QUEUE,
	PARK_LOG_CPU,
	PARK_LOG_WAIT,
	PARK_LOG_THREAD,
	PARK_LOG_AFTER, /* The length of the poll log then, which settles ties between the two. */
	PARK_LOG_COLUMNS,
};
enum {
	TASK_LOG_TIME,
	TASK_LOG_TASK,
	TASK_LOG_SITE,
	TASK_LOG_UNINSTRUMENTED,
	TASK_LOG_COLUMNS
};
enum {
	SAMPLE_LOG_TIME,
	SAMPLE_LOG_TRACK,
	SAMPLE_LOG_WORKER,
	SAMPLE_LOG_STACK,
	SAMPLE_LOG_WEIGHT,
	SAMPLE_LOG_FRACTION,
	SAMPLE_LOG_IDLE,
	SAMPLE_LOG_KEY,
	SAMPLE_LOG_LABELS,
	SAMPLE_LOG_ARGUMENTS,
	SAMPLE_LOG_ENTERED,
	SAMPLE_LOG_STATE,
	SAMPLE_LOG_CODE,
	SAMPLE_LOG_OFFSET,
	SAMPLE_LOG_COLUMNS,
};
enum {
	SWITCH_LOG_TIME,
	SWITCH_LOG_STEP,
	SWITCH_LOG_THREAD,
	SWITCH_LOG_TRACK,
	SWITCH_LOG_STACK,
	SWITCH_LOG_EXACT,
	SWITCH_LOG_COLUMNS
};
enum {
	SWITCHES_EXACT = 1 << 0,
	SWITCHES_PLACED = 1 << 1, /* Some are of the kind that can have a stack. */
	SWITCHES_WOKEN = 1 << 2,
	SWITCHES_ALL = (1 << 3) - 1,
};
enum {
	KEY_LOG_TIME,
	KEY_LOG_KEY,
	KEY_LOG_COLUMNS
};

/* In a part, a span type's row is one step in a span's life. SPAN_NUMBER and SPAN_PARENT hold
 * recorded ids, and SPAN_STATE holds this. */
enum span_step {
	SPAN_ENTER,
	SPAN_EXIT,
	SPAN_VISIT, /* An entry and its exit, with the duration between. */
	SPAN_WHOLE, /* The row has a duration, and needs no id. */
};

struct part_track {
	struct track_key key;
	string_id name, group;
	bool pinned;      /* Keep it even if it ends up with no samples or slices. */
	bool interrupted; /* It went on working after its last event here. */
	/* In a live trace, 0 or the time up to which its events are known to be all here. */
	int64_t drained;
	struct table poll_log, park_log;
};

struct part_metric {
	struct metric metric;
	/* If not 0, a sample was taken every so many units of weight on average, and each is scaled
	 * up by its chance of being taken. */
	int64_t sampled_every;
	bool is_stated; /* The file gave its rates, which then hold for the parts that only assume
			   them. */
	struct table samples;
};

struct address {
	uint64_t value;
	string_id library; /* 0 if the address is the process's own. */
	uint32_t flags;    /* For its function, should it stay unnamed. */
};

struct symbol {
	uint32_t address; /* Its number in `addresses`. */
	uint32_t depth;   /* 0 is the real function; each further one is inlined into the last. */
	frame_id frame;
};

/* What the value of an address in a binary is. */
enum binary_kind {
	BINARY_FILE,   /* An offset in the file, or in "[vdso]". */
	BINARY_LINKED, /* A distance from where the file's first segment was loaded. */
	BINARY_KERNEL, /* The address itself, in "[kernel.kallsyms]" or a module of any name. */
	BINARY_JIT,    /* The address itself. The path is "/tmp/perf-PID.map". */
};

/* Code that a process had mapped. What the recording does not say is 0. */
struct binary {
	string_id path; /* As an address's `library`. Its build id, if known, is in `build_ids`. */
	uint64_t code_end; /* Where a mapping of its code ended, as an offset. */
	enum binary_kind kind;
	int32_t process;       /* One that mapped it, as the recorder numbered it. */
	int32_t inner_process; /* The same in its own namespace; else asked of the live process. */
	uint64_t inode;
	uint64_t kernel_text; /* Where _text was. Only "[kernel.kallsyms]" need say. */
	bool keeps_addresses; /* Those left unnamed stay apart, rather than become one function. */
};

/* Where a symbol was in memory, or a copy of it. Only the distances between them are compared. */
struct landmark {
	string_id symbol;
	uint64_t address;
};

struct part {
	struct strings strings;
	struct stacks stacks;
	ARRAY(struct address) addresses;
	struct index address_index;
	ARRAY(struct symbol) symbols;
	/* A reader that pushes a binary here, once for each mapping, has the loader name the
	 * addresses in it from the file itself, if that is still what was recorded. Whichever
	 * binary defines the landmarks must agree with them. */
	ARRAY(struct binary) binaries;
	ARRAY(struct landmark) landmarks;
	string_id host;  /* The name of the machine that was recorded, if known. */
	int64_t written; /* When the file last changed, in seconds since 1970. Set by the loader. */

	ARRAY(struct part_track) tracks;
	struct index track_index;
	ARRAY(struct part_metric) metrics;
	ARRAY(struct counter) counters;
	ARRAY(struct event_type) event_types;
	struct map metric_numbers, counter_numbers, type_numbers, record_numbers;
	struct table task_log, wakes, awaits, releases, span_closes;
	struct table switch_log;
	unsigned switch_facts;
	const char *scheduling_advice; /* A literal: see the trace's. */

	ARRAY(struct clock_anchor) anchors;
	struct properties properties, sources, categories; /* Of equal keys, the last wins. */
	struct properties build_ids;
	ARRAY(struct record_count) records;
	bool lost_data;   /* As in the trace. A notice says what. */
	bool lacks_names; /* Likewise. */
	ARRAY(char *) notices;
	enum integrity integrity;

	const struct sieve *sieve; /* While it is being read, once it has been sifted; else NULL. */

	int64_t start, end; /* The times seen; start > end while there are none. */
	int64_t duration;   /* See the trace's. */
	int64_t origin;     /* If not 0, what the trace's relative times are to count from. */
	string_id run;      /* What the recorder calls this run of the process, if anything. */
	int32_t process;    /* Its id, if it keeps a file open in a directory called `run` while it
			       lives. */
	bool is_named;      /* Its addresses have been looked up; it only lends its symbols. */
	bool undrained;     /* Some events of this part's time may be in the next. */
	bool after_loss;    /* Data before this part is missing: pair nothing across its start. */
};

struct part *part_new(void);
void part_free(struct part *part);

/* Of a sealed part, for finish_trace() to use up. Nothing may be added to the copy. */
struct part *part_copy(const struct part *part);

/* Call once the reader has finished. */
void part_seal(struct part *part);

/* Widens the part's range. The functions that add records leave this to the reader, since formats
 * differ in which records count. */
static inline void
part_see_time(struct part *part, int64_t time)
{
	part->start = MIN(part->start, time);
	part->end = MAX(part->end, time);
}

/* Tells the user something about this file, and lowers the part's integrity to `integrity`. */
void part_note(struct part *part, enum integrity integrity, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* Takes back all that part_note() has done. */
void part_forget_notices(struct part *part);

void part_count_records(struct part *part, string_id name, uint64_t count);

void part_add_property(struct part *part, string_id key, string_id value);

void part_add_anchor(struct part *part, int64_t time, int64_t wall_time);

/* A frame to be named when loading ends, by the symbols of any part. */
frame_id part_address_frame(struct part *part, struct address address);

/* Says what is at an address, replacing whatever was said of the same depth. */
void part_add_symbol(struct part *part, struct address address, uint32_t depth, struct frame frame);

/* Takes from `from` the symbols of those of a process's own addresses that `part` lacks. `part`
 * must have no addresses but those with symbols. */
void part_borrow_symbols(struct part *part, const struct part *from);

/* These find by key or by name, or add. Metrics keep the order of adding, and those left without
 * samples are dropped. */
uint32_t part_track(struct part *part, struct track_key key);
uint32_t part_metric(struct part *part, struct metric metric);
uint32_t part_counter(struct part *part, string_id name, enum unit unit, enum counter_kind kind);
uint32_t part_event_type(struct part *part, string_id name, bool is_span);

/* The column of a field, which is added if the type lacks it. */
int event_type_field(struct event_type *type, struct field field);

/* Adds an event, or a step of a span, and returns its row, in which the rest is absent. `track`
 * may be NONE. The row lasts until the type next changes. */
int64_t *part_add_event(struct part *part, uint32_t type, int64_t time, int64_t track);

/* Call with the row of a SPAN_EXIT, once filled, which may then be gone. */
void part_exit_span(struct part *part, uint32_t type, const int64_t *row);

/* After this the id may be used for another span. */
void part_close_span(struct part *part, int64_t time, int64_t id);

/* `queue` is the depth of the worker's own queue, or NONE. */
static inline void
part_start_poll(struct part *part, uint32_t track, int64_t time, int64_t task, string_id site,
		int64_t queue)
{
	table_append(&part->tracks.items[track].poll_log, time, task, site, queue);
}

static inline void
part_end_poll(struct part *part, uint32_t track, int64_t time)
{
	table_append(&part->tracks.items[track].poll_log, time, NONE, NONE, NONE);
}

/* A worker parking or waking. What was not recorded is NONE. */
struct parking {
	int64_t time;
	bool waking;
	int64_t queue;
	int64_t cpu_time; /* The thread's own CPU clock. */
	int64_t wait;     /* On waking: how long it was runnable without a CPU. */
	int64_t thread;   /* The id of the thread that is the worker just now. */
};

void part_add_parking(struct part *part, uint32_t track, const struct parking *parking);

void part_spawn_task(struct part *part, int64_t time, int64_t task, string_id site,
		     bool uninstrumented);
void part_end_task(struct part *part, int64_t time, int64_t task);

/* `track` issued the wake, and may be NONE. */
static inline void
part_add_wake(struct part *part, int64_t time, int64_t task, int64_t waker, int64_t track)
{
	table_append(&part->wakes, time, task, waker, track);
}

enum switch_step {
	SWITCH_IN,
	SWITCH_PREEMPT,
	SWITCH_BLOCK,
	SWITCH_BLOCK_HARD, /* No signal can interrupt it. */
	SWITCH_EXIT,
	SWITCH_WAKE,
	SWITCH_SPAWN,
	SWITCH_LOSS_BEGINS, /* Between these two, any thread's steps may be missing. */
	SWITCH_LOSS_ENDS,
};

/* A step in the life of a thread, which is ignored unless the thread has a track. */
struct switching {
	int64_t time;
	enum switch_step step;
	int64_t thread; /* Its id. */
	int64_t track;  /* Whose `stack` it is: the thread's own, or its waker's. May be NONE. */
	stack_id stack;
	/* It is from a source that misses no switch, but has no stacks. Where there are such, the
	 * others only lend them theirs. */
	bool is_exact;
};

void part_add_switch(struct part *part, const struct switching *switching);

void part_add_await(struct part *part, int64_t time, int64_t task, stack_id stack);

/* Levels of one of the standard kinds that share a time are added up, as shares of one total. */
void part_add_level(struct part *part, uint32_t counter, int64_t time, int64_t value);

struct sample {
	int64_t time;
	uint32_t track; /* A thread's sample moves to the worker that the thread was at the time. */
	stack_id stack;
	int64_t weight, fraction;
	bool idle;
	bool has_worker; /* `worker` is the recorder's guess, for threads that no parking names. */
	uint32_t worker;
	int64_t key; /* In a METRIC_LIVE, what part_release() will call it. */
	string_id labels, arguments;
	uint32_t entered;
	uint32_t state;
	uint32_t code; /* A link (vm.h) plus one, or 0. */
	uint32_t offset;
};

void part_add_sample(struct part *part, uint32_t metric, const struct sample *sample);
void part_release(struct part *part, int64_t time, int64_t key);

#endif
