#include "io/output.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#define ZLIB_CONST
#include <zlib.h>

bool
output_exists(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISBLK(status.st_mode));
}

bool
is_same_file(const char *path, const char *other)
{
	struct stat a, b;

	return stat(path, &a) == 0 &&
	       (strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &b) : stat(other, &b)) == 0 &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

void
output_abandon(struct output_file *file)
{
	if (file->stream)
		fclose(file->stream);
	if (file->temporary)
		unlink(file->temporary);
	free(file->temporary);
	free(file->path);
	*file = (struct output_file){ 0 };
}

static bool
give_up(struct output_file *file, struct error *error)
{
	fail(error, "cannot write %s: %s", file->name, strerror(errno ? errno : EIO));
	output_abandon(file);
	return false;
}

/* The file that is replaced passes on its permissions, and a symbolic link to it stays one. */
static int
open_temporary(struct output_file *file, const struct stat *old)
{
	file->path = old ? realpath(file->name, NULL) : copy_string(file->name);
	if (!file->path)
		return -1;

	char *path =
		format_string("%.*s.trawl-%d-%" PRIx64, (int) (base_name(file->path) - file->path),
			      file->path, (int) getpid(), (uint64_t) clock_now());
	int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
		      old ? old->st_mode & 0777 : 0666);

	if (fd >= 0)
		file->temporary = path;
	else
		free(path);
	return fd;
}

bool
output_open(struct output_file *file, const char *name, bool replace, struct error *error)
{
	struct stat old;
	bool exists = stat(name, &old) == 0;

	*file = (struct output_file){ .name = name, .replace = replace };

	/* A pipe that nobody reads is an error rather than a wait for ever. */
	int fd = exists && !S_ISREG(old.st_mode)
			 ? open(name, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK)
			 : open_temporary(file, exists ? &old : NULL);

	if (fd < 0)
		return give_up(file, error);
	fcntl(fd, F_SETFL, 0);
	file->stream = fdopen(fd, "w");
	if (file->stream)
		return true;
	close(fd);
	return give_up(file, error);
}

/* Unlike rename(), link() refuses a name that is taken. But not every file system has it. */
static bool
put_in_place(const struct output_file *file)
{
	if (file->replace)
		return rename(file->temporary, file->path) == 0;
	return link(file->temporary, file->path) == 0 ||
	       (errno != EEXIST &&
		renameat2(AT_FDCWD, file->temporary, AT_FDCWD, file->path, RENAME_NOREPLACE) == 0);
}

bool
output_commit(struct output_file *file, struct error *error)
{
	if (fflush(file->stream) != 0 || ferror(file->stream) ||
	    (file->temporary && (fsync(fileno(file->stream)) != 0 || !put_in_place(file))))
		return give_up(file, error);
	output_abandon(file);
	return true;
}

struct gzip {
	z_stream zlib;
	FILE *out;
};

static void
deflate_all(struct gzip *gzip, int flush)
{
	unsigned char packed[1 << 14];

	do {
		gzip->zlib.next_out = packed;
		gzip->zlib.avail_out = sizeof(packed);
		deflate(&gzip->zlib, flush);
		fwrite(packed, 1, sizeof(packed) - gzip->zlib.avail_out, gzip->out);
	} while (gzip->zlib.avail_out == 0);
}

static ssize_t
write_gzip(void *cookie, const char *bytes, size_t size)
{
	struct gzip *gzip = cookie;

	gzip->zlib.next_in = (const unsigned char *) bytes;
	gzip->zlib.avail_in = (unsigned) size;
	deflate_all(gzip, Z_NO_FLUSH);
	return (ssize_t) size;
}

static int
close_gzip(void *cookie)
{
	struct gzip *gzip = cookie;

	deflate_all(gzip, Z_FINISH);
	deflateEnd(&gzip->zlib);
	free(gzip);
	return 0;
}

FILE *
gzip_stream(FILE *out)
{
	enum {
		GZIP_WRAPPER = 16,
		MEMORY_LEVEL = 8,
	};
	struct gzip *gzip = allocate(1, sizeof(*gzip));
	FILE *stream = fopencookie(
		gzip, "w", (cookie_io_functions_t){ .write = write_gzip, .close = close_gzip });

	gzip->out = out;
	/* Either can only have run out of memory. */
	if (!stream ||
	    deflateInit2(&gzip->zlib, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
			 MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		abort();
	return stream;
}
