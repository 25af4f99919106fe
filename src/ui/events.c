#include "ui/events.h"

#include "base/clock.h"

#include <poll.h>

enum {
	READS_PER_FRAME = 16, /* A flood of input must not keep the screen from being drawn. */
};

static int
milliseconds_until(int64_t deadline)
{
	int64_t left = deadline - clock_now();

	return deadline ? (int) ((MAX(left, 0) + MILLISECOND - 1) / MILLISECOND) : -1;
}

bool
await_events(struct terminal *terminal, struct input *input, int watched, int64_t deadline)
{
	struct pollfd files[] = { { terminal->fd, POLLIN, 0 },
				  { terminal->wake[0], POLLIN, 0 },
				  { watched, POLLIN, 0 } };

	if (input->deadline && (!deadline || input->deadline < deadline))
		deadline = input->deadline;
	poll(files, COUNT_OF(files), milliseconds_until(deadline));
	for (int reads = 0; reads < READS_PER_FRAME && poll(files, 1, 0) > 0; reads++)
		if ((files[0].revents & (POLLHUP | POLLERR | POLLNVAL)) ||
		    !input_read(input, terminal->fd))
			return false;
	input_expire(input);
	terminal_catch_up(terminal);
	return true;
}
