#include "formats/pieces.h"

#include <fcntl.h>
#include <unistd.h>

enum {
	SMALLEST_PIECE = 4 << 20,
	/* Pieces cannot share a tight budget fairly. A file this many times smaller will fit. */
	BUDGET_MARGIN = 4,
	/* Stacks written out as text take at least this many times the room that they do in a part.
	 */
	VERBOSITY = 16,
};

struct division {
	struct pieces *pieces;
	const struct load_request *request;
	struct progress *progress;
};

size_t
read_padded(int descriptor, uint8_t *bytes, size_t size, uint64_t offset)
{
	ssize_t count = pread(descriptor, bytes, size, (off_t) offset);

	size = (size_t) MAX(count, 0);
	memset(bytes + size, 0, INPUT_PADDING);
	return size;
}

static bool
can_divide(const struct format *format, const struct file *file, uint64_t budget,
	   const struct excerpt *excerpt)
{
	if (!format || !format->find_boundary)
		return false;

	uint64_t size = file->size / (format->is_verbose ? VERBOSITY : 1);

	return size <= budget / BUDGET_MARGIN &&
	       (!excerpt || !format->can_be_sifted || excerpt_keeps_all(excerpt, size));
}

/* `piece` is what all the pieces have in common. */
static void
divide(struct pieces *pieces, struct segment piece, int descriptor, size_t count)
{
	uint8_t *bytes = reallocate(NULL, BOUNDARY_SEARCH_SIZE + INPUT_PADDING, 1);

	for (size_t i = 1; i < count; i++) {
		uint64_t offset = piece.file->size / count * i;
		const uint8_t *boundary = piece.format->find_boundary(
			bytes, read_padded(descriptor, bytes, BOUNDARY_SEARCH_SIZE, offset));

		if (!boundary)
			continue;
		piece.stretch.end = offset + (uint64_t) (boundary - bytes);
		array_push(&pieces->segments, piece);
		piece.stretch = (struct stretch){ .start = piece.stretch.end, .end = UINT64_MAX };
	}
	if (pieces->segments.count > 0)
		array_push(&pieces->segments, piece);
	free(bytes);
}

static void
read_piece(void *context, size_t item)
{
	struct division *division = context;

	segment_read(&division->pieces->segments.items[item], READ_EVERYTHING, division->request,
		     division->progress);
}

/* A boundary is only a guess until the piece before it has ended exactly there. */
static bool
pieces_fit(const struct pieces *pieces)
{
	const char *run = NULL;

	array_each (piece, &pieces->segments) {
		const struct part *part = piece->part;
		bool is_last = piece == array_last(&pieces->segments);

		if (!part || piece->hit_limit ||
		    part->integrity > (is_last ? TRACE_CUT : TRACE_WHOLE))
			return false;
		if (part->run && run && strcmp(run, strings_text(&part->strings, part->run)) != 0)
			return false;
		if (part->run)
			run = strings_text(&part->strings, part->run);
	}
	return pieces->segments.count > 0;
}

static void
note_skipped_lines(const struct pieces *pieces)
{
	const struct segment *last = array_last(&pieces->segments);
	struct skipped skipped = { 0 };

	array_each (piece, &pieces->segments)
		skipped_append(&skipped, &piece->skipped);
	skipped_note(&skipped, last->part, last->path);
}

bool
read_in_pieces(struct pieces *pieces, const struct file *file, const struct load_request *request,
	       const struct excerpt *excerpt, struct progress *progress)
{
	size_t count = MIN(thread_limit(), file->size / SMALLEST_PIECE);

	*pieces = (struct pieces){ 0 };
	if (count < 2 || file->paths.count > 1)
		return false;

	int descriptor = open(file->paths.items[0], O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (descriptor < 0)
		return false;

	uint8_t *opening = allocate(OPENING_SIZE + INPUT_PADDING, 1);
	const struct format *format = recognise_format(
		opening, read_padded(descriptor, opening, OPENING_SIZE, 0), &(struct error){ 0 });

	if (can_divide(format, file, request->max_memory, excerpt))
		divide(pieces,
		       (struct segment){ .file = file, .format = format, .opening = opening },
		       descriptor, count);
	close(descriptor);
	if (progress)
		progress->total = file->size;
	parallel_for(pieces->segments.count, read_piece,
		     &(struct division){ pieces, request, progress });
	free(opening);
	if (pieces_fit(pieces)) {
		note_skipped_lines(pieces);
		return true;
	}
	array_each (piece, &pieces->segments)
		segment_clear(piece);
	array_free(&pieces->segments);
	if (progress)
		progress->done = progress->total = 0;
	return false;
}
