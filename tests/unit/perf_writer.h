/* Writes small synthetic perf.data files. Event N has the id N + 1. */
#ifndef TRAWL_TESTS_PERF_WRITER_H
#define TRAWL_TESTS_PERF_WRITER_H

#include "base/buffer.h"

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

/* A zeroed one has no events or records yet. */
struct perf_writer {
	struct perf_event_attr attrs[4];
	const char *names[4];
	size_t event_count;
	struct buffer records;

	int64_t wall_offset; /* If not 0, the clock feature says this. */
	bool is_directory;
	bool is_backward;
};

enum perf_mode {
	PERF_FILE,
	PERF_PIPE,
	PERF_KILLED,
};

void perf_add_event(struct perf_writer *writer, const char *name, uint64_t software_counter);

/* A record as it is given, with no trailer. */
void perf_write_record(struct perf_writer *writer, uint32_t type, uint16_t misc, const void *body,
		       size_t size);

/* These are by a process's main thread. A chain is of user code, leaf first. */
void perf_write_mapping(struct perf_writer *writer, int64_t time, int32_t pid, uint64_t start,
			uint64_t size, const char *path);
void perf_write_name(struct perf_writer *writer, int64_t time, int32_t pid, const char *name,
		     bool is_exec);
void perf_write_fork(struct perf_writer *writer, int64_t time, int32_t pid, int32_t parent);
void perf_write_lost(struct perf_writer *writer, int64_t time, uint64_t count);
void perf_write_chain(struct perf_writer *writer, size_t event, int64_t time, int32_t pid,
		      uint64_t period, const uint64_t *chain, size_t depth);
void perf_end_round(struct perf_writer *writer);

/* Replaces the records with one zstd stream of them, cut into records of `type`. */
void perf_compress(struct perf_writer *writer, uint32_t type);

/* The whole file, which ends with the records unless the mode is PERF_FILE. Frees the records. */
struct buffer perf_finish(struct perf_writer *writer, enum perf_mode mode);

#endif
