#include "base/budget.h"

#include "base/buffer.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
	HIGH_PERCENT = 55,
	FULL_PERCENT = 70,
	LINE_SIZE = 4096,
};

struct cgroup_version {
	const char *controller; /* As /proc/self/cgroup introduces the path. */
	const char *root, *limit, *usage, *reclaimable;
};

static const struct cgroup_version cgroup_versions[] = {
	{ "0::", "/sys/fs/cgroup", "memory.max", "memory.current", "inactive_file " },
	{ ":memory:", "/sys/fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
	  "total_inactive_file " },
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
cgroup_room(const struct cgroup_version *version)
{
	uint64_t room = UINT64_MAX;
	char own[LINE_SIZE];

	if (!read_after("/proc/self/cgroup", version->controller, own))
		return room;

	char *folder = format_string("%s%s", version->root, own);

	for (; starts_with(folder, version->root); *strrchr(folder, '/') = '\0') {
		uint64_t limit = read_number(folder, version->limit, "", UINT64_MAX);
		uint64_t used = read_number(folder, version->usage, "", 0);

		used -= MIN(used, read_number(folder, "memory.stat", version->reclaimable, 0));
		room = MIN(room, limit - MIN(limit, used));
	}
	free(folder);
	return room;
}

uint64_t
budget_default(void)
{
	uint64_t physical = (uint64_t) sysconf(_SC_PHYS_PAGES) * (uint64_t) sysconf(_SC_PAGESIZE);
	uint64_t room = read_number("/proc", "meminfo", "MemAvailable:", physical / 1024) * 1024;

	for (size_t i = 0; i < COUNT_OF(cgroup_versions); i++) {
		uint64_t allowed = cgroup_room(&cgroup_versions[i]);

		room = MIN(room, allowed);
	}
	return room / 2;
}

enum pressure
budget_pressure(uint64_t limit)
{
	char text[LINE_SIZE], *rest = text;

	if (!read_after("/proc/self/statm", " ", text))
		return PRESSURE_NONE;

	uint64_t resident = strtoull(rest, &rest, 10), shared = strtoull(rest, &rest, 10);
	uint64_t used = (resident - MIN(resident, shared)) * (uint64_t) sysconf(_SC_PAGESIZE);

	if (used > limit / 100 * FULL_PERCENT)
		return PRESSURE_FULL;
	return used > limit / 100 * HIGH_PERCENT ? PRESSURE_HIGH : PRESSURE_NONE;
}
