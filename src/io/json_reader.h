/* Reads JSON a token at a time, in bounded memory, from an input or from bytes.
 *
 * The first failure sticks: after it every token is JSON_END, every loop stops and every value is
 * its fallback, so a reader need check only once, with json_finish().
 *
 *	json_each_member (json, key)
 *		if (json_is(key, "length"))
 *			length = json_read_integer(json, 0);
 *		else
 *			json_skip(json);
 */
#ifndef TRAWL_IO_JSON_READER_H
#define TRAWL_IO_JSON_READER_H

#include "base/buffer.h"
#include "base/strings.h"
#include "io/input.h"

#include <string.h>

/* Deeper nesting is damage. A heap profile needs two levels for each frame of a stack. */
enum {
	JSON_DEPTH_LIMIT = 250000
};

enum json_kind {
	JSON_END, /* Of the input, or after a failure. */
	JSON_CLOSE,
	JSON_OBJECT,
	JSON_ARRAY,
	JSON_KEY,
	JSON_STRING,
	JSON_NUMBER,
	JSON_TRUE,
	JSON_FALSE,
	JSON_NULL,
};

/* A token and its text last until the next token is taken or peeked at. */
struct json_token {
	const char *text; /* Unescaped, never NULL, not NUL-terminated, perhaps not UTF-8. */
	uint32_t size;
	uint32_t end; /* Private. */
	enum json_kind kind;
};

enum json_state {
	JSON_SOUND,
	JSON_CUT,     /* The input ended inside a value. */
	JSON_DAMAGED, /* Bad syntax, a value of the wrong kind, or json_fail(). */
};

struct json_reader {
	enum json_state state;
	struct error error; /* "byte 120: expected a number", unless the state is JSON_SOUND. */

	const struct json_token *next, *last;
	struct json_tokenizer *tokenizer;
};

/* These skip a byte-order mark. `offset` is where in the file the bytes were, for messages. */
void json_reader_open(struct json_reader *json, struct input *input);
void json_reader_open_bytes(struct json_reader *json, const void *bytes, size_t size,
			    uint64_t offset);
/* Leaves all that it reads in the input's window, to be read again. */
void json_reader_open_ahead(struct json_reader *json, struct input *input);
void json_reader_close(struct json_reader *json);

/* Checks that nothing follows the value. Returns whether all was sound, and otherwise why not. */
bool json_finish(struct json_reader *json, struct error *error);

/* Where the token last taken ends. */
uint64_t json_offset(const struct json_reader *json);

/* Fails at that offset, unless the reader has failed already. Returns false. */
bool json_fail(struct json_reader *json, const char *format, ...) PRINTF_LIKE(2, 3);

/* The helpers of the inline functions. */
void json_refill(struct json_reader *json);
void json_skip_rest(struct json_reader *json); /* Of the object or array that is open. */
bool json_enter(struct json_reader *json, enum json_kind kind);

static inline enum json_kind
json_peek(struct json_reader *json)
{
	if (json->next == json->last)
		json_refill(json);
	return json->next->kind;
}

static inline const struct json_token *
json_next(struct json_reader *json)
{
	if (json->next == json->last)
		json_refill(json);
	return json->next++;
}

static inline bool
json_is(const struct json_token *token, const char *text)
{
	return token->size == strlen(text) && memcmp(token->text, text, strlen(text)) == 0;
}

static inline void
json_skip(struct json_reader *json)
{
	enum json_kind kind = json_next(json)->kind;

	if (kind == JSON_OBJECT || kind == JSON_ARRAY)
		json_skip_rest(json);
}

/* The next key of the open object, or NULL having closed it. */
static inline const struct json_token *
json_member(struct json_reader *json)
{
	const struct json_token *token = json_next(json);

	return token->kind == JSON_KEY ? token : NULL;
}

/* Whether the open array has another element. If not, closes it. */
static inline bool
json_element(struct json_reader *json)
{
	if (json_peek(json) > JSON_CLOSE)
		return true;
	json->next++;
	return false;
}

/* These loop over the next value, for which null counts as empty and any other kind fails. The
 * body must take or skip exactly one value. */
#define json_each_member(json, key)                                                           \
	for (const struct json_token *key = json_enter(json, JSON_OBJECT) ? json_member(json) \
									  : NULL;             \
	     (key); (key) = json_member(json))
#define json_each_element(json) \
	for (bool json_entered = json_enter(json, JSON_ARRAY); json_entered && json_element(json);)

/* These take a value. Null gives the fallback, and a value of the wrong kind fails. A number may
 * be written as a string. An integer is rounded to the nearest; json_read_scaled() first
 * multiplies it, exactly, by ten to the `power`. One that does not fit in 64 bits fails. */
int64_t json_read_integer(struct json_reader *json, int64_t fallback);
int64_t json_read_scaled(struct json_reader *json, int power, int64_t fallback);
double json_read_double(struct json_reader *json, double fallback);
bool json_read_bool(struct json_reader *json, bool fallback); /* Or a number. */

/* A string or the text of a number. Null is empty. */
const struct json_token *json_read_text(struct json_reader *json);
string_id json_read_string(struct json_reader *json, struct strings *strings);

/* Takes a value and appends it: an object or array as it was written, anything else as its text. */
void json_capture(struct json_reader *json, struct buffer *buffer);

/* As above, for a token in hand. They return false if its text is no number, or does not fit. */
bool json_to_scaled(const struct json_token *token, int power, int64_t *value);
bool json_to_double(const struct json_token *token, double *value);

/* The quick way for most numbers. False unless the token is up to fifteen digits and nothing else.
 */
static inline bool
json_to_natural(const struct json_token *token, uint64_t *value)
{
	uint64_t digits = 0;

	if (token->size == 0 || token->size > 15)
		return false;
	for (uint32_t i = 0; i < token->size; i++) {
		unsigned digit = (unsigned) token->text[i] - '0';

		if (digit > 9)
			return false;
		digits = digits * 10 + digit;
	}
	*value = digits;
	return true;
}

#endif
