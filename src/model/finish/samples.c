/* Deals samples out to their tracks, and attaches them to the polls they fell in. */
#include "model/finish/steps.h"

#include <math.h>

enum {
	LOOK_AHEAD = 12,
	SPARE_INTERVALS = 100, /* For the margins that analyses add to a range. */
};

struct sample_source {
	const struct piece *piece;
	uint32_t metric;
};

struct attachment {
	size_t cursor;
	int64_t count; /* Of the samples so far in the first poll not yet in `poll_samples`. */
};

/* The metrics that one thread deals. Those that polls count all go in the first hand. */
struct hand {
	ARRAY(struct sample_source) sources;
	struct merge merge;
	struct attachment *attachments; /* By track. */
};

struct dealer {
	struct finish *finish;
	ARRAY(struct hand) hands;
	ARRAY(int64_t) sampled_every; /* By metric. */
	struct map releases; /* From a key to its time from the start of the trace, plus one. */
	bool has_polls;
};

static bool
polls_count(enum metric_kind kind)
{
	return kind == METRIC_ON_CPU || kind == METRIC_OFF_CPU;
}

static void
gather_releases(struct dealer *dealer)
{
	const struct finish *finish = dealer->finish;

	array_each (piece, &finish->pieces) {
		const struct table *log = &piece->part->releases;

		for (size_t row = 0; row < log->count; row++) {
			int64_t since = table_get(log, KEY_LOG_TIME, row) - finish->trace->start;

			map_put(&dealer->releases, (uint64_t) table_get(log, KEY_LOG_KEY, row),
				(uint64_t) MAX(since, 0) + 1);
		}
	}
}

static void
add_source(struct dealer *dealer, struct sample_source source, struct table *samples)
{
	bool is_counted = dealer->has_polls &&
			  polls_count(dealer->finish->trace->metrics.items[source.metric].kind);
	size_t number = is_counted ? 0 : source.metric + 1;

	array_extend(&dealer->hands, number + 1);
	array_push(&dealer->hands.items[number].sources, source);
	merge_add(&dealer->hands.items[number].merge, samples);
}

/* Lists the metrics in the order in which they were declared, even by parts that lack samples. */
static void
gather_metrics(struct dealer *dealer)
{
	struct trace *trace = dealer->finish->trace;
	struct map sampled = { 0 }, numbers = { 0 };

	array_each (piece, &dealer->finish->pieces)
		array_each (own, &piece->part->metrics)
			/* Where nothing is ever released, what is live is unknown. */
			if (own->samples.count > 0 &&
			    (own->metric.kind != METRIC_LIVE || dealer->releases.count > 0))
				map_put(&sampled, piece->strings[own->metric.name], 1);
	array_each (piece, &dealer->finish->pieces) {
		array_each (own, &piece->part->metrics) {
			struct metric metric = own->metric;

			metric.name = piece->strings[metric.name];
			metric.baseline = piece->strings[metric.baseline];
			if (!map_get(&sampled, metric.name))
				continue;

			size_t number = map_number(&numbers, metric.name);

			if (number == trace->metrics.count || own->is_stated) {
				array_extend(&trace->metrics, number + 1);
				array_extend(&dealer->sampled_every, number + 1);
				trace->metrics.items[number] = metric;
				dealer->sampled_every.items[number] = own->sampled_every;
			}
			add_source(dealer, (struct sample_source){ piece, (uint32_t) number },
				   &own->samples);
		}
	}
	map_free(&sampled);
	map_free(&numbers);
}

/* Writes the sample counts of the polls before `poll`. */
static void
count_up_to(struct table *counts, struct attachment *attachment, size_t poll)
{
	for (; counts->count < poll; attachment->count = 0)
		table_append(counts, attachment->count);
}

static void
attach(const struct finish *finish, struct attachment *attachment, uint32_t number,
       enum metric_kind kind, int64_t *row)
{
	const struct track *track = &finish->trace->tracks.items[number];
	int64_t poll = poll_holding(&track->polls, &attachment->cursor, row[SAMPLE_TIME]);

	if (poll == NONE) {
		/* Between polls, a worker leaves the CPU because it has run out of work. */
		row[SAMPLE_IDLE] |= kind == METRIC_OFF_CPU && track->key.kind == TRACK_WORKER;
		return;
	}
	row[SAMPLE_TASK] = table_get(&track->polls, POLL_TASK, (size_t) poll);
	row[SAMPLE_SITE] = table_get(&track->polls, POLL_SITE, (size_t) poll);
	if (polls_count(kind) &&
	    table_get(&track->polls, SLICE_STATE, (size_t) poll) == SLICE_COMPLETE) {
		count_up_to(&finish->tracks.items[number].poll_samples, attachment, (size_t) poll);
		attachment->count++;
	}
}

static int64_t
release_time(const struct dealer *dealer, const struct merge *merge)
{
	uint64_t since = map_get(&dealer->releases, (uint64_t) merge_get(merge, SAMPLE_LOG_KEY));

	return since ? dealer->finish->trace->start + (int64_t) since - 1 : NONE;
}

/* A small weight is less likely to be sampled, so it stands for more of its like. */
static int64_t
weight_stood_for(int64_t weight, int64_t sampled_every)
{
	if (sampled_every == 0 || weight <= 0)
		return weight;
	return llround((double) weight / -expm1(-(double) weight / (double) sampled_every));
}

/* A row that is soon to come. It is in the same block, since others may have been freed. */
static size_t
row_ahead(const struct merge *merge)
{
	return MIN(MIN(merge->row + LOOK_AHEAD, merge->row | (BLOCK_ROWS - 1)),
		   merge->table->count - 1);
}

static void
deal_sample(const struct dealer *dealer, struct hand *hand)
{
	const struct merge *merge = &hand->merge;
	const struct sample_source *source = &hand->sources.items[merge->source];
	struct trace *trace = dealer->finish->trace;
	enum metric_kind kind = trace->metrics.items[source->metric].kind;
	uint32_t number = sample_track(dealer->finish, source->piece, merge->table, merge->row);
	struct track *track = &trace->tracks.items[number];
	int64_t *row = table_add_row(&track->samples[source->metric]);

	__builtin_prefetch(&source->piece->stacks[table_get(merge->table, SAMPLE_LOG_STACK,
							    row_ahead(merge))]);
	row[SAMPLE_TIME] = merge->key;
	row[SAMPLE_STACK] = source->piece->stacks[merge_get(merge, SAMPLE_LOG_STACK)];
	row[SAMPLE_WEIGHT] = weight_stood_for(merge_get(merge, SAMPLE_LOG_WEIGHT),
					      dealer->sampled_every.items[source->metric]);
	row[SAMPLE_FRACTION] = merge_get(merge, SAMPLE_LOG_FRACTION);
	row[SAMPLE_TASK] = row[SAMPLE_SITE] = 0;
	row[SAMPLE_IDLE] = merge_get(merge, SAMPLE_LOG_IDLE);
	row[SAMPLE_LABELS] = source->piece->strings[merge_get(merge, SAMPLE_LOG_LABELS)];
	row[SAMPLE_ARGUMENTS] = source->piece->strings[merge_get(merge, SAMPLE_LOG_ARGUMENTS)];
	row[SAMPLE_ENTERED] = merge_get(merge, SAMPLE_LOG_ENTERED);
	row[SAMPLE_STATE] = merge_get(merge, SAMPLE_LOG_STATE);
	row[SAMPLE_CODE] = piece_link(source->piece, ROLE_CODE, merge_get(merge, SAMPLE_LOG_CODE));
	row[SAMPLE_OFFSET] = merge_get(merge, SAMPLE_LOG_OFFSET);
	row[SAMPLE_RELEASED] = kind == METRIC_LIVE ? release_time(dealer, merge) : NONE;
	if (track->polls.count + track->parks.count > 0)
		attach(dealer->finish, &hand->attachments[number], number, kind, row);
}

static void
deal_hand(void *context, size_t item)
{
	const struct dealer *dealer = context;
	struct finish *finish = dealer->finish;
	struct hand *hand = &dealer->hands.items[item];
	size_t tracks = finish->trace->tracks.count;

	hand->attachments = allocate(tracks, sizeof(*hand->attachments));
	hand->merge.consume = true;
	while (finish_next(finish, &hand->merge))
		deal_sample(dealer, hand);
	for (size_t number = 0; item == 0 && number < tracks; number++)
		count_up_to(&finish->tracks.items[number].poll_samples, &hand->attachments[number],
			    finish->trace->tracks.items[number].polls.count);
	array_free(&hand->sources);
	free(hand->attachments);
}

/* Analyses multiply an interval by counts of samples. One too long for that cannot be true. */
static void
forget_absurd_interval(struct trace *trace, size_t number)
{
	struct metric *metric = &trace->metrics.items[number];
	int64_t count = SPARE_INTERVALS;

	array_each (track, &trace->tracks)
		count += (int64_t) track->samples[number].count;
	if (metric->interval > TIME_LIMIT / 2 / count)
		metric->interval = 0;
}

void
finish_samples(struct finish *finish)
{
	struct trace *trace = finish->trace;
	struct dealer dealer = { .finish = finish };

	array_each (track, &trace->tracks)
		dealer.has_polls |= track->polls.count > 0;
	array_extend(&dealer.hands, 1);
	gather_releases(&dealer);
	gather_metrics(&dealer);
	for (size_t number = 0; number < trace->tracks.count; number++) {
		struct table *samples = allocate(trace->metrics.count, sizeof(*samples));

		for (size_t metric = 0; metric < trace->metrics.count; metric++)
			table_init(&samples[metric], SAMPLE_COLUMNS);
		trace->tracks.items[number].samples = samples;
		table_init(&finish->tracks.items[number].poll_samples, POLL_COLUMNS - POLL_SAMPLES);
	}
	parallel_for(dealer.hands.count, deal_hand, &dealer);
	for (size_t number = 0; number < trace->tracks.count; number++) {
		for (size_t metric = 0; metric < trace->metrics.count; metric++)
			table_seal(&trace->tracks.items[number].samples[metric]);
		table_seal(&finish->tracks.items[number].poll_samples);
	}
	for (size_t metric = 0; metric < trace->metrics.count; metric++)
		forget_absurd_interval(trace, metric);
	array_free(&dealer.hands);
	array_free(&dealer.sampled_every);
	map_free(&dealer.releases);
}
