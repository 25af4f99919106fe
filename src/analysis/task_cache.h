/* Finding the tasks of polls or wakes in order of time, when few are alive at once. */
#ifndef TRAWL_ANALYSIS_TASK_CACHE_H
#define TRAWL_ANALYSIS_TASK_CACHE_H

#include "model/trace.h"

enum {
	CACHED_TASKS = 4093 /* A prime, since ids may come in strides. */
};

/* A zeroed one is empty. It serves one trace. */
struct task_cache {
	struct cached_task {
		int64_t id;
		const struct task *task;
	} slots[CACHED_TASKS];
	size_t last; /* The place of the task last looked up. */
};

/* As trace_task(). */
static inline const struct task *
cached_task(struct task_cache *cache, const struct trace *trace, int64_t id)
{
	struct cached_task *slot = &cache->slots[(uint32_t) id % CACHED_TASKS];

	if (trace->tasks.count == 0 || (slot->id == id && slot->task))
		return slot->task;

	/* Tasks are mostly in the order of their ids, with none missing. */
	const struct task *tasks = trace->tasks.items;
	uint64_t guess = cache->last + (uint64_t) id - (uint64_t) tasks[cache->last].id;

	slot->id = id;
	slot->task = guess < trace->tasks.count && tasks[guess].id == id ? &tasks[guess]
									 : trace_task(trace, id);
	if (slot->task)
		cache->last = (size_t) (slot->task - tasks);
	return slot->task;
}

#endif
