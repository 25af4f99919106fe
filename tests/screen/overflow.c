/* Takes the terminal as the explorer does, then overflows the stack of the main or another thread.
 *
 *	overflow main|other */
#include "base/work.h"
#include "ui/terminal.h"

#include <alloca.h>
#include <string.h>

static void *
overflow(void *context)
{
	for (size_t used = 0; used < (size_t) 1 << 30; used += 1024)
		*(volatile char *) alloca(1024) = 0;
	return context;
}

int
main(int count, char **arguments)
{
	struct terminal terminal;
	struct error error;
	pthread_t thread;

	if (count != 2 || !terminal_open(&terminal, &error))
		return 2;
	terminal_set_mouse(&terminal, true);
	if (strcmp(arguments[1], "main") == 0)
		overflow(NULL);
	else if (thread_start(&thread, overflow, NULL))
		pthread_join(thread, NULL);
	return 1;
}
