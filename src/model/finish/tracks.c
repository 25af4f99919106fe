/* The trace's tracks, and which of them a thread's sample belongs to. */
#include "model/finish/steps.h"

static int
compare_sources(const void *left, const void *right)
{
	const struct track_source *a = left, *b = right;
	int order = track_key_compare(a->track->key, b->track->key);

	return order ? order : COMPARE(a->piece, b->piece);
}

static void
add_track(struct finish *finish, struct track_key key)
{
	array_push(&finish->trace->tracks, (struct track){ .key = key });
	array_extend(&finish->tracks, finish->trace->tracks.count);
}

static void
add_source(struct finish *finish, struct track_source source)
{
	struct track *track = array_last(&finish->trace->tracks);
	struct track_work *work = array_last(&finish->tracks);
	const struct part_track *own = source.track;

	if (own->name)
		track->name = source.piece->strings[own->name];
	if (own->group)
		track->group = source.piece->strings[own->group];
	work->needed |= own->pinned || own->key.kind == TRACK_WORKER ||
			own->poll_log.count + own->park_log.count > 0;
	array_push(&work->sources, source);
}

static void
number_tracks(struct finish *finish)
{
	for (size_t number = 0; number < finish->tracks.count; number++)
		array_each (source, &finish->tracks.items[number].sources)
			source->piece->tracks[source->track - source->piece->part->tracks.items] =
				(uint32_t) number;
}

/* A process's name may be known only from its main thread, and only in one part. */
static void
share_process_names(struct trace *trace)
{
	array_each (track, &trace->tracks) {
		struct track_key key = { TRACK_THREAD, track->key.process, track->key.process };
		const struct track *first = key.process ? trace_track(trace, key) : NULL;

		if (first && !track->group && track->key.kind == TRACK_THREAD)
			track->group = first->group;
	}
}

void
finish_tracks(struct finish *finish)
{
	ARRAY(struct track_source) sources = { 0 };

	array_each (piece, &finish->pieces) {
		piece->tracks = allocate(piece->part->tracks.count, sizeof(*piece->tracks));
		array_each (track, &piece->part->tracks)
			array_push(&sources, (struct track_source){ piece, track });
	}
	array_sort(&sources, compare_sources);
	array_each (source, &sources) {
		if (source == sources.items ||
		    track_key_compare(source[-1].track->key, source->track->key) != 0)
			add_track(finish, source->track->key);
		add_source(finish, *source);
	}
	array_free(&sources);
	share_process_names(finish->trace);
	number_tracks(finish);
}

static int
compare_bindings(const void *left, const void *right)
{
	const struct binding *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->worker, b->worker);
}

static void
move_bindings_to_threads(struct finish *finish)
{
	const struct trace *trace = finish->trace;

	for (size_t number = 0; number < trace->tracks.count; number++) {
		struct track_key key = trace->tracks.items[number].key;
		struct track_work *work = &finish->tracks.items[number];

		if (key.kind != TRACK_WORKER) {
			array_sort(&work->bindings, compare_bindings);
			continue;
		}
		array_each (binding, &work->bindings) {
			const struct track *thread =
				trace_track(trace, (struct track_key){ TRACK_THREAD, key.process,
								       binding->thread });

			if (thread)
				array_push(&finish->tracks.items[thread - trace->tracks.items]
						    .bindings,
					   *binding);
		}
		array_free(&work->bindings);
	}
}

/* The worker that a thread was at `time`, or `otherwise`. */
static uint32_t
bound_worker(const struct track_work *thread, int64_t time, uint32_t otherwise)
{
	const struct binding *bindings = thread->bindings.items;
	size_t low = 0, high = thread->bindings.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (bindings[middle].start <= time)
			low = middle + 1;
		else
			high = middle;
	}
	if (low > 0 && time < bindings[low - 1].end)
		return bindings[low - 1].worker;
	return low < thread->bindings.count && bindings[low].is_first ? bindings[low].worker
								      : otherwise;
}

uint32_t
sample_track(const struct finish *finish, const struct piece *piece, const struct table *samples,
	     size_t row)
{
	uint32_t thread = piece->tracks[table_get(samples, SAMPLE_LOG_TRACK, row)];
	const struct track_work *work = &finish->tracks.items[thread];

	if (work->bindings.count > 0)
		return bound_worker(work, table_get(samples, SAMPLE_LOG_TIME, row), thread);

	int64_t guess = table_get(samples, SAMPLE_LOG_WORKER, row);

	return guess == NONE ? thread : piece->tracks[guess];
}

static void
mark_sampled_tracks(struct finish *finish)
{
	size_t unneeded = 0;

	array_each (work, &finish->tracks)
		unneeded += !work->needed;
	array_each (piece, &finish->pieces) {
		array_each (metric, &piece->part->metrics) {
			for (size_t row = 0; unneeded > 0 && row < metric->samples.count; row++) {
				uint32_t number =
					sample_track(finish, piece, &metric->samples, row);

				unneeded -= !finish->tracks.items[number].needed;
				finish->tracks.items[number].needed = true;
			}
		}
	}
}

/* A thread whose samples all go to workers is no track of the trace. Its work stays, behind the
 * others', for its bindings. Workers come first and so keep their numbers. */
static void
drop_unneeded_tracks(struct finish *finish)
{
	struct track_work *before = finish->tracks.items;
	struct track *tracks = finish->trace->tracks.items;
	size_t count = finish->tracks.count, kept = 0, dropped = count;

	finish->tracks.items = allocate(count, sizeof(*before));
	finish->tracks.capacity = count;
	for (size_t number = 0; number < count; number++) {
		if (before[number].needed) {
			finish->tracks.items[kept] = before[number];
			tracks[kept++] = tracks[number];
		} else {
			finish->tracks.items[--dropped] = before[number];
			track_free(&tracks[number], 0);
		}
	}
	finish->trace->tracks.count = kept;
	free(before);
	number_tracks(finish);
}

void
finish_threads(struct finish *finish)
{
	move_bindings_to_threads(finish);
	mark_sampled_tracks(finish);
	drop_unneeded_tracks(finish);
}
