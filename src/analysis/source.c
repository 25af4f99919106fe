#include "analysis/source.h"

#include "base/text.h"
#include "io/regular.h"

#include <ctype.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

bool
source_paths_add(struct source_paths *paths, const char *map, struct error *error)
{
	size_t size = strlen(map), used = strlen(paths->maps) + 1;

	if (!strchr(map, '=') || strchr(map, '\n'))
		return fail(error, "'%s' is not FROM=TO, such as /build/app=/home/me/app", map);
	if (used + size + 1 > sizeof(paths->maps))
		return fail(error, "the source maps are too long, at over %d bytes",
			    SOURCE_MAPS_SIZE);
	memmove(paths->maps + size + 1, paths->maps, used);
	memcpy(paths->maps, map, size);
	paths->maps[size] = '\n';
	return true;
}

/* Reads no more than the size that the file claims, since some under /proc never end. */
static const char *
read_open_file(struct buffer *text, int descriptor)
{
	struct stat status;
	char block[1 << 14];

	if (fstat(descriptor, &status) != 0)
		return strerror(errno);
	if (status.st_size > SOURCE_SIZE_LIMIT)
		return "larger than 16 MiB";
	for (size_t left = (size_t) status.st_size; left > 0;) {
		ssize_t size = read(descriptor, block, MIN(left, sizeof(block)));

		if (size <= 0)
			return size < 0 ? strerror(errno) : NULL;
		buffer_append(text, block, (size_t) size);
		left -= (size_t) size;
	}
	return NULL;
}

bool
read_regular_file(struct buffer *text, const char *path, struct error *error)
{
	int descriptor = open_regular(path, error);

	if (descriptor < 0)
		return false;

	const char *problem = read_open_file(text, descriptor);

	close(descriptor);
	return !problem || fail(error, "%s", problem);
}

/* Tries `rest` under `directory`, or with "" as it is, unless the text has been found. */
static void
try_path(struct source_text *source, const char *directory, const char *rest)
{
	bool joined = !*directory || !*rest || *rest == '/' || ends_with(directory, "/");
	struct error why;
	char *path;

	if (source->found)
		return;
	path = format_string("%s%s%s", directory, joined ? "" : "/", rest);
	source->found = read_regular_file(&source->text, path, &why);
	if (source->found) {
		source->path = path;
		return;
	}
	array_push(&source->tried, format_string("%s: %s", path, why.message));
	buffer_free(&source->text);
	free(path);
}

/* What follows the directory `from` in `path`, or NULL if it is not within it. */
static const char *
path_within(const char *path, const char *from)
{
	const char *rest = starts_with(path, from) ? path + strlen(from) : NULL;

	return rest && (!*from || !*rest || *rest == '/' || ends_with(from, "/")) ? rest : NULL;
}

/* The path of a file: URL, or else the name as it is, for the caller to free. */
static char *
local_path(const char *name)
{
	const char *at =
		starts_with(name, "file://") ? strchr(name + strlen("file://"), '/') : NULL;
	struct buffer path = { 0 };

	if (!at)
		return copy_string(name);
	while (*at) {
		bool escaped = at[0] == '%' && isxdigit((unsigned char) at[1]) &&
			       isxdigit((unsigned char) at[2]);
		char byte = *at;

		if (escaped)
			byte = (char) strtol((char[]){ at[1], at[2], '\0' }, NULL, 16);
		buffer_append(&path, &byte, 1);
		at += escaped ? 3 : 1;
	}
	return buffer_take(&path);
}

static void
search_disk(struct source_text *source, const char *name, const struct source_paths *paths)
{
	char *path = local_path(name), *maps = copy_string(paths->maps), *left = maps, *to;

	while ((to = strsep(&left, "\n")) && *to) {
		const char *from = strsep(&to, "="), *rest = path_within(path, from);

		if (rest || (rest = path_within(name, from)))
			try_path(source, to, rest);
	}
	if (paths->root)
		try_path(source, paths->root, path);
	try_path(source, "", path);
	free(maps);
	free(path);
}

static void
split_lines(struct source_text *source)
{
	char *text = source->text.bytes;
	size_t size = MIN(source->text.size, UINT32_MAX);
	size_t start = starts_with(buffer_text(&source->text), "\xef\xbb\xbf") ? 3 : 0;

	for (size_t at = start; at < size; at++) {
		if (at == start)
			array_push(&source->lines, (uint32_t) start);
		if (text[at] == '\0')
			text[at] = '?';
		if (text[at] != '\n')
			continue;
		text[at] = '\0';
		if (at > start && text[at - 1] == '\r')
			text[at - 1] = '\0';
		start = at + 1;
	}
}

void
source_load(struct source_text *source, const struct trace *trace, string_id file,
	    const struct source_paths *paths)
{
	*source = (struct source_text){ 0 };
	array_each (embedded, &trace->sources) {
		if (embedded->key == file && !source->found) {
			buffer_append(&source->text, trace_text(trace, embedded->value),
				      strings_size(&trace->strings, embedded->value));
			source->found = true;
		}
	}
	if (file)
		search_disk(source, trace_text(trace, file), paths);
	split_lines(source);
}

void
source_free(struct source_text *source)
{
	array_each (path, &source->tried)
		free(*path);
	array_free(&source->tried);
	array_free(&source->lines);
	buffer_free(&source->text);
	free(source->path);
}

const char *
source_line(const struct source_text *source, size_t line)
{
	if (line == 0 || line > source->lines.count)
		return "";
	return source->text.bytes + source->lines.items[line - 1];
}
