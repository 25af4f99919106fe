/* What the files of this reader share. Processed and Gecko profiles hold the same tables, one by
 * column and the other by row. column() hides which, so each table is linked by one function,
 * which goes by the columns that exist rather than by the version. */
#ifndef TRAWL_FORMATS_FIREFOX_PROFILE_H
#define TRAWL_FORMATS_FIREFOX_PROFILE_H

#include "formats/firefox/pack.h"
#include "formats/format.h"

/* What row_of() gives for a null, and for a fault. */
#define NO_ROW SIZE_MAX

struct ids {
	uint32_t *items;
	size_t count, capacity;
};

struct category {
	string_id name;
	struct ids subcategories;
	bool is_idle, is_kernel;
};

struct library {
	string_id path;
	double start, end, offset; /* Where it was mapped. Only Gecko profiles say. */
};

struct libraries {
	struct library *items;
	size_t count, capacity;
};

/* How to show one type of marker. */
struct marker_schema {
	string_id label;    /* A template for the name, or 0. */
	struct map formats; /* From a field's key to its format, plus one. */
};

/* Tables point at random into a large stack table, so its rows are fetched this many ahead. */
enum {
	ROWS_AHEAD = 16
};

/* A row of a stack table. */
struct linked_stack {
	stack_id stack;
	stack_id running; /* What running_stack() makes of it, or 0 until that is asked. */
	bool is_idle;
};

/* The tables of one thread, or those that all share, as ids of the part. */
struct tables {
	const struct ids *strings, *sources;
	const struct libraries *libraries;
	ARRAY(struct linked_stack) stacks;
};

enum profile_metric {
	SAMPLED,
	TRACED,
	SIZED,
	CPU_USED,
	SCRIPT_ALLOCATED,
	ALLOCATED,
	RETAINED,
	FREED_AT_SITE,
	FREED_MEMORY,
	PROFILE_METRICS,
};

struct profile {
	struct reading *reading;
	struct part *part;
	bool is_gecko;
	bool has_return_addresses; /* A caller's address is that of the instruction after the call.
				    */
	bool is_timeless;
	double cpu_scale; /* From threadCPUDelta to its metric's unit. */

	ARRAY(struct category) categories;
	ARRAY(struct marker_schema) schemas;
	struct map schema_numbers; /* By the type of marker, plus one. */
	struct map library_paths;  /* By debug id. */
	struct map process_numbers;
	uint32_t metrics[PROFILE_METRICS];
	int64_t thread_count, allocation_count;
	struct map crowded_types; /* Of markers that lost fields. */

	struct buffer text; /* Scratch. */
	bool is_faulty;
	struct error fault; /* The first. */
};

struct allocation {
	int64_t key;
	stack_id stack;
};

struct thread {
	struct profile *profile;
	struct value object;
	const struct tables *tables;
	uint32_t track;
	double shift;       /* Milliseconds from the profile's clock to its process's. */
	int64_t start, end; /* The times seen. */
	ARRAY(struct allocation) allocations;
	struct map live; /* From an address to its latest allocation, plus one. */
};

/* tables.c */

static inline const char *
text_of(const struct profile *profile, string_id id)
{
	return strings_text(&profile->part->strings, id);
}

static inline string_id
intern(struct profile *profile, const char *text)
{
	return strings_add(&profile->part->strings, text);
}

/* Interns the scratch text, and empties it. */
string_id intern_scratch(struct profile *profile);

struct value member(const struct profile *profile, struct value object, const char *key);
bool member_is(const struct profile *profile, struct value object, const char *key,
	       const char *text);

/* A column of a table of either layout. One that is absent has nothing more from the start. */
struct cursor column(struct profile *profile, struct value table, const char *name);
struct cursor column_or(struct profile *profile, struct value table, const char *name,
			const char *other_name);

/* Records that the object `where` is malformed. Linking goes on without what was wrong. */
void complain(struct profile *profile, struct value where, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* row_of()'s helper. */
size_t no_such_row(struct profile *profile, struct value where, struct value index, size_t count,
		   const char *what);

/* The row that `index`, found in `where`, names among `count`. Null and -1 name none. */
static inline size_t
row_of(struct profile *profile, struct value where, struct value index, size_t count,
       const char *what)
{
	double number = number_or(index, -1);

	if (number >= 0 && number < (double) count)
		return (size_t) number;
	return no_such_row(profile, where, index, count, what);
}

/* The same for a list of ids: the id, or 0. */
uint32_t id_at(struct profile *profile, struct value where, struct value index,
	       const struct ids *ids, const char *what);

void read_strings(struct value array, struct ids *strings);

/* Rounds a quantity to within the limit of times and weights. */
int64_t whole(double number);

/* The trace's time for a thread's milliseconds, which this notes as seen. */
int64_t thread_time(struct thread *thread, double milliseconds);

/* Whether the memory budget allows a table its next row. Looks only now and then. */
bool has_room(struct profile *profile, size_t row);

/* NULL if there is none. */
const struct category *category_at(const struct profile *profile, struct value index);

/* libraries.c */

void read_libraries(struct profile *profile, struct value array, struct libraries *libraries);

/* The flags of every function in a library. */
uint32_t library_flags(const struct profile *profile, string_id library);

/* Names addresses from the file of symbols that samply leaves beside a profile, if it is there. */
void read_sidecar(struct profile *profile);

/* frames.c */

/* Fills `tables->stacks` from the tables in `owner`. */
void link_stacks(struct profile *profile, struct value owner, struct tables *tables);

/* Hands the part the texts in a table of sources, and lists their names. */
void read_sources(struct profile *profile, struct value table, const struct ids *strings,
		  struct ids *names);

/* What `stack` is when its leaf was running rather than calling. */
stack_id running_stack(struct profile *profile, stack_id stack);

/* location.c */

/* Takes apart a Gecko frame's text. Returns true with `address` set if it is one; otherwise
 * with `function` set. `libraries` are sorted by start. */
bool parse_location(struct profile *profile, string_id location, const struct libraries *libraries,
		    struct function *function, struct address *address);

/* samples.c */

void declare_metrics(struct profile *profile, struct value meta);
void read_samples(struct thread *thread);
void read_allocations(struct thread *thread);
void read_counters(struct profile *profile, struct value array, double shift, struct value pid);

/* Stack 0 if `index` names none. */
struct linked_stack stack_at(struct thread *thread, struct value where, struct value index);

void add_script_allocation(struct thread *thread, struct sample sample, string_id class);

/* A free has a negative weight. */
void add_native_allocation(struct thread *thread, struct sample sample, struct value address);

/* arguments.c */

struct traced_values {
	struct buffer bytes;
	struct ids classes; /* By shape. */
};

void traced_values_read(struct traced_values *values, const struct thread *thread);
void traced_values_free(struct traced_values *values);

/* The arguments at `offset`, as they would be typed. */
string_id describe_arguments(struct profile *profile, const struct traced_values *values,
			     double offset);

/* markers.c */

void read_markers(struct thread *thread);

/* payload.c */

struct marker {
	string_id name, category;
	int64_t start, end;   /* `end` is NONE for an instant. */
	struct value data[2]; /* The payloads of its start and its end. */
	bool is_incomplete;
};

void read_marker_schemas(struct profile *profile, struct value array);

/* The stack that a payload holds, or 0. */
stack_id payload_stack(struct thread *thread, struct value data);

/* Adds a value to the scratch text, as JSON down to `depth` containers, but a string bare. */
void append_value(struct profile *profile, struct value value, int depth);

void add_marker(struct thread *thread, const struct marker *marker);

#endif
