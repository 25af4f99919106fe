#include "testing.h"

#include "random_trace.h"

#include "model/finish.h"

enum {
	WORKERS = 3,
	STEPS = 5000,
	TASKS = 400,
	TICK = 50 * MICROSECOND,
};

struct worker {
	uint32_t track;
	int64_t time, cpu_time, thread;
};

static int64_t
below(uint64_t *seed, int64_t bound)
{
	return (int64_t) random_below(seed, (uint64_t) bound);
}

static string_id
site_of(struct part *part, int64_t task)
{
	static const char *const sites[] = { "src/a.rs:1:1", "src/b.rs:2:1", "src/c.rs:3:1" };

	return strings_add(&part->strings, sites[task % 3]);
}

static void
add_park(uint64_t *seed, struct part *part, struct worker *worker)
{
	struct parking parking = { worker->time,     false, below(seed, 9),
				   worker->cpu_time, NONE,  worker->thread };

	part_add_parking(part, worker->track, &parking);
	worker->time += TICK * below(seed, 20);
	worker->thread += below(seed, 30) == 0;
	parking = (struct parking){ worker->time,          true,          0, worker->cpu_time,
				    TICK * below(seed, 8), worker->thread };
	part_add_parking(part, worker->track, &parking);
}

static void
add_poll(uint64_t *seed, struct part *part, struct worker *worker, uint32_t metric)
{
	int64_t task = 1 + below(seed, TASKS), length = TICK * below(seed, below(seed, 8) ? 4 : 60);

	part_add_wake(part, MAX(worker->time - TICK * below(seed, 90), SECOND), task, 0, NONE);
	part_start_poll(part, worker->track, worker->time, task, site_of(part, task),
			below(seed, 9));
	for (int64_t samples = below(seed, 12) - 8; samples > 0; samples--)
		part_add_sample(part, metric,
				&(struct sample){ .time = worker->time + length / 2,
						  .track = worker->track,
						  .weight = 1 });
	worker->time += length;
	worker->cpu_time += below(seed, 2) ? length : length / 10;
	if (below(seed, 50) > 0)
		part_end_poll(part, worker->track, worker->time);
}

struct trace *
random_trace(uint64_t *seed)
{
	struct part *part = part_new();
	uint32_t metric =
		part_metric(part, (struct metric){ .name = strings_add(&part->strings, "cpu"),
						   .unit = UNIT_SAMPLES,
						   .kind = METRIC_ON_CPU,
						   .interval = TICK });
	struct worker workers[WORKERS];

	for (int i = 0; i < WORKERS; i++)
		workers[i] = (struct worker){
			.track = part_track(part, (struct track_key){ TRACK_WORKER, 0, i }),
			.time = SECOND + 10 * TICK,
			.cpu_time = 1,
			.thread = 1000 * (int64_t) (i + 1),
		};
	for (int64_t task = 1; task <= TASKS; task += 2)
		part_spawn_task(part, SECOND, task, site_of(part, task), task % 5 == 0);
	part_see_time(part, SECOND);
	for (int step = 0; step < STEPS; step++) {
		struct worker *worker = &workers[below(seed, WORKERS)];

		if (below(seed, 4) == 0)
			add_park(seed, part, worker);
		else
			add_poll(seed, part, worker, metric);
		worker->time += TICK * below(seed, 2);
		part_see_time(part, worker->time);
	}
	part_seal(part);
	return finish_trace(&part, 1, NULL);
}

struct range
random_range(uint64_t *seed, const struct trace *trace)
{
	int64_t ticks = (trace->end - trace->start) / TICK;
	int64_t start = trace->start + TICK * (below(seed, ticks + 20) - 10);

	return (struct range){ start, start + TICK * below(seed, below(seed, 2) ? 30 : ticks) };
}
