#include "formats/files.h"

#include "base/buffer.h"
#include "base/text.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

struct names {
	ARRAY(char *) paths;
};

/* What is added to a segment's name, the most finished first. */
static const char *const endings[] = { ".gz", ".zst", "", ".active" };

static void
names_free(struct names *names)
{
	array_each (path, &names->paths)
		free(*path);
	array_free(&names->paths);
}

static size_t
ending_of(const char *path)
{
	size_t plain = 0;

	for (size_t i = 0; i < COUNT_OF(endings); i++) {
		if (!*endings[i])
			plain = i;
		else if (ends_with(path, endings[i]))
			return i;
	}
	return plain;
}

char *
stem_of(const char *path)
{
	return copy_bytes(path, strlen(path) - strlen(endings[ending_of(path)]));
}

/* The N of "trace.N.bin" or "1700000000-N.bin". */
static int64_t
sequence_of(const char *stem)
{
	if (!ends_with(stem, ".bin"))
		return NONE;

	const char *end = stem + strlen(stem) - strlen(".bin"), *digits = end;

	while (digits > stem && isdigit((unsigned char) digits[-1]))
		digits--;
	if (digits == end || end - digits > 9 || digits == stem || !strchr(".-", digits[-1]))
		return NONE;
	return strtoll(digits, NULL, 10);
}

static void
add_file(struct file_list *list, const char *path, const struct stat *status, bool listed)
{
	struct file file = {
		.stem = stem_of(path),
		.size = S_ISREG(status->st_mode) ? (uint64_t) status->st_size : 0,
		.listed = listed,
	};

	file.sequence = sequence_of(file.stem);
	array_push(&file.paths, copy_string(path));
	array_push(&list->files, file);
}

static bool
read_directory(struct file_list *list, const char *path, struct names *folders, struct error *error)
{
	DIR *directory = opendir(path);

	if (!directory)
		return fail(error, "%s: %s", path, strerror(errno));
	for (const struct dirent *entry; (entry = readdir(directory));) {
		char *inner = format_string("%s%s%s", path, ends_with(path, "/") ? "" : "/",
					    entry->d_name);
		struct stat status;

		if (entry->d_name[0] != '.' && stat(inner, &status) == 0) {
			if (S_ISREG(status.st_mode))
				add_file(list, inner, &status, true);
			else if (S_ISDIR(status.st_mode))
				array_push(&folders->paths, copy_string(inner));
		}
		free(inner);
	}
	closedir(directory);
	return true;
}

static int
compare_paths(const void *a, const void *b)
{
	return strverscmp(*(char *const *) a, *(char *const *) b);
}

static bool
fail_to_choose(const char *path, struct names *folders, struct error *error)
{
	struct buffer choices = { 0 };

	array_sort(&folders->paths, compare_paths);
	array_each (folder, &folders->paths)
		buffer_printf(&choices, " %s", base_name(*folder));
	fail(error, "%s: holds several directories; name one of:%s", path, buffer_text(&choices));
	buffer_free(&choices);
	return false;
}

static bool
add_directory(struct file_list *list, const char *path, struct error *error)
{
	struct names folders = { 0 }, deeper = { 0 };
	size_t before = list->files.count;
	bool read = read_directory(list, path, &folders, error);

	if (read && list->files.count == before && folders.paths.count > 0)
		read = folders.paths.count == 1
			       ? read_directory(list, folders.paths.items[0], &deeper, error)
			       : fail_to_choose(path, &folders, error);
	names_free(&folders);
	names_free(&deeper);
	return read && (list->files.count > before || fail(error, "%s: holds no files", path));
}

static bool
add_path(struct file_list *list, const char *path, struct error *error)
{
	struct stat status;

	if ((strcmp(path, "-") == 0 ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0)
		return fail(error, "%s: %s", path, strerror(errno));
	if (S_ISDIR(status.st_mode))
		return add_directory(list, path, error);
	list->has_pipe |= !S_ISREG(status.st_mode) || strcmp(path, "-") == 0;
	add_file(list, path, &status, false);
	return true;
}

static int
compare_files(const void *left, const void *right)
{
	const struct file *a = left, *b = right;
	int order = strverscmp(a->stem, b->stem);

	return order ? order : COMPARE(ending_of(a->paths.items[0]), ending_of(b->paths.items[0]));
}

void
file_free(struct file *file)
{
	array_each (path, &file->paths)
		free(*path);
	array_free(&file->paths);
	free(file->stem);
}

static void
unite_twins(struct file_list *list)
{
	size_t kept = 0;

	array_each (file, &list->files) {
		struct file *last = kept > 0 ? &list->files.items[kept - 1] : NULL;

		if (last && strcmp(last->stem, file->stem) == 0) {
			array_push(&last->paths, copy_string(file->paths.items[0]));
			file_free(file);
		} else {
			list->files.items[kept++] = *file;
		}
	}
	list->files.count = kept;
}

void
file_add_later_names(struct file *file)
{
	array_each (path, &file->paths)
		free(*path);
	file->paths.count = 0;
	for (size_t i = 0; i < COUNT_OF(endings); i++)
		array_push(&file->paths, format_string("%s%s", file->stem, endings[i]));
}

bool
list_files(struct file_list *list, const struct load_request *request, struct error *error)
{
	*list = (struct file_list){ 0 };
	for (size_t i = 0; i < request->path_count; i++) {
		if (!add_path(list, request->paths[i], error)) {
			file_list_free(list);
			return false;
		}
	}
	array_sort(&list->files, compare_files);
	unite_twins(list);
	array_each (file, &list->files)
		if (file->listed && file->sequence != NONE)
			file_add_later_names(file);
	return list->files.count > 0 || fail(error, "no file was named");
}

void
file_list_free(struct file_list *list)
{
	array_each (file, &list->files)
		file_free(file);
	array_free(&list->files);
}

bool
is_unsealed(const char *path)
{
	return ending_of(path) == COUNT_OF(endings) - 1;
}

static int64_t
time_changed(const char *path)
{
	struct stat status;

	return stat(path, &status) == 0 ? status.st_mtime : 0;
}

static struct folder
measure_folder(const char *path)
{
	struct folder folder = { .path = copy_string(path), .written = time_changed(path) };
	struct file_list list = { 0 };
	struct names deeper = { 0 };

	read_directory(&list, path, &deeper, &(struct error){ 0 });
	array_each (file, &list.files) {
		int64_t written = time_changed(file->paths.items[0]);

		folder.written = MAX(folder.written, written);
		folder.size += file->size;
	}
	folder.file_count = list.files.count;
	file_list_free(&list);
	names_free(&deeper);
	return folder;
}

static int
compare_folders(const void *left, const void *right)
{
	const struct folder *a = left, *b = right;

	return a->written != b->written ? COMPARE(b->written, a->written)
					: strverscmp(a->path, b->path);
}

struct folders
list_folders(const char *path)
{
	struct folders folders = { 0 };
	struct file_list list = { 0 };
	struct names names = { 0 };

	if (read_directory(&list, path, &names, &(struct error){ 0 }) && list.files.count == 0)
		array_each (name, &names.paths)
			array_push(&folders, measure_folder(*name));
	array_sort(&folders, compare_folders);
	file_list_free(&list);
	names_free(&names);
	return folders;
}

void
folders_free(struct folders *folders)
{
	array_each (folder, folders)
		free(folder->path);
	array_free(folders);
}
