#include "symbols/machine.h"

#include "base/budget.h"
#include "base/text.h"
#include "io/regular.h"
#include "symbols/elf_file.h"

#include <dirent.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
	START_TIME_FIELD = 22,
	SURELY_FITS = 1 << 20,
};

bool
read_whole(struct buffer *text, const char *format, ...)
{
	struct buffer path = { 0 };
	struct error ignored;
	va_list arguments;
	char block[1 << 16];
	ssize_t size;

	va_start(arguments, format);
	buffer_vprintf(&path, format, arguments);
	va_end(arguments);

	int descriptor = open_regular(buffer_text(&path), &ignored);

	buffer_free(&path);
	if (descriptor < 0)
		return false;

	struct stat status;
	bool fits = fstat(descriptor, &status) == 0 &&
		    (status.st_size < SURELY_FITS || (uint64_t) status.st_size < budget_default());

	while (fits && (size = read(descriptor, block, sizeof(block))) > 0)
		buffer_append(text, block, (size_t) size);
	close(descriptor);
	return text->size > 0;
}

char *
cut_line(char **rest)
{
	char *line = strsep(rest, "\n");

	if (line)
		*strchrnul(line, '\r') = '\0';
	return line;
}

int64_t
boot_time(void)
{
	struct timespec up = { 0 };

	clock_gettime(CLOCK_BOOTTIME, &up);
	return time(NULL) - up.tv_sec - 1;
}

int64_t
process_start_time(int32_t process)
{
	struct buffer text = { 0 };
	/* The second field is a name in parentheses, which may hold anything. */
	const char *at =
		read_whole(&text, "/proc/%d/stat", process) ? strrchr(text.bytes, ')') : NULL;

	for (int field = 2; at && field < START_TIME_FIELD; field++)
		at = strchr(at + 1, ' ');

	int64_t start = at ? boot_time() + strtoll(at, NULL, 10) / sysconf(_SC_CLK_TCK) : INT64_MAX;

	buffer_free(&text);
	return start;
}

int32_t
process_inner_id(int32_t process)
{
	struct buffer text = { 0 };
	char *rest = read_whole(&text, "/proc/%d/status", process) ? text.bytes : NULL;
	int32_t id = rest ? process : 0;

	for (const char *line; (line = cut_line(&rest));)
		if (starts_with(line, "NSpid:\t"))
			id = (int32_t) strtol(strrchr(line, '\t'), NULL, 10);
	buffer_free(&text);
	return id;
}

bool
process_has_other_root(int32_t process)
{
	char *path = format_string("/proc/%d/ns/mnt", process);
	struct stat own, other;
	bool differs = stat(path, &other) == 0 && stat("/proc/self/ns/mnt", &own) == 0 &&
		       own.st_ino != other.st_ino;

	free(path);
	return differs;
}

static bool
has_open(int32_t process, const char *piece_of_path)
{
	char *path = format_string("/proc/%d/fd", process), target[PATH_MAX];
	DIR *descriptors = opendir(path);
	bool found = false;

	free(path);
	if (!descriptors)
		return false;
	for (const struct dirent *entry; !found && (entry = readdir(descriptors));) {
		ssize_t size =
			readlinkat(dirfd(descriptors), entry->d_name, target, sizeof(target));

		found = size > 0 &&
			memmem(target, (size_t) size, piece_of_path, strlen(piece_of_path));
	}
	closedir(descriptors);
	return found;
}

int32_t
process_writing_in(const char *directory, int32_t inner_id)
{
	DIR *processes = opendir("/proc");
	int32_t found = 0;

	if (!processes)
		return 0;

	char *piece = format_string("/%s/", directory);

	for (const struct dirent *entry; !found && (entry = readdir(processes));) {
		int32_t process = (int32_t) strtol(entry->d_name, NULL, 10);

		if (process > 0 && process_inner_id(process) == inner_id &&
		    has_open(process, piece))
			found = process;
	}
	closedir(processes);
	free(piece);
	return found;
}

/* A line is "start-end rwxp offset device inode path". */
static void
add_mapping(struct code_mappings *mappings, char *line)
{
	struct code_mapping mapping = { .start = strtoull(line, &line, 16) };

	if (*line != '-')
		return;
	mapping.end = strtoull(line + 1, &line, 16);
	if (strlen(line) < strlen(" rwxp ") || line[3] != 'x')
		return;
	mapping.offset = strtoull(line + strlen(" rwxp "), &line, 16);
	line += strspn(line, " ");
	mapping.inode = strtoull(line + strcspn(line, " "), &line, 10);
	mapping.path = line + strspn(line, " ");
	if (mapping.path[0] == '/')
		array_push(&mappings->list, mapping);
}

void
code_mappings_read(struct code_mappings *mappings, int32_t process)
{
	char *rest =
		read_whole(&mappings->text, "/proc/%d/maps", process) ? mappings->text.bytes : NULL;

	for (char *line; (line = cut_line(&rest));)
		add_mapping(mappings, line);
}

static int
compare_to_mapping(const void *key, const void *item)
{
	const struct code_mapping *mapping = item;
	uint64_t address = *(const uint64_t *) key;

	return address < mapping->start ? -1 : address >= mapping->end;
}

const struct code_mapping *
code_mapping_at(const struct code_mappings *mappings, uint64_t address)
{
	if (mappings->list.count == 0)
		return NULL;
	return bsearch(&address, mappings->list.items, mappings->list.count,
		       sizeof(struct code_mapping), compare_to_mapping);
}

void
code_mappings_free(struct code_mappings *mappings)
{
	array_free(&mappings->list);
	buffer_free(&mappings->text);
}
