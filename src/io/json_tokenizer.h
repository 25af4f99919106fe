/* Turns JSON into batches of tokens, on a second thread if there is much of it. This is the lower
 * half of json_reader.h. */
#ifndef TRAWL_IO_JSON_TOKENIZER_H
#define TRAWL_IO_JSON_TOKENIZER_H

#include "base/array.h"
#include "io/json_reader.h"

/* A stretch of the input, and the tokens that end in it. */
struct json_batch {
	ARRAY(char) bytes;
	uint64_t offset;
	ARRAY(struct json_token) tokens; /* Their `end` counts from `offset`. */

	bool is_last;
	enum json_state ending; /* Of the last; unless sound, `cause` applies at `stop`. */
	char *cause;
	uint64_t stop;

	struct buffer unescaped; /* The text of tokens that is not in `bytes`. */
};

/* Reads `input`, or if that is NULL the bytes. `keeps` leaves what is read in the window. */
struct json_source {
	struct input *input;
	bool keeps;
	const uint8_t *bytes;
	size_t size;
	uint64_t offset;
};

struct json_tokenizer *json_tokenizer_new(struct json_source source);
void json_tokenizer_free(struct json_tokenizer *tokenizer);

/* The batch in hand, which at first is empty. */
const struct json_batch *json_tokenizer_batch(const struct json_tokenizer *tokenizer);

/* Gives that up for the next. It must not be the last. */
const struct json_batch *json_tokenizer_advance(struct json_tokenizer *tokenizer);

#endif
