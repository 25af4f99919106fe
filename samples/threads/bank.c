/* Threads with planted faults, and two that are merely idle: see ../README. */
#define _GNU_SOURCE
#include <pthread.h>
#include <time.h>
#include <unistd.h>

#define KEEP_FRAME __attribute__((noipa))

enum {
	TELLERS = 3,
	DEPOSITS = 10,
	QUERIES = 40,
	SLOW_QUERY = 30,
	RETRIES = 3,
};

static pthread_mutex_t accounts_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t mail_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t mail_arrived = PTHREAD_COND_INITIALIZER;
static int requests[2], replies[2];

KEEP_FRAME static void
compute(long milliseconds)
{
	struct timespec now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	for (long end = now.tv_sec * 1000000000 + now.tv_nsec + milliseconds * 1000000;
	     now.tv_sec * 1000000000 + now.tv_nsec < end;
	     clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now))
		for (volatile int i = 0; i < 50000; i++)
			;
}

KEEP_FRAME static void
post_deposit(void)
{
	pthread_mutex_lock(&accounts_lock);
	compute(5);
	pthread_mutex_unlock(&accounts_lock);
}

static void *
teller(void *name)
{
	pthread_setname_np(pthread_self(), name);
	for (int i = 0; i < DEPOSITS; i++) {
		post_deposit();
		compute(1);
	}
	return NULL;
}

KEEP_FRAME static void
retry_backoff(void)
{
	usleep(40000);
}

KEEP_FRAME static void
rebuild_index(void)
{
	compute(150);
}

static void *
database(void *name)
{
	pthread_setname_np(pthread_self(), name);
	for (char query; read(requests[0], &query, 1) == 1;) {
		if (query == SLOW_QUERY)
			rebuild_index();
		compute(2);
		write(replies[1], &query, 1);
	}
	return NULL;
}

KEEP_FRAME static void
query_balance(char query)
{
	write(requests[1], &query, 1);
	read(replies[0], &query, 1);
}

static void *
client(void *name)
{
	pthread_setname_np(pthread_self(), name);
	for (int query = 0; query < QUERIES; query++)
		query_balance((char) query);
	close(requests[1]);
	for (int i = 0; i < RETRIES; i++)
		retry_backoff();
	return NULL;
}

static void *
heartbeat(void *name)
{
	pthread_setname_np(pthread_self(), name);
	for (;;)
		usleep(50000);
}

static void *
mailer(void *name)
{
	pthread_setname_np(pthread_self(), name);
	pthread_mutex_lock(&mail_lock);
	for (;;)
		pthread_cond_wait(&mail_arrived, &mail_lock);
}

int
main(void)
{
	static char *const names[TELLERS] = { "teller-0", "teller-1", "teller-2" };
	pthread_t tellers[TELLERS], other;

	if (pipe(requests) != 0 || pipe(replies) != 0)
		return 1;
	pthread_create(&other, NULL, heartbeat, "heartbeat");
	pthread_create(&other, NULL, mailer, "mailer");
	for (int i = 0; i < TELLERS; i++)
		pthread_create(&tellers[i], NULL, teller, names[i]);
	for (int i = 0; i < TELLERS; i++)
		pthread_join(tellers[i], NULL);
	pthread_create(&other, NULL, database, "database");
	pthread_create(&other, NULL, client, "client");
	pthread_join(other, NULL);
	return 0;
}
