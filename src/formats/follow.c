#include "formats/follow.h"

#include "formats/follow_file.h"
#include "formats/join.h"
#include "formats/runs.h"
#include "io/watch.h"

#include <errno.h>
#include <sys/stat.h>

enum {
	MOST_WINDOWS = 3, /* How far a time that is held may stretch the window. */
};

struct follower {
	struct load_request request;
	char *folder; /* The one process's directory within the one that was named, or NULL. */
	struct watch watch;
	struct following following;
	ARRAY(struct followed_file *) files; /* In the order of their names. */
	size_t first;                        /* The oldest that is in the trace. */
	int64_t origin;                      /* Or 0. */
	int64_t floor; /* What ends before this did not fit in memory; or NONE. */
};

static bool
check_path(const char *path, struct error *error)
{
	struct stat status;

	if (strcmp(path, "-") == 0)
		return fail(error, "standard input cannot be followed; name a file or a directory");
	if (stat(path, &status) != 0)
		return fail(error, "%s: %s", path, strerror(errno));
	if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
		return fail(error, "%s: a pipe cannot be followed; name a file or a directory",
			    path);
	return true;
}

/* A file is watched by its stem, which all its later names begin with. */
static bool
watch_path(struct follower *follower, const char *path, struct error *error)
{
	char *real = realpath(path, NULL), *stem = stem_of(real ? real : path);
	bool watched = watch_add(&follower->watch, stem, error);

	free(real);
	free(stem);
	return watched;
}

static void
forget_symbols(struct follower *follower)
{
	part_free(follower->following.symbols);
	follower->following.symbols = part_new();
	part_seal(follower->following.symbols);
}

struct follower *
follower_new(const struct load_request *request, const struct trace *earlier, struct error *error)
{
	struct follower *follower = allocate(1, sizeof(*follower));
	bool good = watch_open(&follower->watch, error) &&
		    (!request->base || fail(error, "a comparison with a file cannot be followed"));

	follower->request = *request;
	follower->request.range = NULL;
	follower->request.max_memory = request->max_memory ? request->max_memory : budget_default();
	follower->following.request = &follower->request;
	follower->origin = earlier ? trace_origin(earlier) : 0;
	follower->floor = NONE;
	forget_symbols(follower);
	for (size_t i = 0; good && i < request->path_count; i++)
		good = check_path(request->paths[i], error) &&
		       watch_path(follower, request->paths[i], error);
	if (good)
		return follower;
	follower_free(follower);
	return NULL;
}

void
follower_free(struct follower *follower)
{
	if (!follower)
		return;
	array_each (followed, &follower->files)
		followed_file_free(*followed);
	array_free(&follower->files);
	part_free(follower->following.symbols);
	watch_close(&follower->watch);
	free(follower->folder);
	free(follower);
}

int
follower_descriptor(const struct follower *follower)
{
	return follower->watch.descriptor;
}

bool
follower_stirred(struct follower *follower)
{
	return watch_take(&follower->watch);
}

/* Once a process's directory has been found, others that appear beside it change nothing. */
static struct load_request
request_in_folder(struct follower *follower, struct error *error)
{
	struct load_request request = follower->request;

	if (!follower->folder && request.path_count == 1) {
		struct folders folders = list_folders(request.paths[0]);

		if (folders.count > 0 && watch_add(&follower->watch, folders.items[0].path, error))
			follower->folder = copy_string(folders.items[0].path);
		folders_free(&folders);
	}
	if (follower->folder)
		request.paths = (const char *const *) &follower->folder;
	return request;
}

static int
compare_stems(const void *left, const void *right)
{
	const struct followed_file *const *a = left, *const *b = right;

	return strverscmp((*a)->file.stem, (*b)->file.stem);
}

/* Both lists are in order. A file that is gone stays for as long as it has pieces. */
static void
find_files(struct follower *follower, struct error *error)
{
	struct load_request request = request_in_folder(follower, error);
	struct file_list list;
	size_t kept = 0;

	list_files(&list, &request, error);

	struct file *file = list.files.items, *end = file ? array_last(&list.files) + 1 : NULL;
	ARRAY(struct followed_file *) found = { 0 };

	array_each (old, &follower->files) {
		for (; file != end && strverscmp(file->stem, (*old)->file.stem) < 0; file++)
			array_push(&found, followed_file_new(file));

		bool is_listed = file != end && strcmp(file->stem, (*old)->file.stem) == 0;

		if (is_listed)
			file++;
		if (is_listed || (*old)->pieces.count > 0 || !(*old)->file.listed)
			follower->files.items[kept++] = *old;
		else
			followed_file_free(*old);
	}
	follower->files.count = kept;
	for (; file != end; file++)
		array_push(&found, followed_file_new(file));
	array_each (followed, &found)
		array_push(&follower->files, *followed);
	array_sort(&follower->files, compare_stems);
	array_free(&found);
	file_list_free(&list);
}

static void
start_afresh(struct follower *follower)
{
	forget_symbols(follower);
	follower->origin = 0;
	follower->floor = NONE;
}

/* Only a file's first piece says which run it is of. */
static bool
is_earlier_run(const struct followed_file *earlier, const struct followed_file *later)
{
	const struct segment *a = earlier->pieces.items, *b = later->pieces.items;

	if (a->part->is_named && b->part->is_named)
		return false;
	return why_unrelated(a->part->run && b->part->run ? a : array_last(&earlier->pieces), b);
}

static int64_t
oldest_wanted(const struct follower *follower, struct follow_limits limits, int64_t end)
{
	int64_t window = follower->following.window, time = end - window;

	if (limits.held != NONE)
		time = CLAMP(limits.held, end - MOST_WINDOWS * window, time);
	return MAX(time, follower->floor);
}

/* Reads from the newest file back to the start of the window or of the run, and returns whether
 * anything has changed. */
static bool
read_recent(struct follower *follower, struct follow_limits limits)
{
	const struct following *following = &follower->following;
	const struct followed_file *later = NULL;
	int64_t oldest = NONE;
	bool changed = false;

	for (follower->first = follower->files.count; follower->first > 0; follower->first--) {
		struct followed_file *followed = follower->files.items[follower->first - 1];

		if (followed->is_of_earlier_run || is_cancelled(following->progress) ||
		    (later && (followed_file_range(later).start <= oldest ||
			       later->pieces.items[0].extent != READ_EVERYTHING)))
			break;

		enum file_change change = followed_file_update(followed, following);
		struct range range = followed_file_range(followed);

		changed |= change != FILE_SAME;
		if (change == FILE_REWRITTEN && !later)
			start_afresh(follower);
		if (range.start > range.end)
			continue;
		if (later && is_earlier_run(followed, later)) {
			if (followed->pieces.items[0].part->is_named)
				start_afresh(follower);
			followed->is_of_earlier_run = true;
			break;
		}
		if (!later)
			oldest = oldest_wanted(follower, limits, range.end);
		else if (array_last(&followed->pieces)->hit_limit)
			follower->floor = oldest = range.end + 1;
		if (later && range.end < oldest)
			break;
		followed_file_trim(followed, following, oldest);
		later = followed;
	}
	return changed;
}

/* The file just before the window keeps its pieces, or it would be read again to learn its end. */
static void
drop_old(struct follower *follower)
{
	bool is_same_run = true;

	for (size_t i = follower->first; i-- > 0;) {
		struct followed_file *followed = follower->files.items[i];

		is_same_run &= !followed->is_of_earlier_run;
		if (is_same_run && i + 1 == follower->first && followed->pieces.count > 0 &&
		    follower->floor == NONE) {
			array_each (piece, &followed->pieces)
				part_borrow_symbols(follower->following.symbols, piece->part);
			continue;
		}
		followed_file_empty(followed, is_same_run ? &follower->following : NULL);
		followed->stamp = 0;
	}
}

static struct trace *
join_recent(struct follower *follower)
{
	ARRAY(struct segment) segments = { 0 };
	struct joining joining = { .request = &follower->request,
				   .remarks = follower->following.symbols,
				   .progress = follower->following.progress };
	struct trace *trace = NULL;

	for (size_t i = follower->first; i < follower->files.count; i++) {
		const struct followed_file *followed = follower->files.items[i];

		array_each (piece, &followed->pieces)
			array_push(&segments, *piece);
		if (followed->pieces.count > 0 || followed->file.sequence != NONE)
			joining.is_live = followed->is_growing;
	}
	if (segments.count == 0)
		return NULL;
	joining.segments = segments.items;
	joining.count = segments.count;
	joining.remarks->is_named = true;
	name_segments(&joining);
	joining.remarks = part_copy(joining.remarks);
	part_forget_notices(follower->following.symbols);
	array_each (segment, &segments)
		segment->part = part_copy(segment->part);
	joining.remarks->origin = follower->origin;
	if (follower->floor != NONE)
		part_note(joining.remarks, TRACE_WHOLE,
			  "the memory budget of %s has shortened the window; see --max-memory",
			  format_bytes((double) follower->request.max_memory).text);
	trace = join_segments(&joining);
	array_free(&segments);
	return trace;
}

/* The pieces and two traces are held at once, so this begins well before reading would stop. */
static void
heed_budget(struct follower *follower, const struct trace *trace)
{
	if (budget_pressure(follower->request.max_memory / 4 * 3, 0) != PRESSURE_NONE)
		follower->floor = trace->start + (trace->end - trace->start) / 4;
}

static bool
has_whole_profiles(const struct follower *follower)
{
	array_each (followed, &follower->files)
		if ((*followed)->pieces.count > 0)
			return false;
	array_each (followed, &follower->files)
		if ((*followed)->format && !(*followed)->format->has_segments)
			return true;
	return false;
}

/* A recorder writes its clock and counters at once, and its threads' events much later. */
static bool
has_only_begun(const struct trace *trace)
{
	array_each (track, &trace->tracks)
		if (track->polls.count > 0)
			return false;
	return trace->start == trace->end ||
	       (trace->metrics.count == 0 && trace->files.count == 1 &&
		is_unsealed(trace->files.items[0]));
}

static void
explain_emptiness(const struct follower *follower, struct error *error)
{
	array_each (followed, &follower->files)
		if ((*followed)->error.message[0])
			*error = (*followed)->error;
}

struct trace *
follower_load(struct follower *follower, struct follow_limits limits, struct progress *progress,
	      struct error *error)
{
	int64_t window = limits.window < 0 ? TIME_LIMIT / MOST_WINDOWS
					   : MIN(limits.window, TIME_LIMIT / MOST_WINDOWS);
	bool changed = window != follower->following.window;
	struct trace *trace;

	follower->following.window = window;
	follower->following.progress = progress;
	error->message[0] = '\0';
	find_files(follower, error);
	changed |= read_recent(follower, limits);
	if (!changed || is_cancelled(progress))
		return NULL;
	if (has_whole_profiles(follower))
		return load_trace(&follower->request, progress, error);
	drop_old(follower);
	if (!(trace = join_recent(follower))) {
		explain_emptiness(follower, error);
		return NULL;
	}
	if (has_only_begun(trace)) {
		fail(error, "%s: its threads have written nothing yet, which may take 30 s",
		     trace->title);
		trace_release(trace);
		return NULL;
	}
	follower->origin = trace_origin(trace);
	heed_budget(follower, trace);
	return trace;
}
