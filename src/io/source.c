#include "io/source.h"

#include "base/bytes.h"
#include "io/expansion.h"
#include "io/regular.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
	MAGIC_SIZE = 4,
	PACKED_SIZE = 64 * 1024,
	MOST_LAYERS = 4, /* The file, and what object stores have been known to wrap around it. */
	WAIT_MILLISECONDS = 50,
	GZIP_WINDOW = MAX_WBITS + 16,
};

/* The file itself, or a decompressor of the layer below it. */
struct layer {
	size_t (*read)(struct source *source, struct layer *layer, uint8_t *bytes, size_t size);
	uint8_t magic[MAGIC_SIZE]; /* Its first bytes, read early to see what they are. */
	size_t magic_size, magic_used;
	bool ended;

	ZSTD_inBuffer packed;
	struct expansion expansion;
	bool between_frames;
	z_stream gzip;
	ZSTD_DStream *zstd;
};

struct source {
	int descriptor;
	uint64_t left;           /* In the stretch. */
	uint64_t file_size;      /* 0 for a pipe. */
	uint64_t read, unpacked; /* From the file, and by the caller. */
	atomic_uint_fast64_t size;
	struct progress *progress;
	atomic_bool stopped;
	struct layer layers[MOST_LAYERS];
	size_t layer_count;
	enum source_end end;
	struct error why;
};

/* The first cause stands, since the layers above only see its effect. */
static void
end_layer(struct source *source, struct layer *layer, enum source_end end, const char *what,
	  const char *cause)
{
	layer->ended = true;
	if (source->end != SOURCE_FLOWING || end == SOURCE_ENDED)
		return;
	source->end = end;
	fail(&source->why, "%s%s", what, cause);
}

/* How much of the file has been used. */
static uint64_t
stored_bytes(const struct source *source)
{
	const ZSTD_inBuffer *packed = &source->layers[1].packed;

	return source->read - (packed->size - packed->pos);
}

/* Every layer is held to this, since the one above may make nothing of what it is given. */
static void
refuse_bomb(struct source *source, struct layer *layer, size_t size)
{
	unsigned limit = layer == &source->layers[1] && !layer->zstd ? GZIP_EXPANSION_LIMIT
								     : EXPANSION_LIMIT;

	if (expands_beyond(&layer->expansion, size, stored_bytes(source), limit))
		end_layer(source, layer, SOURCE_FAILED,
			  "this looks like a decompression bomb (if it is none, unpack it into a "
			  "pipe): it grows more than ",
			  limit == EXPANSION_LIMIT ? "3,000 times" : "300 times");
}

static size_t
read_layer(struct source *source, struct layer *layer, uint8_t *bytes, size_t size)
{
	size_t done = MIN(size, layer->magic_size - layer->magic_used);

	memcpy(bytes, layer->magic + layer->magic_used, done);
	layer->magic_used += done;
	while (done < size && !layer->ended)
		done += layer->read(source, layer, bytes + done, size - done);
	if (layer != source->layers)
		refuse_bomb(source, layer, done);
	return done;
}

static size_t
read_file(struct source *source, struct layer *layer, uint8_t *bytes, size_t size)
{
	struct pollfd wait = { .fd = source->descriptor, .events = POLLIN };

	if (source->stopped || is_cancelled(source->progress)) {
		end_layer(source, layer, SOURCE_STOPPED, "stopped", "");
		return 0;
	}
	if (poll(&wait, 1, WAIT_MILLISECONDS) <= 0)
		return 0;

	ssize_t count = read(source->descriptor, bytes, MIN(size, source->left));

	if (count == 0)
		layer->ended = true;
	if (count < 0 && errno != EINTR && errno != EAGAIN)
		end_layer(source, layer, SOURCE_FAILED, "cannot read: ", strerror(errno));
	if (count > 0 && source->progress)
		source->progress->done += (uint64_t) count;
	source->left -= (size_t) MAX(count, 0);
	source->read += (size_t) MAX(count, 0);
	return (size_t) MAX(count, 0);
}

static void
refill(struct source *source, struct layer *layer)
{
	if (layer->packed.pos < layer->packed.size)
		return;
	layer->packed.size = read_layer(source, layer - 1, (void *) layer->packed.src, PACKED_SIZE);
	layer->packed.pos = 0;
}

static void
run_dry(struct source *source, struct layer *layer)
{
	end_layer(source, layer, layer->between_frames ? SOURCE_ENDED : SOURCE_CUT,
		  "the compressed data is cut off", "");
}

static size_t
read_gzip(struct source *source, struct layer *layer, uint8_t *bytes, size_t size)
{
	z_stream *gzip = &layer->gzip;
	uint8_t *packed = (void *) layer->packed.src;

	refill(source, layer);
	/* Block devices and tar leave zeros after the last member. */
	while (layer->between_frames && layer->packed.pos < layer->packed.size &&
	       packed[layer->packed.pos] == 0)
		layer->packed.pos++;
	gzip->next_in = packed + layer->packed.pos;
	gzip->avail_in = (uInt) (layer->packed.size - layer->packed.pos);
	gzip->next_out = bytes;
	gzip->avail_out = (uInt) MIN(size, UINT32_MAX);

	int status = inflate(gzip, Z_NO_FLUSH);

	layer->packed.pos = layer->packed.size - gzip->avail_in;
	if (status == Z_OK || status == Z_STREAM_END)
		layer->between_frames = status == Z_STREAM_END;
	else if (status != Z_BUF_ERROR)
		end_layer(source, layer, SOURCE_FAILED,
			  "the gzip data is damaged: ", gzip->msg ? gzip->msg : zError(status));
	else if (layer->packed.size == 0)
		run_dry(source, layer);
	if (status == Z_STREAM_END)
		inflateReset(gzip);
	return (size_t) (gzip->next_out - bytes);
}

static size_t
read_zstd(struct source *source, struct layer *layer, uint8_t *bytes, size_t size)
{
	ZSTD_outBuffer out = { bytes, size, 0 };

	refill(source, layer);

	size_t status = ZSTD_decompressStream(layer->zstd, &out, &layer->packed);

	if (ZSTD_isError(status))
		end_layer(source, layer, SOURCE_FAILED,
			  "the zstd data is damaged: ", ZSTD_getErrorName(status));
	else if (layer->packed.size == 0 && out.pos == 0)
		run_dry(source, layer);
	else
		layer->between_frames = status == 0;
	return out.pos;
}

/* Looks at the top layer's first bytes, and covers it with a decompressor if they call for one. */
static bool
unwrap(struct source *source)
{
	struct layer *top = &source->layers[source->layer_count - 1], *next = top + 1;
	uint8_t magic[MAGIC_SIZE] = { 0 };

	top->magic_size = read_layer(source, top, magic, MAGIC_SIZE);
	memcpy(top->magic, magic, MAGIC_SIZE);
	if (source->layer_count == MOST_LAYERS)
		return false;

	uint32_t word = load_u32(magic);
	bool is_zstd = word == ZSTD_MAGICNUMBER ||
		       (word & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;

	if (magic[0] == 0x1f && magic[1] == 0x8b && inflateInit2(&next->gzip, GZIP_WINDOW) == Z_OK)
		next->read = read_gzip;
	else if (is_zstd && (next->zstd = ZSTD_createDStream()))
		next->read = read_zstd;
	else
		return false;
	next->packed.src = reallocate(NULL, PACKED_SIZE, 1);
	source->layer_count++;
	return true;
}

static int
open_path(const char *path, bool is_regular, struct error *error)
{
	if (is_regular)
		return open_regular(path, error);

	/* A named pipe must not block here, where nothing could cancel it. */
	int descriptor = strcmp(path, "-") == 0
				 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				 : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (descriptor < 0)
		fail(error, "%s", strerror(errno));
	return descriptor;
}

struct source *
source_open(const char *path, struct stretch stretch, struct progress *progress,
	    struct error *error)
{
	int descriptor = open_path(path, stretch.is_regular, error);
	struct stat status;

	if (descriptor < 0)
		return NULL;

	struct source *source = allocate(1, sizeof(*source));

	source->descriptor = descriptor;
	source->progress = progress;
	if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
		source->file_size = (uint64_t) status.st_size;
	source->layers[source->layer_count++].read = read_file;
	source->left = stretch.end ? stretch.end - stretch.start : UINT64_MAX;
	if (stretch.start > 0)
		lseek(descriptor, (off_t) stretch.start, SEEK_SET);
	while (!stretch.end && unwrap(source))
		continue;
	return source;
}

void
source_close(struct source *source)
{
	for (size_t i = 1; i < source->layer_count; i++) {
		struct layer *layer = &source->layers[i];

		if (layer->zstd)
			ZSTD_freeDStream(layer->zstd);
		else
			inflateEnd(&layer->gzip);
		free((void *) layer->packed.src);
	}
	close(source->descriptor);
	free(source);
}

size_t
source_read(struct source *source, uint8_t *bytes, size_t size)
{
	size = read_layer(source, &source->layers[source->layer_count - 1], bytes, size);
	source->unpacked += size;
	source->size =
		(uint64_t) ((double) source->unpacked / (double) MAX(stored_bytes(source), 1) *
			    (double) source->file_size);
	return size;
}

uint64_t
source_size(const struct source *source)
{
	return source->size;
}

enum source_end
source_end(const struct source *source, struct error *why)
{
	if (source->end == SOURCE_FLOWING)
		return source->layers[source->layer_count - 1].ended ? SOURCE_ENDED
								     : SOURCE_FLOWING;
	*why = source->why;
	return source->end;
}

void
source_stop(struct source *source)
{
	source->stopped = true;
}
