#include "testing.h"

#include "recorder.h"

#include "base/hash.h"

#include <ftw.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>
#include <zlib.h>

static void
record_number(struct buffer *out, char letter, uint64_t number)
{
	uint8_t bytes[10];
	size_t size = 0;

	if (letter == 'v') {
		for (; number >= 0x80; number >>= 7)
			bytes[size++] = (uint8_t) (number | 0x80);
		bytes[size++] = (uint8_t) number;
	} else {
		store_u64(bytes, number);
		size = letter == 'b' ? 1 : letter == 'h' ? 2 : letter == 'w' ? 4 : 8;
	}
	buffer_append(out, bytes, size);
}

void
record(struct buffer *out, const char *layout, ...)
{
	va_list values;

	va_start(values, layout);
	for (; *layout; layout++) {
		if (*layout == 's' || *layout == 'S') {
			const char *text = va_arg(values, const char *);

			record_number(out, *layout == 's' ? 'h' : 'w', strlen(text));
			buffer_add(out, text);
		} else {
			record_number(out, *layout, (uint64_t) va_arg(values, int64_t));
		}
	}
	va_end(values);
}

void
record_schema(struct buffer *out, int type, const char *name, const char *fields)
{
	char *list = copy_string(fields), *rest = list;
	int count = 0;

	for (const char *at = fields; *at; at++)
		count += *at == ':';
	record(out, "bhsbh", N(1), N(type), name, N(1), N(count));
	while (count-- > 0) {
		const char *field = strsep(&rest, ":");

		record(out, "sb", field, N(strtol(strsep(&rest, " "), NULL, 0)));
	}
	free(list);
}

void
record_header(struct buffer *out)
{
	buffer_append(out, "TRC\0\1", 5);
	record_schema(out, POLL_START, "PollStartEvent",
		      "worker_id:9 local_queue:11 task_id:9 spawn_loc:4");
	record_schema(out, POLL_END, "PollEndEvent", "worker_id:9");
	record_schema(out, PARK, "WorkerParkEvent",
		      "worker_id:9 local_queue:11 cpu_time_ns:9 tid:13");
	record_schema(out, UNPARK, "WorkerUnparkEvent",
		      "worker_id:9 local_queue:11 cpu_time_ns:9 sched_wait_ns:0x89 tid:13");
	record_schema(out, WAKE, "WakeEventEvent",
		      "waker_task_id:9 woken_task_id:9 target_worker:11");
	record_schema(out, SPAWN, "TaskSpawnEvent", "task_id:9 spawn_loc:4 instrumented:3");
	record_schema(out, TERMINATE, "TaskTerminateEvent", "task_id:9");
	record_schema(out, CPU_SAMPLE, "CpuSampleEvent",
		      "worker_id:9 tid:13 source:11 callchain:8");
	record_schema(out, SYMBOL, "SymbolTableEntry", "addr:9 symbol_name:4 inline_depth:9");
	record_schema(out, METADATA, "SegmentMetadataEvent", "entries:10");
	record_schema(out, CLOCK, "ClockSyncEvent", "realtime_ns:9");
}

void
record_annotation(struct buffer *out, int type, int field, const char *key, const char *value)
{
	record(out, "bvhhsS", N(6), N(type), N(1), N(field), key, value);
}

void
record_event(struct buffer *out, int type, int64_t time)
{
	int64_t delta = MIN(time, 7);

	record(out, "bqbhhb", N(5), time - delta, N(2), N(type), delta, N(0));
}

void
record_poll_start(struct buffer *out, int64_t time, int worker, int64_t task)
{
	record_event(out, POLL_START, time);
	record(out, "vbvS", N(worker), N(0), task, "src/main.rs:1:1");
}

void
record_poll_end(struct buffer *out, int64_t time, int worker)
{
	record_event(out, POLL_END, time);
	record(out, "v", N(worker));
}

void
record_poll(struct buffer *out, int64_t start, int64_t end, int worker, int64_t task)
{
	record_poll_start(out, start, worker, task);
	record_poll_end(out, end, worker);
}

void
record_park(struct buffer *out, int64_t time, int worker, int64_t cpu_time, int thread)
{
	record_event(out, PARK, time);
	record(out, "vbvw", N(worker), N(0), cpu_time, N(thread));
}

void
record_unpark(struct buffer *out, int64_t time, int worker, int64_t cpu_time, int thread,
	      int64_t wait)
{
	record_event(out, UNPARK, time);
	record(out, "vbv", N(worker), N(0), cpu_time);
	record(out, wait == NONE ? "b" : "bv", N(wait != NONE), wait);
	record(out, "w", N(thread));
}

void
record_wake(struct buffer *out, int64_t time, int64_t task)
{
	record_event(out, WAKE, time);
	record(out, "vvb", N(0), task, N(255));
}

void
record_sample(struct buffer *out, int64_t time, int thread, int source, uint64_t leaf,
	      uint64_t root)
{
	record_event(out, CPU_SAMPLE, time);
	record(out, "vwbwqq", N(255), N(thread), N(source), N(2), N(leaf), N(root));
}

void
record_symbol(struct buffer *out, uint64_t address, int depth, const char *name)
{
	record_event(out, SYMBOL, 0);
	record(out, "vSv", N(address), name, N(depth));
}

void
record_metadata(struct buffer *out, int64_t time, const char *key, const char *value)
{
	record_event(out, METADATA, time);
	record(out, "wSS", N(1), key, value);
}

void
record_clock(struct buffer *out, int64_t time, int64_t wall_time)
{
	record_event(out, CLOCK, time);
	record(out, "v", wall_time);
}

static void
write_recording(const struct buffer *out, const char *path, bool gzip)
{
	gzFile file = gzopen(path, gzip ? "ab1" : "wbT");

	assert_non_null(file);
	assert_int_equal(gzfwrite(buffer_text(out), 1, out->size, file), out->size);
	assert_int_equal(gzclose(file), Z_OK);
}

void
save_recording(struct buffer *out, const char *path, bool gzip)
{
	const char *seeds = getenv("TRAWL_SEEDS"); /* See tests/fuzz/seeds.sh. */

	write_recording(out, path, gzip);
	if (seeds) {
		char *copy = format_string("%s/%" PRIx64, seeds,
					   hash_bytes(buffer_text(out), out->size));

		write_recording(out, copy, false);
		free(copy);
	}
	buffer_free(out);
}

struct trace *
load_recording(struct buffer *out)
{
	const char *path = "synthetic";
	struct error error;

	save_recording(out, path, false);

	struct trace *trace =
		load_trace(&(struct load_request){ .paths = &path, .path_count = 1 }, NULL, &error);

	if (!trace)
		fail_msg("%s", error.message);
	return trace;
}

int
enter_scratch(void **state)
{
	const char *parent = getenv("TMPDIR");
	char *path = format_string("%s/trawl-test-XXXXXX", parent ? parent : "/tmp");

	*state = path;
	return !mkdtemp(path) || chdir(path);
}

static int
remove_entry(const char *path, UNUSED const struct stat *status, UNUSED int kind,
	     UNUSED struct FTW *place)
{
	return remove(path);
}

int
leave_scratch(void **state)
{
	int failed = chdir("/") || nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);

	free(*state);
	return failed;
}
