/* Writes a synthetic dial9 trace of any size, with the schemas and layout of dial9 0.5.
 *
 *	make_dial9 FILE EVENTS [NAME=NUMBER]...
 *
 *	workers=4	worker threads
 *	tasks=256	requests in progress at a time
 *	polls=N		polls of each task, in place of 2 to 10
 *	rate=99		samples in a second of processor time
 *	depth=N		frames added to each stack of a request, by recursion
 *	functions=N	further functions, each in turn the leaf of a request's stack
 *	files=N		FILE is a new folder of that many segments
 *
 *	One task polled ten million times	90000000 workers=1 tasks=1 polls=100000000
 *	A million tasks				10000000 tasks=2000000
 *	512 workers				10000000 workers=512 tasks=4096
 *	Stacks 10,000 deep			1000000 depth=10000
 *	A million functions			3000000 rate=100000 functions=1000000
 *	A thousand small files			10000000 files=1000
 *	Ten million samples			20500000 rate=210000, or make_firefox
 *
 * It simulates a service in which each request is a task, polled a few times within a span that
 * has an id of its own. The same arguments always give the same bytes. What was planted is printed
 * as JSON, for a reader's totals to be checked against. */
#include "dial9_wire.h"
#include "shape.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdbool.h>
#include <sys/stat.h>

enum {
	BATCH_BYTES = 1023 * 1024,
	SITES = 12,
	RUNTIME_DEPTH = 40, /* The addresses that every stack begins with. */
	HANDLER_DEPTH = 80, /* The most that follow them. */
	CALLEES = 60,       /* The different addresses at each of those depths. */
	ADDRESSES = RUNTIME_DEPTH + HANDLER_DEPTH * CALLEES,
	FIRST_TID = 4100,
	NO_WORKER = 255,
};

#define FIRST_ADDRESS UINT64_C(0x55d0c0de0000)
#define START_TIME (86400 * SECOND)
#define START_UNIX (1767225600 * SECOND)

enum event {
	POLL_START,
	POLL_END,
	PARK,
	UNPARK,
	SPAWN,
	TERMINATE,
	WAKE,
	SPAN_ENTER,
	SPAN_EXIT,
	SPAN_CLOSE,
	SAMPLE,
	METRICS,
	CLOCK,
	METADATA,
	SYMBOL,
};

/* clang-format off */
#define SCHEMA(id, name, ...) [id] = { id, name, { __VA_ARGS__ } }
#define VARINT(name) { name, WIRE_VARINT }
#define MAYBE(name, type) { name, (type) | WIRE_OPTIONAL }
#define WORKER_STATE VARINT("worker_id"), { "local_queue", WIRE_U8 }
#define SPAN_IDS MAYBE("dial9.tokio.task_id", WIRE_VARINT), VARINT("span_id")
#define SPAN_TEXTS { "span_name", WIRE_STRING }, MAYBE("request_id", WIRE_STRING)

static const struct wire_schema schemas[] = {
	SCHEMA(POLL_START, "PollStartEvent", WORKER_STATE, VARINT("task_id"),
	       { "spawn_loc", WIRE_STRING }),
	SCHEMA(POLL_END, "PollEndEvent", VARINT("worker_id")),
	SCHEMA(PARK, "WorkerParkEvent", WORKER_STATE, VARINT("cpu_time_ns"), { "tid", WIRE_U32 }),
	SCHEMA(UNPARK, "WorkerUnparkEvent", WORKER_STATE, VARINT("cpu_time_ns"),
	       MAYBE("sched_wait_ns", WIRE_VARINT), { "tid", WIRE_U32 }),
	SCHEMA(SPAWN, "TaskSpawnEvent", VARINT("task_id"), { "spawn_loc", WIRE_STRING },
	       { "instrumented", WIRE_BOOL }, MAYBE("worker_id", WIRE_VARINT)),
	SCHEMA(TERMINATE, "TaskTerminateEvent", VARINT("task_id")),
	SCHEMA(WAKE, "WakeEventEvent", VARINT("waker_task_id"), VARINT("woken_task_id"),
	       { "target_worker", WIRE_U8 }),
	SCHEMA(SPAN_ENTER, "SpanEnter:synthetic::request:src/main.rs:51", SPAN_IDS,
	       MAYBE("parent_span_id", WIRE_VARINT), SPAN_TEXTS),
	SCHEMA(SPAN_EXIT, "SpanExit:synthetic::request:src/main.rs:51", SPAN_IDS, SPAN_TEXTS),
	SCHEMA(SPAN_CLOSE, "SpanCloseEvent", VARINT("span_id")),
	SCHEMA(SAMPLE, "CpuSampleEvent", VARINT("worker_id"), { "tid", WIRE_U32 },
	       { "source", WIRE_U8 }, MAYBE("thread_name", WIRE_STRING),
	       { "callchain", WIRE_STACK }, MAYBE("cpu", WIRE_VARINT)),
	SCHEMA(METRICS, "RuntimeMetricsEvent", { "runtime_name", WIRE_STRING },
	       { "global_queue_depth", WIRE_U32 }, { "alive_tasks", WIRE_U32 }),
	SCHEMA(CLOCK, "ClockSyncEvent", VARINT("realtime_ns")),
	SCHEMA(METADATA, "SegmentMetadataEvent", { "entries", WIRE_STRING_MAP }),
	SCHEMA(SYMBOL, "SymbolTableEntry", VARINT("addr"), VARINT("size"),
	       { "symbol_name", WIRE_STRING }, VARINT("inline_depth"),
	       { "source_file", WIRE_STRING }, VARINT("source_line")),
};
/* clang-format on */

struct worker {
	struct batch batch;
	uint64_t id, now, cpu_time, next_sample;
};

struct request {
	uint64_t task; /* 0 if the slot is vacant. */
	uint64_t span, idle_since, polls_left;
	bool queued;
	char id[40], site[40];
};

struct shape {
	uint64_t workers, tasks, polls, rate, depth, functions, files;
};

struct service {
	struct shape shape;
	FILE *stream;
	uint64_t seed;
	struct worker *workers;
	struct request *requests, **queue;
	size_t queue_start, queue_end;
	struct batch sampler; /* The recorder's own thread. */
	uint64_t *chain, leaves;
	bool *sampled; /* By the number of an address: whether this segment needs its symbol. */
	uint64_t next_metrics, next_flush, last_task, alive;
	uint64_t events, polls, poll_time, samples[2];
};

#define EMIT(service, batch, event, time, ...) \
	((service)->events++,                  \
	 batch_event(batch, &schemas[event], time, (const uint64_t[]){ __VA_ARGS__ }))

static uint64_t
below(struct service *service, uint64_t bound)
{
	return hash_mix(0, service->seed++) % bound;
}

/* Mostly near `least`, with a tail in which each doubling is a quarter as likely. */
static uint64_t
long_tailed(struct service *service, uint64_t least)
{
	for (int i = 0; i < 14 && below(service, 4) == 0; i++)
		least *= 2;
	return least + below(service, least);
}

static uint64_t
address(uint64_t number)
{
	return FIRST_ADDRESS + number * 48;
}

static void
add_frame(struct service *service, uint64_t **leaf, uint64_t number)
{
	*--*leaf = address(number);
	service->sampled[number] = true;
}

static size_t
most_frames(const struct shape *shape)
{
	return RUNTIME_DEPTH + HANDLER_DEPTH + shape->depth + 1;
}

/* Adds callees before `leaf`. Stacks share long prefixes and seldom branch, like real ones. */
static void
add_handler(struct service *service, uint64_t **leaf, const struct request *request)
{
	uint64_t depth = 20 + below(service, HANDLER_DEPTH - 19), path = request->task % SITES;

	for (uint64_t i = 0; i < depth + service->shape.depth; i++) {
		if (i < depth)
			path = hash_mix(path, below(service, 60) == 0);
		add_frame(service, leaf,
			  RUNTIME_DEPTH + i % HANDLER_DEPTH * CALLEES + path % CALLEES);
	}
	if (service->shape.functions)
		add_frame(service, leaf, ADDRESSES + service->leaves++ % service->shape.functions);
}

/* With no request, the worker is idle. */
static void
take_sample(struct service *service, const struct worker *worker, const struct request *request,
	    bool off_cpu, uint64_t time)
{
	uint64_t *end = service->chain + most_frames(&service->shape), *leaf = end;
	struct batch *batch = &service->sampler;

	for (uint64_t number = 0; number < RUNTIME_DEPTH; number++)
		add_frame(service, &leaf, number);
	if (request)
		add_handler(service, &leaf, request);

	uint64_t name = off_cpu ? ABSENT : batch_string(batch, "tokio-rt-worker");
	uint64_t stack = batch_stack(batch, leaf, (size_t) (end - leaf));

	EMIT(service, batch, SAMPLE, time, NO_WORKER, FIRST_TID + worker->id, off_cpu, name, stack,
	     worker->id);
	service->samples[off_cpu]++;
}

static void
spawn(struct service *service, struct worker *worker, struct request *request)
{
	uint64_t task = ++service->last_task, bits = hash_mix(1, task);

	*request = (struct request){
		.task = task,
		.span = (task % 8192) << 40 | task,
		.polls_left = service->shape.polls ? service->shape.polls : 2 + below(service, 9),
	};
	snprintf(request->id, sizeof(request->id), "req-%016" PRIx64 "%08" PRIx64, bits, task);
	snprintf(request->site, sizeof(request->site), "src/routes.rs:%d:9",
		 20 + (int) (task % SITES) * 15);
	EMIT(service, &worker->batch, SPAWN, worker->now, task,
	     batch_string(&worker->batch, request->site), true, worker->id);
	service->alive++;
}

/* Makes a request ready, unless the one drawn is already queued or running. */
static void
drive(struct service *service, struct worker *worker)
{
	struct request *request = &service->requests[below(service, service->shape.tasks)];

	if (request->queued || request->idle_since >= worker->now)
		return;
	if (request->task)
		EMIT(service, &worker->batch, WAKE, worker->now, worker->id + 1, request->task,
		     MIN(worker->id, NO_WORKER));
	else
		spawn(service, worker, request);
	request->queued = true;
	service->queue[service->queue_end++ % service->shape.tasks] = request;
}

static void
park(struct service *service, struct worker *worker)
{
	uint64_t tid = FIRST_TID + worker->id, wait = long_tailed(service, 2 * MICROSECOND);

	EMIT(service, &worker->batch, PARK, worker->now, worker->id, 0, worker->cpu_time, tid);
	if (below(service, 4) == 0)
		take_sample(service, worker, NULL, true, worker->now + 900);
	worker->now += wait + long_tailed(service, 100 * MICROSECOND);
	EMIT(service, &worker->batch, UNPARK, worker->now, worker->id, 0, worker->cpu_time,
	     below(service, 10) == 0 ? wait : ABSENT, tid);
}

/* Lets the time of one poll pass. Half of the long ones are blocked rather than computing. */
static void
work(struct service *service, struct worker *worker, const struct request *request)
{
	uint64_t length = long_tailed(service, 12 * MICROSECOND);

	if (length > MILLISECOND && below(service, 2) == 0) {
		take_sample(service, worker, request, true, worker->now + 5 * MICROSECOND);
	} else {
		for (; worker->next_sample < worker->cpu_time + length;
		     worker->next_sample += SECOND / service->shape.rate)
			take_sample(service, worker, request, false,
				    worker->now + worker->next_sample - worker->cpu_time);
		worker->cpu_time += length;
	}
	worker->now += length;
}

static void
poll_request(struct service *service, struct worker *worker, struct request *request)
{
	struct batch *batch = &worker->batch;
	uint64_t start = worker->now += 300 + below(service, 700);
	uint64_t name = batch_string(batch, "request"), id = batch_string(batch, request->id);

	EMIT(service, batch, POLL_START, start, worker->id,
	     service->queue_end - service->queue_start, request->task,
	     batch_string(batch, request->site));
	worker->now += 200 + below(service, 400);
	EMIT(service, batch, SPAN_ENTER, worker->now, request->task, request->span, ABSENT, name,
	     id);
	work(service, worker, request);
	EMIT(service, batch, SPAN_EXIT, worker->now, request->task, request->span, name, id);
	if (--request->polls_left == 0)
		EMIT(service, batch, SPAN_CLOSE, worker->now += 100, request->span);
	EMIT(service, batch, POLL_END, worker->now += 200 + below(service, 400), worker->id);
	service->polls++;
	service->poll_time += worker->now - start;
	if (request->polls_left == 0) {
		EMIT(service, batch, TERMINATE, worker->now += 100, request->task);
		request->task = 0;
		service->alive--;
	}
	request->queued = false;
	request->idle_since = worker->now;
}

static void
run_sampler(struct service *service, uint64_t now)
{
	for (; service->next_metrics <= now; service->next_metrics += 10 * MILLISECOND)
		EMIT(service, &service->sampler, METRICS, service->next_metrics,
		     batch_string(&service->sampler, ""), service->queue_end - service->queue_start,
		     service->alive);
	if (now >= service->next_flush) {
		batch_flush(&service->sampler, service->stream);
		service->next_flush = now + SECOND;
	}
}

/* Moves on the worker that is furthest behind, so that causes come before their effects. */
static void
step(struct service *service)
{
	struct worker *worker = service->workers;

	for (size_t i = 1; i < service->shape.workers; i++)
		if (service->workers[i].now < worker->now)
			worker = &service->workers[i];
	run_sampler(service, worker->now);
	for (uint64_t ready = below(service, 4) ? below(service, 2) : 2; ready > 0; ready--)
		drive(service, worker);
	if (service->queue_start == service->queue_end || below(service, 32) == 0)
		park(service, worker);
	else
		poll_request(service, worker,
			     service->queue[service->queue_start++ % service->shape.tasks]);
	if (worker->batch.bytes.size >= BATCH_BYTES)
		batch_flush(&worker->batch, service->stream);
}

static void
write_symbol(struct service *service, uint64_t number, uint64_t depth)
{
	static const char *const crates[] = { "tokio", "hyper", "tower", "serde_json",
					      "synthetic" };
	const char *crate = crates[number < RUNTIME_DEPTH ? 0 : (number / CALLEES / 3) % 5];
	char *name = format_string("<%s::module_%d::Stage%d<F, S> as core::future::future::Future>"
				   "::poll_step_%d::{{closure}}",
				   crate, (int) number % 97, (int) number, (int) depth);
	char *file = crate == crates[4]
			     ? format_string("/srv/synthetic/src/module_%d.rs", (int) number % 97)
			     : format_string("/cargo/registry/src/index/%s-1.0.0/src/module_%d.rs",
					     crate, (int) number % 97);
	uint64_t name_id = batch_string(&service->sampler, name);

	EMIT(service, &service->sampler, SYMBOL, 0, address(number), 0, name_id, depth,
	     batch_string(&service->sampler, file), 10 + number % 400);
	free(name);
	free(file);
}

/* Two addresses in five have inlined frames, but none of the further functions. */
static void
write_symbols(struct service *service)
{
	for (uint64_t number = 0; number < ADDRESSES + service->shape.functions; number++) {
		if (!service->sampled[number])
			continue;
		service->sampled[number] = false;
		write_symbol(service, number, 0);
		for (uint64_t depth = 1; number < ADDRESSES && depth + 2 <= number % 5; depth++)
			write_symbol(service, number, depth);
	}
}

/* Runs the service until it has had `events` in all. */
static bool
write_segment(struct service *service, const char *path, uint64_t events)
{
	char rate[24];
	const char *const metadata[] = {
		"service", "synthetic", "cpu.profile.frequency_hz", rate, NULL,
	};
	uint64_t now = service->next_metrics;

	if (!(service->stream = fopen(path, "wb")))
		return false;
	if (now > START_TIME)
		now -= 10 * MILLISECOND;
	snprintf(rate, sizeof(rate), "%" PRIu64, service->shape.rate);
	EMIT(service, &service->sampler, METADATA, now, (uintptr_t) metadata);
	EMIT(service, &service->sampler, CLOCK, now, START_UNIX + now - START_TIME);
	while (service->events < events)
		step(service);
	for (size_t i = 0; i < service->shape.workers; i++)
		batch_flush(&service->workers[i].batch, service->stream);
	write_symbols(service);
	batch_flush(&service->sampler, service->stream);
	return !ferror(service->stream) && fclose(service->stream) == 0;
}

static bool
write_folder(struct service *service, const char *folder, uint64_t events)
{
	uint64_t files = service->shape.files;
	bool written = mkdir(folder, 0777) == 0;

	for (uint64_t i = 0; written && i < files; i++) {
		char *path = format_string("%s/trace.%" PRIu64 ".bin", folder, i);

		written = write_segment(service, path, events * (i + 1) / files);
		free(path);
	}
	return written;
}

static bool
write_trace(struct service *service, const char *path, uint64_t events)
{
	const struct shape *shape = &service->shape;

	service->workers = allocate(shape->workers, sizeof(*service->workers));
	service->requests = allocate(shape->tasks, sizeof(*service->requests));
	service->queue = allocate(shape->tasks, sizeof(struct request *));
	service->chain = allocate(most_frames(shape), sizeof(*service->chain));
	service->sampled = allocate(ADDRESSES + shape->functions, sizeof(*service->sampled));
	for (size_t i = 0; i < shape->workers; i++) {
		/* The ids 254 and 255 are not workers'. */
		service->workers[i].id = i < NO_WORKER - 1 ? i : i + 2;
		service->workers[i].now = START_TIME + i + 1;
	}
	service->last_task = shape->workers + 2;

	bool written = (shape->files ? write_folder : write_segment)(service, path, events);

	free(service->workers);
	free(service->requests);
	free(service->queue);
	free(service->chain);
	free(service->sampled);
	return written;
}

int
main(int argc, char **argv)
{
	struct service service = {
		.shape = { .workers = 4, .tasks = 256, .rate = 99 },
		.next_metrics = START_TIME,
	};
	struct shape *shape = &service.shape;
	const struct shape_option options[] = {
		{ "workers", &shape->workers }, { "tasks", &shape->tasks },
		{ "polls", &shape->polls },     { "rate", &shape->rate },
		{ "depth", &shape->depth },     { "functions", &shape->functions },
		{ "files", &shape->files },     { NULL, NULL },
	};
	int64_t events;

	if (argc < 3 || !parse_count(argv[2], &events) || !shape_parse(argv + 3, options) ||
	    shape->rate > SECOND) {
		fputs("usage: make_dial9 FILE EVENTS [NAME=NUMBER]...\n", stderr);
		return 2;
	}
	if (!write_trace(&service, argv[1], (uint64_t) events)) {
		perror(argv[1]);
		return 1;
	}
	printf("{\"events\": %" PRIu64 ", \"polls\": %" PRIu64 ", \"poll_ns\": %" PRIu64
	       ", \"cpu\": %" PRIu64 ", \"off-cpu\": %" PRIu64 "}\n",
	       service.events, service.polls, service.poll_time, service.samples[0],
	       service.samples[1]);
	return 0;
}
