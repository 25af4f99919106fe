#include "formats/follow_file.h"

#include "formats/pieces.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
	LARGEST_PIECE = 8 << 20,
	FINGERPRINT_SIZE = 256,
};

struct followed_file *
followed_file_new(struct file *file)
{
	struct followed_file *followed = allocate(1, sizeof(*followed));

	followed->file = *file;
	*file = (struct file){ 0 };
	if (followed->file.sequence != NONE || is_unsealed(followed->file.paths.items[0]))
		file_add_later_names(&followed->file);
	return followed;
}

void
followed_file_free(struct followed_file *followed)
{
	followed_file_empty(followed, NULL);
	array_free(&followed->pieces);
	file_free(&followed->file);
	free(followed);
}

static void
retire(struct segment *piece, const struct following *following)
{
	if (following)
		part_borrow_symbols(following->symbols, piece->part);
	segment_clear(piece);
}

void
followed_file_empty(struct followed_file *followed, const struct following *following)
{
	array_each (piece, &followed->pieces)
		retire(piece, following);
	followed->pieces.count = 0;
	followed->settled = 0;
}

struct range
followed_file_range(const struct followed_file *followed)
{
	struct range range = { INT64_MAX, INT64_MIN };

	array_each (piece, &followed->pieces) {
		range.start = MIN(range.start, piece->part->start);
		range.end = MAX(range.end, piece->part->end);
	}
	return range;
}

/* A zeroed stretch is the whole file, which may then be compressed. */
static struct segment
read_piece(struct followed_file *followed, const struct following *following,
	   struct stretch stretch, enum extent extent)
{
	struct file named = { .paths = { &followed->path, 1, 1 } };
	struct segment piece = { .file = &named, .stretch = stretch, .format = followed->format };

	segment_read(&piece, extent, following->request, following->progress);
	piece.file = &followed->file;
	followed->format = piece.format ? piece.format : followed->format;
	followed->error = piece.error;
	return piece;
}

/* Only a file's opening has its clock, and says how to read the rest. */
static void
keep_only_opening(struct followed_file *followed, const struct following *following)
{
	struct segment *first = followed->pieces.items;
	struct segment opening = read_piece(followed, following, first->stretch, READ_OPENING);

	if (!opening.part)
		return;
	retire(first, following);
	*first = opening;
	first->part->start = INT64_MAX;
	first->part->end = INT64_MIN;
}

void
followed_file_trim(struct followed_file *followed, const struct following *following, int64_t time)
{
	struct segment *pieces = followed->pieces.items;
	size_t count = followed->pieces.count, next = 1;

	if (count < 2 || pieces[0].part->end >= time)
		return;
	if (pieces[0].extent == READ_EVERYTHING)
		keep_only_opening(followed, following);
	while (next + 1 < count && pieces[next].part->end < time)
		retire(&pieces[next++], following);
	memmove(pieces + 1, pieces + next, (count - next) * sizeof(*pieces));
	followed->pieces.count -= next - 1;
}

static uint64_t
fingerprint_before(int descriptor, uint64_t offset)
{
	uint8_t bytes[FINGERPRINT_SIZE + INPUT_PADDING];
	size_t size = MIN(offset, FINGERPRINT_SIZE);

	return hash_bytes(bytes, read_padded(descriptor, bytes, size, offset - size));
}

/* The last place at which a piece could begin, shortly before `end` and after `start`; or 0. */
static uint64_t
last_boundary(const struct format *format, int descriptor, uint64_t start, uint64_t end)
{
	uint64_t from = end - MIN(end - start - 1, BOUNDARY_SEARCH_SIZE), found = 0;
	uint8_t *bytes = reallocate(NULL, end - from + INPUT_PADDING, 1);
	const uint8_t *stop = bytes + read_padded(descriptor, bytes, end - from, from);

	for (const uint8_t *at = bytes; (at = format->find_boundary(at, (size_t) (stop - at)));
	     at++)
		found = from + (uint64_t) (at - bytes);
	free(bytes);
	return found;
}

/* Reads up to a boundary, which is only a guess until a piece has ended exactly there. */
static bool
settle_piece(struct followed_file *followed, const struct following *following, int descriptor)
{
	uint64_t start = followed->settled, end = MIN(followed->file.size, start + LARGEST_PIECE);

	if (end <= start || !(end = last_boundary(followed->format, descriptor, start, end)))
		return false;

	struct segment piece = read_piece(followed, following, (struct stretch){ start, end, true },
					  READ_EVERYTHING);

	if (!piece.part || piece.hit_limit || piece.part->integrity != TRACE_WHOLE) {
		segment_clear(&piece);
		return false;
	}
	array_push(&followed->pieces, piece);
	followed->settled = end;
	followed->fingerprint = fingerprint_before(descriptor, end);
	if (piece.part->start <= piece.part->end)
		followed_file_trim(followed, following, piece.part->end - following->window);
	return true;
}

static void
read_rest(struct followed_file *followed, const struct following *following)
{
	struct stretch rest = { followed->settled, followed->settled ? UINT64_MAX : 0, true };
	struct segment piece = read_piece(followed, following, rest, READ_EVERYTHING);

	if (!piece.part)
		return;
	if (!piece.format->has_segments) {
		segment_clear(&piece);
		return;
	}
	/* A write that is under way is nothing to warn of. */
	if (followed->is_growing && piece.part->integrity == TRACE_CUT)
		part_forget_notices(piece.part);
	array_push(&followed->pieces, piece);
}

/* NULL if it is compressed, or has to be read whole for another reason. */
static const struct format *
divisible_format(int descriptor)
{
	uint8_t *opening = allocate(OPENING_SIZE + INPUT_PADDING, 1);
	const struct format *format = recognise_format(
		opening, read_padded(descriptor, opening, OPENING_SIZE, 0), &(struct error){ 0 });

	free(opening);
	return format && format->has_segments && format->find_boundary ? format : NULL;
}

static enum file_change
read_news(struct followed_file *followed, const struct following *following, int descriptor,
	  bool is_renamed)
{
	bool is_continued =
		followed->settled > 0 &&
		fingerprint_before(descriptor, followed->settled) == followed->fingerprint;
	bool is_rewritten = followed->settled > 0 && !is_continued && !is_renamed;
	size_t had = followed->pieces.count;

	if (followed->format && !followed->format->has_segments)
		return FILE_CHANGED;
	if (!is_continued) {
		followed_file_empty(followed, is_rewritten ? NULL : following);
		followed->format = divisible_format(descriptor);
	} else if (array_last(&followed->pieces)->stretch.end == UINT64_MAX) {
		retire(&followed->pieces.items[--followed->pieces.count], following);
	}
	while (followed->format && settle_piece(followed, following, descriptor))
		;
	read_rest(followed, following);
	array_each (piece, &followed->pieces)
		piece->path = followed->path;
	if (is_rewritten)
		return FILE_REWRITTEN;
	return had > 0 || followed->format ? FILE_CHANGED : FILE_SAME;
}

/* Opens the least finished of its names, since a compressed copy is whole only once that is gone.
 */
static int
open_any_name(const struct file *file, char **path, struct stat *status)
{
	for (size_t i = file->paths.count; i-- > 0;) {
		int descriptor =
			open(*path = file->paths.items[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);

		if (descriptor < 0)
			continue;
		if (fstat(descriptor, status) == 0 && S_ISREG(status->st_mode))
			return descriptor;
		close(descriptor);
	}
	return -1;
}

static uint64_t
stamp_of(const struct stat *status)
{
	return hash_mix(
		hash_mix(status->st_ino, (uint64_t) status->st_size),
		hash_mix((uint64_t) status->st_mtim.tv_sec, (uint64_t) status->st_mtim.tv_nsec));
}

enum file_change
followed_file_update(struct followed_file *followed, const struct following *following)
{
	struct stat status;
	char *path = followed->file.stem;
	int descriptor = open_any_name(&followed->file, &path, &status);
	bool was_gone = followed->file.is_gone;
	enum file_change change = FILE_SAME;

	followed->file.is_gone = descriptor < 0;
	if (descriptor < 0) {
		fail(&followed->error, "%s: %s", path, strerror(errno));
		return !was_gone && followed->pieces.count > 0 ? FILE_CHANGED : FILE_SAME;
	}
	if (path != followed->path || stamp_of(&status) != followed->stamp) {
		bool is_renamed = path != followed->path;

		followed->is_growing =
			is_unsealed(path) || (!is_renamed && followed->file.sequence == NONE);
		followed->path = path;
		followed->stamp = stamp_of(&status);
		followed->file.size = (uint64_t) status.st_size;
		change = read_news(followed, following, descriptor, is_renamed);
	}
	close(descriptor);
	return change;
}
