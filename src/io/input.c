#include "io/input.h"

#include "base/array.h"

#include <string.h>

enum {
	CHUNK_SIZE = 256 * 1024,
	CHUNK_COUNT = 6,
	/* Room before a chunk for the unfinished end of the last, so that little is copied. */
	HEADROOM = 64 * 1024,
};

struct chunk {
	uint8_t *memory;
	size_t size; /* Less than CHUNK_SIZE only for the last. */
};

struct read_ahead {
	struct source *source;
	uint64_t memory_limit;
	struct chunk chunks[CHUNK_COUNT];
	ARRAY(uint8_t) joined; /* The window, when what it keeps outgrows the headroom. */
	bool in_joined;

	pthread_t thread;
	bool wants_thread, threaded;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	size_t filled, taken; /* The window may still be using the last two chunks taken. */
	bool closing;
};

static const uint8_t empty_window[INPUT_PADDING];

/* Returns false when the chunk was the last. */
static bool
fill(struct read_ahead *ahead, struct chunk *chunk)
{
	if (!chunk->memory)
		chunk->memory = reallocate(NULL, HEADROOM + CHUNK_SIZE + INPUT_PADDING, 1);
	chunk->size = source_read(ahead->source, chunk->memory + HEADROOM, CHUNK_SIZE);
	memset(chunk->memory + HEADROOM + chunk->size, 0, INPUT_PADDING);
	return chunk->size == CHUNK_SIZE;
}

static void *
keep_filling(void *context)
{
	struct read_ahead *ahead = context;

	pthread_mutex_lock(&ahead->lock);
	for (bool more = true; more && !ahead->closing;) {
		if (ahead->filled + 2 >= ahead->taken + CHUNK_COUNT) {
			pthread_cond_wait(&ahead->changed, &ahead->lock);
			continue;
		}
		pthread_mutex_unlock(&ahead->lock);
		more = fill(ahead, &ahead->chunks[ahead->filled % CHUNK_COUNT]);
		pthread_mutex_lock(&ahead->lock);
		ahead->filled++;
		pthread_cond_signal(&ahead->changed);
	}
	pthread_mutex_unlock(&ahead->lock);
	return NULL;
}

static struct chunk *
take_chunk(struct read_ahead *ahead)
{
	struct chunk *chunk =
		&ahead->chunks[ahead->taken % (ahead->wants_thread ? CHUNK_COUNT : 2)];

	/* A file of one chunk is not worth a thread. */
	if (ahead->taken == 1 && ahead->wants_thread)
		ahead->threaded = thread_start(&ahead->thread, keep_filling, ahead);
	if (!ahead->threaded) {
		fill(ahead, chunk);
		ahead->filled = ++ahead->taken;
		return chunk;
	}
	pthread_mutex_lock(&ahead->lock);
	while (ahead->filled == ahead->taken)
		pthread_cond_wait(&ahead->changed, &ahead->lock);
	ahead->taken++;
	pthread_cond_signal(&ahead->changed);
	pthread_mutex_unlock(&ahead->lock);
	return chunk;
}

bool
input_open(struct input *input, const char *path, struct stretch stretch, uint64_t memory_limit,
	   struct progress *progress, struct error *error)
{
	struct source *source = source_open(path, stretch, progress, error);

	if (!source)
		return false;
	*input = (struct input){
		.at = empty_window,
		.end = empty_window,
		.stop_at = PRESSURE_HIGH,
		.end_offset = stretch.start,
		.ahead = allocate(1, sizeof(*input->ahead)),
	};
	input->ahead->source = source;
	/* Whoever divided a file has given every core a piece. */
	input->ahead->wants_thread = !stretch.end && thread_limit() > 1;
	input->ahead->memory_limit = memory_limit;
	pthread_mutex_init(&input->ahead->lock, NULL);
	pthread_cond_init(&input->ahead->changed, NULL);
	return true;
}

void
input_close(struct input *input)
{
	struct read_ahead *ahead = input->ahead;

	if (ahead->threaded) {
		source_stop(ahead->source);
		pthread_mutex_lock(&ahead->lock);
		ahead->closing = true;
		pthread_cond_signal(&ahead->changed);
		pthread_mutex_unlock(&ahead->lock);
		pthread_join(ahead->thread, NULL);
	}
	pthread_cond_destroy(&ahead->changed);
	pthread_mutex_destroy(&ahead->lock);
	source_close(ahead->source);
	for (size_t i = 0; i < CHUNK_COUNT; i++)
		free(ahead->chunks[i].memory);
	array_free(&ahead->joined);
	free(ahead);
	input->ahead = NULL;
}

static void
join(struct input *input, const struct chunk *chunk)
{
	struct read_ahead *ahead = input->ahead;
	size_t kept = input_size(input);

	if (ahead->in_joined && input->at != ahead->joined.items)
		memmove(ahead->joined.items, input->at, kept);
	array_reserve(&ahead->joined, kept + chunk->size + INPUT_PADDING);
	if (!ahead->in_joined)
		memcpy(ahead->joined.items, input->at, kept);
	memcpy(ahead->joined.items + kept, chunk->memory + HEADROOM, chunk->size + INPUT_PADDING);
	input->at = ahead->joined.items;
}

enum pressure
input_check_memory(struct input *input)
{
	enum pressure now = budget_pressure(input->ahead->memory_limit,
					    input->owed ? input->owed(input->debtor) : 0);

	return input->pressure = MAX(input->pressure, now);
}

static void
watch_memory(struct input *input)
{
	bool was_easy = input->pressure == PRESSURE_NONE;

	if (input_check_memory(input) == PRESSURE_NONE || !was_easy)
		return;

	uint64_t size = source_size(input->ahead->source);

	input->pressed_at = input_offset(input);
	input->pressed_share = size ? (double) input->pressed_at / (double) size : 0;
}

bool
input_more(struct input *input)
{
	struct read_ahead *ahead = input->ahead;
	size_t kept = input_size(input);

	if (input->ending != SOURCE_FLOWING)
		return false;
	if (input->between)
		input->between(input->context);
	if (ahead->taken > 0 && input->pressure < input->stop_at)
		watch_memory(input);
	if (input->pressure >= input->stop_at)
		return false;

	struct chunk *chunk = take_chunk(ahead);

	if (kept > HEADROOM)
		join(input, chunk);
	else
		input->at = memcpy(chunk->memory + HEADROOM - kept, input->at, kept);
	ahead->in_joined = kept > HEADROOM;
	if (!ahead->in_joined)
		array_free(&ahead->joined);
	input->end = input->at + kept + chunk->size;
	input->end_offset += chunk->size;
	if (chunk->size < CHUNK_SIZE)
		input->ending = source_end(ahead->source, &input->why);
	return chunk->size > 0;
}

bool
input_want(struct input *input, size_t size)
{
	while (input_size(input) < size)
		if (!input_more(input))
			return false;
	return true;
}
