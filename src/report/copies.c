#include "report/copies.h"

#include "base/text.h"
#include "report/link.h"
#include "report/shell_line.h"

#include <unistd.h>

char *
absolute_path(const char *path)
{
	bool relative = path && *path != '/' && strcmp(path, "-") != 0;
	char *folder = relative ? getcwd(NULL, 0) : NULL;
	char *whole = folder ? format_string("%s/%s", folder, path + 2 * starts_with(path, "./"))
			     : copy_string(path);

	free(folder);
	return whole;
}

static bool
holds(const struct trace *trace, size_t file, struct range range)
{
	const struct file_extent *extents = trace->extents.items;
	bool is_last = file + 1 == trace->extents.count;

	/* What began before a quiet spell may be of the range, though no event is. */
	return !extents[file].rotates || trace->extents.count == 1 ||
	       (extents[file].start <= range.end &&
		(is_last || MAX(extents[file].end, extents[file + 1].start - 1) >= range.start));
}

static void
add_file(struct buffer *out, const char *path, const char *note, int width)
{
	struct shell_line line = { .out = out, .width = width, .column = 1 };
	char *whole = absolute_path(path);

	buffer_add(out, " ");
	shell_line_add(&line, whole);
	buffer_printf(out, "%s\n", note);
	free(whole);
}

void
advise_on_copies(struct buffer *out, const struct trace *trace, struct range range, int width)
{
	bool rotates = false, borrows = false, active = false, piped = false;

	for (size_t i = 0; i < trace->extents.count; i++) {
		const char *path = trace->files.items[i];

		if (!holds(trace, i, range))
			continue;
		rotates |= trace->extents.items[i].rotates;
		borrows |= trace->extents.items[i].borrows_names;
		active |= ends_with(path, ".active");
		piped |= is_pipe_name(path);
	}
	if (piped) {
		buffer_add(
			out,
			"The trace came through a pipe: save it, and put its name for " PIPE_STAND_IN
			".\n");
		return;
	}
	buffer_add(out, rotates ? "Copy these before they rotate away:\n" : "Files needed:\n");
	for (size_t i = 0; i < trace->extents.count; i++)
		if (holds(trace, i, range))
			add_file(out, trace->files.items[i], "", width);
		else if (borrows && trace->extents.items[i].lends_names)
			add_file(out, trace->files.items[i], " (for symbols)", width);
	if (trace->baseline)
		array_each (path, &trace->baseline->files)
			add_file(out, *path, " (the baseline)", width);
	if (rotates)
		buffer_add(out, "To open the copies, put their folder in the command instead.\n");
	if (active)
		buffer_add(out,
			   "The .active segment was still being written. Copy it now, and again "
			   "once it is sealed as .bin.gz, when it has its own symbols.\n");
}
