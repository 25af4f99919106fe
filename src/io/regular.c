#include "io/regular.h"

#include "base/buffer.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	FOR_READING = O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC
};

/* Passes on a descriptor of a regular file, and closes any other. */
static int
keep_regular(int descriptor)
{
	struct stat status;

	if (descriptor < 0 || (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)))
		return descriptor;
	close(descriptor);
	errno = ENODEV;
	return -1;
}

/* O_PATH pins a file without opening it, so what is opened is what was examined, whatever happens
 * to its name. Only a root without /proc must use the name again. */
int
open_regular(const char *path, struct error *error)
{
	int pin = keep_regular(open(path, O_PATH | O_CLOEXEC)), descriptor = -1, cause = errno;

	if (pin >= 0) {
		char *pinned = format_string("/proc/self/fd/%d", pin);

		descriptor = keep_regular(open(access(pinned, F_OK) ? path : pinned, FOR_READING));
		cause = errno;
		free(pinned);
		close(pin);
	}
	if (descriptor < 0)
		fail(error, "%s", cause == ENODEV ? "not a regular file" : strerror(cause));
	errno = cause;
	return descriptor;
}
