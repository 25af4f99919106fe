#include "base/budget.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/units.h"
#include "base/work.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
	HIGH_PERCENT = 55,
	FULL_PERCENT = 70,
	PROMISED_PERCENT = 85, /* High too, with what is owed. */
	LEAST_FOR_WORK = 16 << 20,
	THREADS_ADDRESSES = 48 << 20,
	GUARD_PERIOD = 10 * 1000 * 1000,
	LINE_SIZE = 4096,
};

struct cgroup_version {
	const char *controller; /* As /proc/self/cgroup introduces the path. */
	const char *root, *limit, *usage, *reclaimable;
};

/* Past memory.high the whole group is slowed down, and the service with it. */
static const struct cgroup_version cgroup_versions[] = {
	{ "0::", "/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file " },
	{ "0::", "/sys/fs/cgroup", "memory.high", "memory.current", "inactive_file " },
	{ ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
	  "total_inactive_file " },
};

struct budget_guard {
	uint64_t ceiling;
	void (*exceeded)(void *context);
	void *context;
	pthread_t thread;
	sem_t finished;
	bool is_running, has_tripped;
};

/* Copies what follows `label` on the first line of a file that holds it. */
static bool
read_after(const char *path, const char *label, char text[LINE_SIZE])
{
	FILE *file = fopen(path, "re");
	const char *found = NULL;

	if (!file)
		return false;
	while (!found && fgets(text, LINE_SIZE, file))
		found = strstr(text, label);
	fclose(file);
	if (!found)
		return false;
	found += strlen(label);
	memmove(text, found, strlen(found) + 1);
	text[strcspn(text, "\n")] = '\0';
	return true;
}

static uint64_t
read_number(const char *folder, const char *name, const char *label, uint64_t otherwise)
{
	char *path = format_string("%s/%s", folder, name), text[LINE_SIZE], *end = text;
	uint64_t number = read_after(path, label, text) ? strtoull(text, &end, 10) : 0;

	free(path);
	return end > text ? number : otherwise;
}

static uint64_t
cgroup_room(const char *root, const struct cgroup_version *version)
{
	uint64_t room = UINT64_MAX;
	char *list = format_string("%s/proc/self/cgroup", root), own[LINE_SIZE];
	bool is_member = read_after(list, version->controller, own);

	free(list);
	if (!is_member)
		return room;

	char *folder = format_string("%s%s%s", root, version->root, own);

	for (; strlen(folder) >= strlen(root) + strlen(version->root);
	     *strrchr(folder, '/') = '\0') {
		uint64_t limit = read_number(folder, version->limit, "", UINT64_MAX);
		uint64_t used = read_number(folder, version->usage, "", 0);

		used -= MIN(used, read_number(folder, "memory.stat", version->reclaimable, 0));
		room = MIN(room, limit - MIN(limit, used));
	}
	free(folder);
	return room;
}

/* These limits count addresses, of which threads' stacks and growing arrays take more than they
 * use.
 */
static uint64_t
ulimit_room(const char *root, int resource, const char *label)
{
	struct rlimit limit = { RLIM_INFINITY, RLIM_INFINITY };
	uint64_t used = read_number(root, "proc/self/status", label, 0) * 1024 + THREADS_ADDRESSES;

	getrlimit(resource, &limit);
	return limit.rlim_cur - MIN(limit.rlim_cur, used);
}

uint64_t
budget_under(const char *root)
{
	uint64_t physical = (uint64_t) sysconf(_SC_PHYS_PAGES) * (uint64_t) sysconf(_SC_PAGESIZE);
	uint64_t room = read_number(root, "proc/meminfo", "MemAvailable:", physical / 1024) * 1024;
	uint64_t addresses = ulimit_room(root, RLIMIT_AS, "VmSize:");
	uint64_t data = ulimit_room(root, RLIMIT_DATA, "VmData:");

	room = MIN(room, MIN(addresses, data));
	for (size_t i = 0; i < COUNT_OF(cgroup_versions); i++) {
		uint64_t allowed = cgroup_room(root, &cgroup_versions[i]);

		room = MIN(room, allowed);
	}
	return room / 2;
}

uint64_t
budget_default(void)
{
	uint64_t budget = budget_under("");

	return MAX(budget, LEAST_FOR_WORK);
}

static uint64_t
memory_in_use(void)
{
	char text[LINE_SIZE], *rest = text;

	if (!read_after("/proc/self/statm", " ", text))
		return 0;

	uint64_t resident = strtoull(rest, &rest, 10), shared = strtoull(rest, &rest, 10);

	return (resident - MIN(resident, shared)) * (uint64_t) sysconf(_SC_PAGESIZE);
}

enum pressure
budget_pressure(uint64_t limit, uint64_t owed)
{
	uint64_t used = memory_in_use();
	uint64_t percent = limit / 100, promised = used + owed;

	if (used > percent * FULL_PERCENT || promised > limit)
		return PRESSURE_FULL;
	return used > percent * HIGH_PERCENT || promised > percent * PROMISED_PERCENT
		       ? PRESSURE_HIGH
		       : PRESSURE_NONE;
}

static void *
stand_guard(void *context)
{
	struct budget_guard *guard = context;

	while (memory_in_use() <= guard->ceiling) {
		int64_t next = clock_now() + GUARD_PERIOD;
		struct timespec until = { next / SECOND, next % SECOND };

		if (sem_clockwait(&guard->finished, CLOCK_MONOTONIC, &until) == 0)
			return NULL;
	}
	guard->has_tripped = true;
	guard->exceeded(guard->context);
	return NULL;
}

struct budget_guard *
budget_guard_start(uint64_t limit, void (*exceeded)(void *context), void *context)
{
	struct budget_guard *guard = allocate(1, sizeof(*guard));
	uint64_t least = memory_in_use() + LEAST_FOR_WORK;

	guard->ceiling = MAX(limit, least);
	guard->exceeded = exceeded;
	guard->context = context;
	sem_init(&guard->finished, 0, 0);
	guard->is_running = thread_start(&guard->thread, stand_guard, guard);
	return guard;
}

bool
budget_guard_finish(struct budget_guard *guard)
{
	sem_post(&guard->finished);
	if (guard->is_running)
		pthread_join(guard->thread, NULL);

	bool has_tripped = guard->has_tripped;

	sem_destroy(&guard->finished);
	free(guard);
	return has_tripped;
}

bool
fail_over_budget(struct error *error, uint64_t limit)
{
	return fail(
		error,
		"the answer does not fit in the memory budget of %s; use --range or --max-memory",
		format_bytes((double) limit).text);
}
