#include "formats/pieces.h"

#include <fcntl.h>
#include <unistd.h>

enum {
	SMALLEST_PIECE = 4 << 20,
	OPENING_SIZE = 256 << 10,
	SEARCH_SIZE = 1280 << 10,
	/* Pieces cannot share a tight budget fairly. A file this many times smaller will fit. */
	BUDGET_MARGIN = 4,
};

struct division {
	struct pieces *pieces;
	const struct load_request *request;
	struct progress *progress;
};

static size_t
read_at(int descriptor, uint8_t *bytes, size_t size, uint64_t offset)
{
	ssize_t count = pread(descriptor, bytes, size, (off_t) offset);

	size = (size_t) MAX(count, 0);
	memset(bytes + size, 0, INPUT_PADDING);
	return size;
}

static void
divide(struct pieces *pieces, const struct file *file, int descriptor, size_t count)
{
	uint8_t *bytes = reallocate(NULL, SEARCH_SIZE + INPUT_PADDING, 1);
	struct error ignored;
	const struct format *format =
		recognise_format(bytes, read_at(descriptor, bytes, OPENING_SIZE, 0), &ignored);
	struct segment piece = { .file = file, .format = format };

	for (size_t i = 1; format && format->find_boundary && i < count; i++) {
		uint64_t offset = file->size / count * i;
		const uint8_t *boundary = format->find_boundary(
			bytes, read_at(descriptor, bytes, SEARCH_SIZE, offset));

		if (!boundary)
			continue;
		piece.stretch.end = offset + (uint64_t) (boundary - bytes);
		array_push(&pieces->segments, piece);
		piece.stretch = (struct stretch){ piece.stretch.end, UINT64_MAX };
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

bool
read_in_pieces(struct pieces *pieces, const struct file *file, const struct load_request *request,
	       struct progress *progress)
{
	size_t count = MIN(thread_limit(), file->size / SMALLEST_PIECE);

	*pieces = (struct pieces){ 0 };
	if (count < 2 || file->paths.count > 1 || file->size > request->max_memory / BUDGET_MARGIN)
		return false;

	int descriptor = open(file->paths.items[0], O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	if (descriptor < 0)
		return false;
	divide(pieces, file, descriptor, count);
	close(descriptor);
	if (progress)
		progress->total = file->size;
	parallel_for(pieces->segments.count, read_piece,
		     &(struct division){ pieces, request, progress });
	if (pieces_fit(pieces))
		return true;
	array_each (piece, &pieces->segments)
		segment_clear(piece);
	array_free(&pieces->segments);
	if (progress)
		progress->done = progress->total = 0;
	return false;
}
