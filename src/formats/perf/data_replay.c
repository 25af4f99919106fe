#include "formats/perf/naming.h"
#include "formats/perf/recording.h"

#include <inttypes.h>

enum {
	LOST_BY_FILTER = 1 << 15, /* In a record's misc: dropped on purpose. */
};

/* Those that are worth counting for the user, named as `perf script` names them. */
static const char *const record_names[RECORD_TYPES] = {
	[PERF_RECORD_MMAP] = "PERF_RECORD_MMAP",
	[PERF_RECORD_MMAP2] = "PERF_RECORD_MMAP2",
	[PERF_RECORD_COMM] = "PERF_RECORD_COMM",
	[PERF_RECORD_FORK] = "PERF_RECORD_FORK",
	[PERF_RECORD_EXIT] = "PERF_RECORD_EXIT",
	[PERF_RECORD_LOST] = "PERF_RECORD_LOST",
	[PERF_RECORD_THROTTLE] = "PERF_RECORD_THROTTLE",
	[PERF_RECORD_SWITCH] = "PERF_RECORD_SWITCH",
	[PERF_RECORD_SWITCH_CPU_WIDE] = "PERF_RECORD_SWITCH_CPU_WIDE",
};

static void
add_sample(struct recording *recording, struct recorded_event *event, const struct sample *sample)
{
	part_add_sample(recording->part, event_metric(recording, event), sample);
	event->samples++;
}

/* With `-e '{a,b}:S'`, a sample bears a running count for each event, and weighs its rise. */
static void
add_counted_samples(struct recording *recording, uint64_t format, struct unpacker counts,
		    struct sample sample)
{
	bool is_group = format & PERF_FORMAT_GROUP;
	uint64_t members = is_group ? unpack_u64(&counts) : 1;
	uint64_t times = (uint64_t) __builtin_popcountll(format & COUNT_TIMES);

	unpack(&counts, is_group ? times : 0, sizeof(uint64_t));
	for (; members > 0; members--) {
		uint64_t count = unpack_u64(&counts);

		unpack(&counts, is_group ? 0 : times, sizeof(uint64_t));

		uint64_t id = unpack_u64(&counts), last = map_get(&recording->last_counts, id);
		struct recorded_event *event = event_with_id(recording, id);

		unpack(&counts, format & COUNT_HAS_LOST ? 1 : 0, sizeof(uint64_t));
		if (count == 0)
			continue;
		map_put(&recording->last_counts, id, count);
		sample.weight = (int64_t) (count - last);
		if (event && count > last && count - last < PERIOD_LIMIT)
			add_sample(recording, event, &sample);
	}
}

static void
replay_sample(struct recording *recording, const struct record *record)
{
	const struct perf_event_attr *attr = &record->event->attr;
	struct recorded_thread *thread = find_thread(recording, record->pid, record->tid);
	struct sample_parts parts;

	if (!decode_sample_parts(record, &parts))
		return;
	if (attr->sample_type & PERF_SAMPLE_TIME)
		part_see_time(recording->part, record->time);
	if (recording->reading->extent != READ_EVERYTHING)
		return;
	unwind_sample(recording->unwinder, thread, record, &parts);

	struct sample sample = {
		.time = record->time,
		.track = thread_track(recording, thread),
		.stack = sample_stack(recording, thread, record, &parts),
		.weight = (int64_t) record->period,
		.idle = record->tid == 0,
	};

	if (recording->is_backward &&
	    (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER)
		recording->unmapped_samples +=
			!find_mapping(thread_space(recording, thread), record->ip);
	if (parts.counts.at && attr->read_format & PERF_FORMAT_ID)
		add_counted_samples(recording, attr->read_format, parts.counts, sample);
	else
		add_sample(recording, record->event, &sample);
	if (attr->type == PERF_TYPE_TRACEPOINT)
		replay_tracepoint(recording, record, &parts, &sample);
}

void
replay_record(struct recording *recording, const struct record *record)
{
	recording->record_counts[record->type]++;
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		replay_sample(recording, record);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		replay_mapping(recording, record);
		break;
	case PERF_RECORD_COMM:
		replay_name(recording, record);
		break;
	case PERF_RECORD_FORK:
		replay_fork(recording, record);
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
	case PERF_RECORD_EXIT:
		replay_switch(recording, record);
		break;
	case PERF_RECORD_LOST:
		replay_loss(recording, record);
		recording->lost_records += load_u64(record->body.at + sizeof(uint64_t));
		break;
	case PERF_RECORD_LOST_SAMPLES:
		if (!(record->misc & LOST_BY_FILTER))
			recording->lost_samples += load_u64(record->body.at);
		break;
	default:
		break;
	}
}

/* perf repeats at the end, as lost samples, what the kernel told it of lost records. */
static void
tell_of_losses(struct recording *recording)
{
	double lost = (double) MAX(recording->lost_records, recording->lost_samples);
	double kept = (double) recording->record_counts[PERF_RECORD_SAMPLE];

	recording->part->lost_data |=
		lost > 0 || recording->record_counts[PERF_RECORD_THROTTLE] > 0;
	if (lost > 0)
		part_note(
			recording->part, TRACE_WHOLE,
			"perf lost %s of %s samples (%.1f%%), so gaps may not be real; record with "
			"a larger -m or a lower -F",
			format_count(lost).text, format_count(lost + kept).text,
			100 * lost / (lost + kept));
	if ((double) recording->unmapped_samples > kept / 100)
		part_note(
			recording->part, TRACE_WHOLE,
			"%s samples are [unknown]: their processes ended before the snapshot, which lists only what is still mapped",
			format_count((double) recording->unmapped_samples).text);
	if (recording->record_counts[PERF_RECORD_THROTTLE] > 0)
		part_note(
			recording->part, TRACE_WHOLE,
			"the kernel throttled sampling, so totals are low; record with a lower -F");
}

static void
count_records(struct recording *recording)
{
	struct part *part = recording->part;

	array_each (event, &recording->events)
		if (event->samples > 0)
			part_count_records(part, part->metrics.items[event->metric].metric.name,
					   event->samples);
	for (size_t type = 0; type < RECORD_TYPES; type++)
		if (record_names[type] && recording->record_counts[type] > 0)
			part_count_records(part, strings_add(&part->strings, record_names[type]),
					   recording->record_counts[type]);
}

void
end_replay(struct recording *recording)
{
	struct part *part = recording->part;
	char *run = format_string("%" PRIu64, recording->first_id);

	part->run = strings_add(&part->strings, run);
	free(run);
	part->after_loss = recording->is_backward; /* The ring may have been overwritten. */
	replay_overwriting(recording);
	tell_of_losses(recording);
	count_records(recording);
	perf_order_metrics(part);
	perf_advise_on_scheduling(part);
}
