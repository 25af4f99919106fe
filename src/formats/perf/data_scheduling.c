/* Takes context switches and the sched tracepoints apart, for scheduling.c. */
#include "formats/perf/recording.h"

/* These are newer than some kernels' headers, or in none. */
enum {
	SWITCH_IS_PREEMPTION = 1 << 14, /* In a record's misc. */
	FLAGS_IN_INTERRUPT = 0x18,      /* In a tracepoint's common_flags. */
};

/* Within a ring, an interrupt can put records out of order by a little. */
#define RING_DISORDER MILLISECOND

static struct line
after(struct line text, const char *key)
{
	const char *at = line_find(text, key);

	return (struct line){ at ? at + strlen(key) : text.end, text.end };
}

static struct line
before(struct line text, const char *key)
{
	const char *at = line_find(text, key);

	return (struct line){ text.at, at ? at : text.end };
}

/* The description of a tracepoint's fields, which is empty if the file has none. */
static struct line
find_format(const struct buffer *tracing_data, uint64_t id)
{
	const char *bytes = buffer_text(tracing_data);
	char *key = format_string("\nID: %llu\n", (unsigned long long) id);
	struct line format = after((struct line){ bytes, bytes + tracing_data->size }, key);

	free(key);
	return before(format, "\nprint fmt:");
}

/* From a line such as "field:pid_t pid;	offset:24;	size:4;	signed:1;". */
static struct raw_field
find_field(struct line format, const char *key)
{
	struct line text = before(after(format, key), "\n");
	int64_t offset, size;

	if (!line_decimal(before(after(text, "offset:"), ";"), &offset) ||
	    !line_decimal(before(after(text, "size:"), ";"), &size) || offset < 0 ||
	    offset > UINT16_MAX || size < 0 || size > (int64_t) sizeof(uint64_t))
		return (struct raw_field){ 0 };
	return (struct raw_field){ (uint16_t) offset, (uint16_t) size };
}

static struct sched_layout
find_layout(const struct recording *recording, const struct recorded_event *event)
{
	const char *name = strings_text(&recording->part->strings, event->name);
	struct line format = find_format(&recording->tracing_data, event->attr.config);
	enum sched_event kind = sched_event_named((struct line){ name, name + strlen(name) });

	return (struct sched_layout){
		.is_known = true,
		.event = kind,
		.thread = find_field(format, kind == SCHED_EVENT_SWITCH ? " prev_pid;" : " pid;"),
		.next = find_field(format, " next_pid;"),
		.state = find_field(format, " prev_state;"),
		.flags = find_field(format, " common_flags;"),
	};
}

static bool
read_field(const struct sample_parts *parts, struct raw_field field, int64_t *value)
{
	uint8_t bytes[sizeof(uint64_t)] = { 0 };

	if (field.size == 0 || (size_t) field.offset + field.size > parts->raw_size)
		return false;
	memcpy(bytes, parts->raw + field.offset, field.size);
	*value = (int64_t) load_u64(bytes);
	return true;
}

/* Each state has a bit of the low byte. Those above it only qualify a state. */
static char
letter_of_state(int64_t state)
{
	static const char letters[] = "SDTtXZPI";
	unsigned bits = (uint8_t) state;

	return (char) (bits ? letters[__builtin_ctz(bits)] : 'R');
}

static void
see_cpu(struct recording *recording, const struct record *record)
{
	if (record->cpu >= 0)
		map_put(&recording->last_switches, (uint32_t) record->cpu,
			(uint64_t) record->time + 1);
}

void
replay_tracepoint(struct recording *recording, const struct record *record,
		  const struct sample_parts *parts, const struct sample *sample)
{
	struct sched_layout *layout = &record->event->sched;
	int64_t state = 0, flags = 0;

	if (!layout->is_known)
		*layout = find_layout(recording, record->event);

	struct sched_fields fields = { .event = layout->event };

	if (!fields.event || !(record->event->attr.sample_type & PERF_SAMPLE_TIME) ||
	    !read_field(parts, layout->thread, &fields.thread))
		return;
	if (fields.event == SCHED_EVENT_SWITCH && !(read_field(parts, layout->next, &fields.next) &&
						    read_field(parts, layout->state, &state)))
		return;
	read_field(parts, layout->flags, &flags);
	fields.state = letter_of_state(state);
	fields.in_interrupt = flags & FLAGS_IN_INTERRUPT;
	perf_add_tracepoint(recording->part, sample, &fields);
	see_cpu(recording, record);
}

static enum switch_step
step_of_record(const struct record *record)
{
	if (record->type == PERF_RECORD_EXIT)
		return SWITCH_EXIT;
	if (!(record->misc & PERF_RECORD_MISC_SWITCH_OUT))
		return SWITCH_IN;
	return record->misc & SWITCH_IS_PREEMPTION ? SWITCH_PREEMPT : SWITCH_BLOCK;
}

void
replay_switch(struct recording *recording, const struct record *record)
{
	if (record->time == 0 || record->tid <= 0)
		return;
	if (recording->reading->extent == READ_EVERYTHING)
		perf_add_switch(
			recording->part, record->time,
			thread_track(recording, find_thread(recording, record->pid, record->tid)),
			step_of_record(record));
	else if (record->type != PERF_RECORD_EXIT)
		part_see_time(recording->part, record->time);
	see_cpu(recording, record);
}

/* Each CPU has a ring of its own, which was whole up to the last switch that it held. */
void
replay_loss(struct recording *recording, const struct record *record)
{
	uint64_t last = map_get(&recording->last_switches, (uint32_t) record->cpu);

	if (record->time > 0)
		perf_add_loss(recording->part, last ? (int64_t) last - 1 : NONE, record->time);
}

/* The rings follow one another, each newest first. */
void
count_in_ring(struct recording *recording, const struct record *record, size_t size)
{
	size_t count = recording->rings.count;

	if (record->time == 0)
		return;
	if (count == 0 || record->time > recording->rings.items[count - 1].oldest + RING_DISORDER)
		array_push(&recording->rings, (struct ring){ record->time, 0 });

	struct ring *ring = &recording->rings.items[recording->rings.count - 1];

	ring->oldest = MIN(ring->oldest, record->time);
	ring->size += size;
}

/* A quiet CPU's ring reaches further back than a busy one's, and a thread would seem to wait while
 * it ran on the other. Nothing says which rings were overwritten, but those are the fullest. */
void
replay_overwriting(struct recording *recording)
{
	uint64_t fullest = 0;
	int64_t first = INT64_MAX, whole_since = 0;

	array_each (ring, &recording->rings) {
		fullest = MAX(fullest, ring->size);
		first = MIN(first, ring->oldest);
	}
	array_each (ring, &recording->rings)
		if (ring->size >= fullest - fullest / 8)
			whole_since = MAX(whole_since, ring->oldest);
	if (first < whole_since)
		perf_add_loss(recording->part, first, whole_since);
}
