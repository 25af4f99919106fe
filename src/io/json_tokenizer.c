#include "io/json_tokenizer.h"

#include <yajl/yajl_parse.h>

enum {
	BATCH_COUNT = 8,
	BATCH_SIZE = 64 * 1024,
	LARGEST_BATCH = 256 * 1024 * 1024,
	BATCHES_BEFORE_THREAD = 8,
};

/* What only the tokenizing thread touches. */
struct lexer {
	yajl_handle parser;
	struct json_batch *batch;
	uint32_t depth;
	bool has_stopped;
};

/* The caller's thread does all the reading, so the other never blocks on a pipe. */
struct json_tokenizer {
	struct json_source source;
	size_t position; /* In the bytes, or in the window. */
	size_t batch_size;
	bool is_drained;

	struct json_batch *batches[BATCH_COUNT];
	size_t loaded, tokenized, current; /* Counts of batches, and the number of one. */
	struct lexer *lexer;

	bool threaded, closing;
	pthread_t thread;
	pthread_mutex_t lock;
	pthread_cond_t changed;
};

static inline int
add_token(struct lexer *lexer, enum json_kind kind, const char *text, size_t size)
{
	uint32_t end = (uint32_t) yajl_get_bytes_consumed(lexer->parser);

	array_push(&lexer->batch->tokens, (struct json_token){ text, (uint32_t) size, end, kind });
	return true;
}

/* Text with escapes, or that spans two batches, is in a buffer that yajl will reuse. */
static inline int
add_text(struct lexer *lexer, enum json_kind kind, const void *text, size_t size)
{
	struct json_batch *batch = lexer->batch;

	if ((uintptr_t) text - (uintptr_t) batch->bytes.items < batch->bytes.count)
		return add_token(lexer, kind, text, size);
	buffer_append(&batch->unescaped, text, size);
	return add_token(lexer, kind, NULL, size);
}

static int
on_null(void *lexer)
{
	return add_token(lexer, JSON_NULL, "null", 4);
}

static int
on_boolean(void *lexer, int value)
{
	return value ? add_token(lexer, JSON_TRUE, "true", 4)
		     : add_token(lexer, JSON_FALSE, "false", 5);
}

static int
on_number(void *lexer, const char *text, size_t size)
{
	return add_text(lexer, JSON_NUMBER, text, size);
}

static int
on_string(void *lexer, const unsigned char *text, size_t size)
{
	return add_text(lexer, JSON_STRING, text, size);
}

static int
on_key(void *lexer, const unsigned char *text, size_t size)
{
	return add_text(lexer, JSON_KEY, text, size);
}

static int
open_value(struct lexer *lexer, enum json_kind kind)
{
	return ++lexer->depth <= JSON_DEPTH_LIMIT && add_token(lexer, kind, "", 0);
}

static int
on_object(void *lexer)
{
	return open_value(lexer, JSON_OBJECT);
}

static int
on_array(void *lexer)
{
	return open_value(lexer, JSON_ARRAY);
}

static int
on_close(void *context)
{
	struct lexer *lexer = context;

	lexer->depth--;
	return add_token(lexer, JSON_CLOSE, "", 0);
}

static const yajl_callbacks callbacks = {
	.yajl_null = on_null,
	.yajl_boolean = on_boolean,
	.yajl_number = on_number,
	.yajl_string = on_string,
	.yajl_start_map = on_object,
	.yajl_map_key = on_key,
	.yajl_end_map = on_close,
	.yajl_start_array = on_array,
	.yajl_end_array = on_close,
};

static char *
describe_damage(const struct lexer *lexer)
{
	if (lexer->depth > JSON_DEPTH_LIMIT)
		return format_string("JSON nested more than %d deep", JSON_DEPTH_LIMIT);

	/* "lexical error: invalid char in json text.\n" */
	char *message = (char *) yajl_get_error(lexer->parser, false, NULL, 0);
	const char *colon = strstr(message, ": "), *cause = colon ? colon + 2 : message;
	char *description = format_string("bad JSON: %.*s", (int) strcspn(cause, ".\n"), cause);

	yajl_free_error(lexer->parser, (unsigned char *) message);
	return description;
}

static void
point_at_unescaped(struct json_batch *batch)
{
	const char *text = buffer_text(&batch->unescaped);

	array_each (token, &batch->tokens)
		if (!token->text) {
			token->text = text;
			text += token->size;
		}
}

static void
tokenize(struct lexer *lexer, struct json_batch *batch)
{
	if (lexer->has_stopped)
		return;
	lexer->batch = batch;
	batch->tokens.count = 0;
	if (batch->unescaped.size > 0)
		buffer_truncate(&batch->unescaped, 0);
	if (yajl_parse(lexer->parser, (const unsigned char *) batch->bytes.items,
		       batch->bytes.count) != yajl_status_ok) {
		batch->is_last = true;
		batch->ending = JSON_DAMAGED;
		batch->cause = describe_damage(lexer);
		batch->stop = batch->offset + yajl_get_bytes_consumed(lexer->parser);
	} else if (batch->is_last &&
		   (lexer->depth > 0 || yajl_complete_parse(lexer->parser) != yajl_status_ok)) {
		batch->ending = JSON_CUT;
		batch->cause = copy_string("the JSON is cut off");
		batch->stop = batch->offset + batch->bytes.count;
	}
	lexer->has_stopped = batch->is_last;
	point_at_unescaped(batch);
}

static void *
keep_tokenizing(void *context)
{
	struct json_tokenizer *tokenizer = context;

	pthread_mutex_lock(&tokenizer->lock);
	while (!tokenizer->closing) {
		if (tokenizer->tokenized == tokenizer->loaded) {
			pthread_cond_wait(&tokenizer->changed, &tokenizer->lock);
			continue;
		}
		pthread_mutex_unlock(&tokenizer->lock);
		tokenize(tokenizer->lexer, tokenizer->batches[tokenizer->tokenized % BATCH_COUNT]);
		pthread_mutex_lock(&tokenizer->lock);
		tokenizer->tokenized++;
		pthread_cond_signal(&tokenizer->changed);
	}
	pthread_mutex_unlock(&tokenizer->lock);
	return NULL;
}

/* Copies the next stretch of the source into a batch. */
static void
load(struct json_tokenizer *tokenizer)
{
	struct json_source *source = &tokenizer->source;
	struct json_batch **slot = &tokenizer->batches[tokenizer->loaded % BATCH_COUNT];
	struct json_batch *batch = *slot ? *slot : (*slot = allocate(1, sizeof(**slot)));
	struct input *input = source->input;

	if (input) {
		input_want(input, tokenizer->position + tokenizer->batch_size);
		source->bytes = input->at;
		source->size = input_size(input);
	}

	size_t size = MIN(source->size - tokenizer->position, tokenizer->batch_size);

	array_reserve(&batch->bytes, size + 1);
	memcpy(batch->bytes.items, source->bytes + tokenizer->position, size);
	if (tokenizer->loaded == 1 && size >= 3 &&
	    memcmp(batch->bytes.items, "\xef\xbb\xbf", 3) == 0)
		memset(batch->bytes.items, ' ', 3);
	batch->bytes.count = size;
	batch->offset = source->offset;
	batch->is_last = tokenizer->is_drained = size < tokenizer->batch_size;
	source->offset += size;
	if (input && !source->keeps)
		input->at += size;
	else
		tokenizer->position += size;

	pthread_mutex_lock(&tokenizer->lock);
	tokenizer->loaded++;
	pthread_cond_signal(&tokenizer->changed);
	pthread_mutex_unlock(&tokenizer->lock);
}

static void
await_current(struct json_tokenizer *tokenizer)
{
	while (!tokenizer->is_drained && tokenizer->loaded < tokenizer->current + BATCH_COUNT)
		load(tokenizer);
	pthread_mutex_lock(&tokenizer->lock);
	while (tokenizer->tokenized <= tokenizer->current)
		pthread_cond_wait(&tokenizer->changed, &tokenizer->lock);
	pthread_mutex_unlock(&tokenizer->lock);
}

const struct json_batch *
json_tokenizer_batch(const struct json_tokenizer *tokenizer)
{
	return tokenizer->batches[tokenizer->current % BATCH_COUNT];
}

const struct json_batch *
json_tokenizer_advance(struct json_tokenizer *tokenizer)
{
	if (++tokenizer->current == BATCHES_BEFORE_THREAD && thread_limit() > 1)
		tokenizer->threaded = thread_start(&tokenizer->thread, keep_tokenizing, tokenizer);
	if (tokenizer->threaded) {
		await_current(tokenizer);
	} else {
		load(tokenizer);
		tokenize(tokenizer->lexer,
			 tokenizer->batches[tokenizer->tokenized++ % BATCH_COUNT]);
	}

	const struct json_batch *batch = json_tokenizer_batch(tokenizer);

	/* yajl scans an unfinished token anew with each batch, so a long one needs them to grow. */
	tokenizer->batch_size = batch->tokens.count > 0
					? BATCH_SIZE
					: MIN(2 * batch->bytes.count + 1, (size_t) LARGEST_BATCH);
	return batch;
}

struct json_tokenizer *
json_tokenizer_new(struct json_source source)
{
	struct json_tokenizer *tokenizer = allocate(1, sizeof(*tokenizer));

	tokenizer->source = source;
	tokenizer->batch_size = BATCH_SIZE;
	tokenizer->batches[0] = allocate(1, sizeof(*tokenizer->batches[0]));
	tokenizer->batches[0]->offset = source.offset;
	tokenizer->loaded = tokenizer->tokenized = 1;
	tokenizer->lexer = allocate(1, sizeof(*tokenizer->lexer));
	tokenizer->lexer->parser = yajl_alloc(&callbacks, NULL, tokenizer->lexer);
	yajl_config(tokenizer->lexer->parser, yajl_dont_validate_strings, 1);
	pthread_mutex_init(&tokenizer->lock, NULL);
	pthread_cond_init(&tokenizer->changed, NULL);
	return tokenizer;
}

void
json_tokenizer_free(struct json_tokenizer *tokenizer)
{
	if (tokenizer->threaded) {
		pthread_mutex_lock(&tokenizer->lock);
		tokenizer->closing = true;
		pthread_cond_signal(&tokenizer->changed);
		pthread_mutex_unlock(&tokenizer->lock);
		pthread_join(tokenizer->thread, NULL);
	}
	for (size_t i = 0; i < BATCH_COUNT && tokenizer->batches[i]; i++) {
		struct json_batch *batch = tokenizer->batches[i];

		array_free(&batch->bytes);
		array_free(&batch->tokens);
		buffer_free(&batch->unescaped);
		free(batch->cause);
		free(batch);
	}
	pthread_cond_destroy(&tokenizer->changed);
	pthread_mutex_destroy(&tokenizer->lock);
	yajl_free(tokenizer->lexer->parser);
	free(tokenizer->lexer);
	free(tokenizer);
}
