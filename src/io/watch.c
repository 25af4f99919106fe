#include "io/watch.h"

#include "base/text.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

enum {
	CHANGES = IN_MODIFY | IN_CREATE | IN_DELETE | IN_MOVE | IN_ONLYDIR,
};

/* The kernel reports its limits on watches as a full disk, or as too many open files. */
static const char *
explain(int number)
{
	return number == ENOSPC || number == EMFILE ? "a limit in /proc/sys/fs/inotify was reached"
						    : strerror(number);
}

bool
watch_open(struct watch *watch, struct error *error)
{
	*watch = (struct watch){ .descriptor = inotify_init1(IN_NONBLOCK | IN_CLOEXEC) };
	return watch->descriptor >= 0 || fail(error, "cannot watch files: %s", explain(errno));
}

void
watch_close(struct watch *watch)
{
	if (watch->descriptor >= 0)
		close(watch->descriptor);
	array_each (place, &watch->places)
		free(place->prefix);
	array_free(&watch->places);
}

bool
watch_add(struct watch *watch, const char *path, struct error *error)
{
	int number = inotify_add_watch(watch->descriptor, path, CHANGES);
	const char *prefix = "";

	if (number < 0 && (errno == ENOTDIR || errno == ENOENT)) {
		char *copy = copy_string(path);

		number = inotify_add_watch(watch->descriptor, dirname(copy), CHANGES);
		prefix = base_name(path);
		free(copy);
	}
	if (number < 0)
		return fail(error, "%s: cannot watch it: %s", path, explain(errno));
	array_each (place, &watch->places)
		if (place->number == number && strcmp(place->prefix, prefix) == 0)
			return true;
	array_push(&watch->places, (struct watched){ number, copy_string(prefix) });
	return true;
}

static bool
matters(const struct watch *watch, const struct inotify_event *event, const char *name)
{
	array_each (place, &watch->places)
		if (place->number == event->wd && starts_with(name, place->prefix))
			return true;
	return event->mask & IN_Q_OVERFLOW;
}

bool
watch_take(struct watch *watch)
{
	char bytes[4096];
	bool changed = false;

	for (ssize_t size; (size = read(watch->descriptor, bytes, sizeof(bytes))) > 0;) {
		struct inotify_event event;

		for (const char *at = bytes; at < bytes + size; at += sizeof(event) + event.len) {
			memcpy(&event, at, sizeof(event));
			changed |= matters(watch, &event, event.len ? at + sizeof(event) : "");
		}
	}
	return changed;
}
