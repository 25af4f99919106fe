#include "symbols/jit_map.h"

#include "symbols/machine.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

/* Process ids are reused, so a map from elsewhere or from later may be another program's. */
static bool
read_map(struct buffer *text, const struct identity *identity, int32_t inner, const char *symfs,
	 struct error *error)
{
	int32_t process = identity->process;
	struct statx status = { 0 };

	if (symfs && (read_whole(text, "%s%s", symfs, identity->path) ||
		      (inner && read_whole(text, "%s/tmp/perf-%d.map", symfs, inner))))
		return true;
	if (is_other_host(identity->host))
		return fail(error, "recorded on %s", identity->host);
	if (process_start_time(process) <= identity->written &&
	    read_whole(text, "/proc/%d/root/tmp/perf-%d.map", process,
		       inner ? inner : process_inner_id(process)))
		return true;
	statx(AT_FDCWD, identity->path, 0, STATX_BTIME, &status);
	if (identity->written && status.stx_btime.tv_sec > identity->written)
		return fail(error, "newer than the recording");
	return read_whole(text, "%s", identity->path) ||
	       fail(error, "missing: node writes it with --perf-basic-prof");
}

/* The first place from this one that has no name yet. `skips` leads over those that have. */
static size_t
next_unnamed(size_t *skips, size_t place)
{
	size_t end = place;

	while (skips[end])
		end = skips[end];
	for (size_t next; place < end; place = next) {
		next = skips[place];
		skips[place] = end;
	}
	return end;
}

/* A line is "start size name", in hex. */
static void
apply_line(struct answers *answers, size_t *skips, char *line)
{
	uint64_t start = strtoull(line, &line, 16), size = strtoull(line, &line, 16);

	if (line[0] != ' ' || !line[1])
		return;
	for (size_t place = next_unnamed(skips, answers_search(answers, start));
	     place < answers->addresses.count &&
	     answers->addresses.items[place].address - start < size;
	     place = next_unnamed(skips, place)) {
		answers_name(answers, &answers->addresses.items[place],
			     strings_add(&answers->strings, line + 1));
		skips[place] = place + 1;
	}
}

bool
name_generated_code(struct answers *answers, const struct identity *identity, int32_t inner_process,
		    const char *symfs, struct error *error)
{
	struct buffer text = { 0 };
	ARRAY(char *) lines = { 0 };

	if (!read_map(&text, identity, inner_process, symfs, error))
		return false;

	size_t *skips = allocate(answers->addresses.count + 1, sizeof(*skips));

	for (char *rest = text.bytes, *line; (line = cut_line(&rest));)
		array_push(&lines, line);
	/* Addresses are reused, and the last line wins. */
	for (size_t i = lines.count; i-- > 0;)
		apply_line(answers, skips, lines.items[i]);
	free(skips);
	array_free(&lines);
	buffer_free(&text);
	return true;
}
