#include "fuzzing.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <string.h>

/* The linker's names for these. */
int __wrap_open(const char *path, int flags, ...);
int __wrap_open64(const char *path, int flags, ...) __attribute__((alias("__wrap_open")));
DIR *__wrap_opendir(const char *path);
DIR *__real_opendir(const char *path);

static const char *_Atomic only_path;

void
confine_to(const char *path)
{
	only_path = path;
}

int
__wrap_open(const char *path, int flags, ...)
{
	const char *allowed = only_path;
	va_list rest;

	if (allowed && strcmp(path, allowed) != 0) {
		errno = ENOENT;
		return -1;
	}
	va_start(rest, flags);

	mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;

	va_end(rest);
	return openat(AT_FDCWD, path, flags, mode);
}

DIR *
__wrap_opendir(const char *path)
{
	errno = ENOENT;
	return only_path ? NULL : __real_opendir(path);
}
