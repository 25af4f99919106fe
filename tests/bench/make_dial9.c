/* Writes a synthetic dial9 trace of any size, with the schemas and layout of dial9 0.5.
 *
 * It simulates a service in which each request is a task, polled a few times within a span that
 * has an id of its own. The same arguments always give the same bytes. What was planted is printed
 * as JSON, for a reader's totals to be checked against. */
#include "dial9_wire.h"

#include "base/units.h"

#include <inttypes.h>
#include <stdbool.h>

enum {
	BATCH_BYTES = 1023 * 1024,
	REQUESTS = 256, /* In progress at any time. */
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
#define SAMPLE_INTERVAL (SECOND / 99)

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

struct service {
	FILE *stream;
	uint64_t seed;
	struct worker *workers;
	size_t worker_count;
	struct request requests[REQUESTS], *queue[REQUESTS];
	size_t queue_start, queue_end;
	struct batch sampler; /* The recorder's own thread. */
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

/* Stacks share long prefixes and seldom branch, like real ones. With no request, it is idle. */
static void
take_sample(struct service *service, const struct worker *worker, const struct request *request,
	    bool off_cpu, uint64_t time)
{
	size_t depth = RUNTIME_DEPTH + (request ? 20 + below(service, HANDLER_DEPTH - 19) : 0);
	uint64_t chain[RUNTIME_DEPTH + HANDLER_DEPTH], path = request ? request->task % SITES : 0;
	struct batch *batch = &service->sampler;

	for (size_t i = 0; i < depth; i++) {
		uint64_t number = i;

		if (i >= RUNTIME_DEPTH) {
			path = hash_mix(path, below(service, 60) == 0);
			number = RUNTIME_DEPTH + (i - RUNTIME_DEPTH) * CALLEES + path % CALLEES;
		}
		chain[depth - 1 - i] = address(number);
	}

	uint64_t name = off_cpu ? ABSENT : batch_string(batch, "tokio-rt-worker");
	uint64_t stack = batch_stack(batch, chain, depth);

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
		.polls_left = 2 + below(service, 9),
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
	struct request *request = &service->requests[below(service, REQUESTS)];

	if (request->queued || request->idle_since >= worker->now)
		return;
	if (request->task)
		EMIT(service, &worker->batch, WAKE, worker->now, worker->id + 1, request->task,
		     MIN(worker->id, NO_WORKER));
	else
		spawn(service, worker, request);
	request->queued = true;
	service->queue[service->queue_end++ % REQUESTS] = request;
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
		     worker->next_sample += SAMPLE_INTERVAL)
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

	for (size_t i = 1; i < service->worker_count; i++)
		if (service->workers[i].now < worker->now)
			worker = &service->workers[i];
	run_sampler(service, worker->now);
	for (uint64_t ready = below(service, 4) ? below(service, 2) : 2; ready > 0; ready--)
		drive(service, worker);
	if (service->queue_start == service->queue_end || below(service, 32) == 0)
		park(service, worker);
	else
		poll_request(service, worker, service->queue[service->queue_start++ % REQUESTS]);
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

static void
write_trace(struct service *service, uint64_t events)
{
	static const char *const metadata[] = {
		"service", "synthetic", "cpu.profile.frequency_hz", "99", NULL,
	};

	EMIT(service, &service->sampler, METADATA, START_TIME, (uintptr_t) metadata);
	EMIT(service, &service->sampler, CLOCK, START_TIME, START_UNIX);
	while (service->events < events)
		step(service);
	for (size_t i = 0; i < service->worker_count; i++)
		batch_flush(&service->workers[i].batch, service->stream);

	/* Two addresses in five have inlined frames. */
	for (uint64_t number = 0; number < ADDRESSES; number++)
		for (uint64_t depth = 0; depth == 0 || depth + 2 <= number % 5; depth++)
			write_symbol(service, number, depth);
	batch_flush(&service->sampler, service->stream);
}

int
main(int argc, char **argv)
{
	struct service service = { .next_metrics = START_TIME };
	int64_t events, workers = 4;

	if (argc < 3 || argc > 4 || !parse_count(argv[2], &events) ||
	    (argc == 4 && !parse_count(argv[3], &workers)) || workers < 1 || workers > 100000) {
		fprintf(stderr, "Usage: %s FILE EVENTS [WORKERS]\n", argv[0]);
		return 2;
	}
	if (!(service.stream = fopen(argv[1], "wb"))) {
		perror(argv[1]);
		return 1;
	}
	service.worker_count = (size_t) workers;
	service.workers = allocate(service.worker_count, sizeof(*service.workers));
	for (size_t i = 0; i < service.worker_count; i++) {
		/* The ids 254 and 255 are not workers'. */
		service.workers[i].id = i < NO_WORKER - 1 ? i : i + 2;
		service.workers[i].now = START_TIME + i + 1;
	}
	service.last_task = service.worker_count + 2;
	write_trace(&service, (uint64_t) events);
	free(service.workers);
	if (ferror(service.stream) || fclose(service.stream) != 0) {
		perror(argv[1]);
		return 1;
	}
	printf("{\"events\": %" PRIu64 ", \"polls\": %" PRIu64 ", \"poll_ns\": %" PRIu64
	       ", \"cpu\": %" PRIu64 ", \"off-cpu\": %" PRIu64 "}\n",
	       service.events, service.polls, service.poll_time, service.samples[0],
	       service.samples[1]);
	return 0;
}
