/* The memory budget, on a mock /proc and /sys. */
#include "testing.h"

#include "base/budget.h"
#include "base/buffer.h"
#include "recorder.h"

#include <semaphore.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define MIB (UINT64_C(1) << 20)

static void
plant(const char *name, const char *text)
{
	char *path = copy_string(name);

	for (char *slash = path; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}

	FILE *file = fopen(path, "w");

	assert_non_null(file);
	fputs(text, file);
	fclose(file);
	free(path);
}

TEST(the_tightest_cgroup_v2_above_the_process_counts)
{
	plant("proc/meminfo", "MemTotal: 9000000 kB\nMemAvailable:    8000 kB\n");
	assert_int_equal(budget_under("."), 4000 * 1024);
	plant("proc/self/cgroup", "0::/slice/service\n");
	plant("sys/fs/cgroup/slice/service/memory.max", "max\n");
	plant("sys/fs/cgroup/slice/service/memory.current", "100\n");
	assert_int_equal(budget_under("."), 4000 * 1024);
	plant("sys/fs/cgroup/slice/memory.max", "5000\n");
	plant("sys/fs/cgroup/slice/memory.current", "3000\n");
	plant("sys/fs/cgroup/slice/memory.stat", "active_file 7\ninactive_file 1000\n");
	assert_int_equal(budget_under("."), (5000 - 3000 + 1000) / 2);
	plant("sys/fs/cgroup/slice/service/memory.high", "900\n");
	assert_int_equal(budget_under("."), (900 - 100) / 2);
	plant("sys/fs/cgroup/slice/service/memory.current", "950\n");
	assert_int_equal(budget_under("."), 0);
}

/* A container is told the host's path, but has its own group at the root. */
TEST(cgroup_v1_counts_in_a_container)
{
	plant("proc/meminfo", "MemAvailable: 8000 kB\n");
	plant("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n0::/\n");
	plant("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
	assert_int_equal(budget_under("."), 4000 * 1024);
	plant("sys/fs/cgroup/memory/memory.limit_in_bytes", "6000\n");
	plant("sys/fs/cgroup/memory/memory.usage_in_bytes", "2500\n");
	plant("sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n");
	assert_int_equal(budget_under("."), (6000 - 2500 + 500) / 2);
}

TEST(what_is_owed_presses_too)
{
	assert_int_equal(budget_pressure(MIB << 20, 0), PRESSURE_NONE);
	assert_int_equal(budget_pressure(MIB << 20, (MIB << 20) / 10 * 9), PRESSURE_HIGH);
	assert_int_equal(budget_pressure(MIB << 20, MIB << 20), PRESSURE_FULL);
}

static void
post(void *semaphore)
{
	sem_post(semaphore);
}

TEST(the_guard_trips_only_when_memory_grows)
{
	sem_t tripped;

	sem_init(&tripped, 0, 0);
	assert_false(budget_guard_finish(budget_guard_start(1, post, &tripped)));

	struct budget_guard *guard = budget_guard_start(1, post, &tripped);
	volatile char *memory = allocate(40, MIB);

	for (size_t i = 0; i < 40 * MIB; i += 4096)
		memory[i] = 1;
	sem_wait(&tripped);
	assert_true(budget_guard_finish(guard));
	free((void *) memory);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup_teardown(the_tightest_cgroup_v2_above_the_process_counts,
						enter_scratch, leave_scratch),
		cmocka_unit_test_setup_teardown(cgroup_v1_counts_in_a_container, enter_scratch,
						leave_scratch),
		cmocka_unit_test(what_is_owed_presses_too),
		cmocka_unit_test(the_guard_trips_only_when_memory_grows),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
