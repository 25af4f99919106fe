#include "base/work.h"

#include "base/memory.h"

#include <sched.h>
#include <signal.h>

enum {
	DEFAULT_THREADS = 4,
	MOST_THREADS = 64,
	SPARE_STACK_SIZE = 32 << 10,
};

struct routine {
	void *(*run)(void *);
	void *context;
};

struct loop {
	void (*run)(void *context, size_t item);
	void *context;
	size_t count;
	atomic_size_t next;
};

size_t
thread_limit(void)
{
	const char *setting = getenv("TRAWL_THREADS");
	long asked = setting ? strtol(setting, NULL, 10) : 0;
	cpu_set_t allowed;

	if (asked > 0)
		return (size_t) MIN(asked, MOST_THREADS);
	if (sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
		return DEFAULT_THREADS;
	return (size_t) MIN(CPU_COUNT(&allowed), DEFAULT_THREADS);
}

/* A signal's handler needs somewhere to run, should the thread's stack overflow. */
static void *
run_with_spare_stack(void *context)
{
	struct routine routine = *(struct routine *) context;
	char spare[SPARE_STACK_SIZE];
	stack_t before;

	free(context);
	sigaltstack(&(stack_t){ .ss_sp = spare, .ss_size = sizeof(spare) }, &before);
	void *result = routine.run(routine.context);

	sigaltstack(&before, NULL);
	return result;
}

bool
thread_start(pthread_t *thread, void *(*run)(void *), void *context)
{
	static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT };
	struct routine *routine = allocate(1, sizeof(*routine));
	sigset_t blocked, before;

	*routine = (struct routine){ run, context };
	sigfillset(&blocked);
	for (size_t i = 0; i < COUNT_OF(faults); i++)
		sigdelset(&blocked, faults[i]);
	pthread_sigmask(SIG_SETMASK, &blocked, &before);

	bool started = pthread_create(thread, NULL, run_with_spare_stack, routine) == 0;

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	if (!started)
		free(routine);
	return started;
}

static void *
take_items(void *context)
{
	struct loop *loop = context;

	for (size_t item; (item = atomic_fetch_add(&loop->next, 1)) < loop->count;)
		loop->run(loop->context, item);
	return NULL;
}

void
parallel_for(size_t count, void (*run)(void *context, size_t item), void *context)
{
	struct loop loop = { .run = run, .context = context, .count = count };
	size_t wanted = MIN(count, thread_limit()), started = 0;
	pthread_t threads[MOST_THREADS];

	while (started + 1 < wanted && thread_start(&threads[started], take_items, &loop))
		started++;
	take_items(&loop);
	while (started > 0)
		pthread_join(threads[--started], NULL);
}
