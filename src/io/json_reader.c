#include "io/json_reader.h"

#include "io/json_tokenizer.h"

#include <inttypes.h>
#include <math.h>

static const struct json_token end_token = { .text = "", .kind = JSON_END };

void
json_reader_open(struct json_reader *json, struct input *input)
{
	*json = (struct json_reader){ .tokenizer = json_tokenizer_new((struct json_source){
					      .input = input, .offset = input_offset(input) }) };
}

void
json_reader_open_ahead(struct json_reader *json, struct input *input)
{
	*json = (struct json_reader){
		.tokenizer = json_tokenizer_new((struct json_source){
			.input = input, .keeps = true, .offset = input_offset(input) })
	};
}

void
json_reader_open_bytes(struct json_reader *json, const void *bytes, size_t size, uint64_t offset)
{
	*json = (struct json_reader){ .tokenizer = json_tokenizer_new((struct json_source){
					      .bytes = bytes, .size = size, .offset = offset }) };
}

void
json_reader_close(struct json_reader *json)
{
	json_tokenizer_free(json->tokenizer);
	json->tokenizer = NULL;
}

static void
give_end(struct json_reader *json)
{
	json->next = &end_token;
	json->last = json->next + 1;
}

static void
stop(struct json_reader *json, enum json_state state, uint64_t offset, const char *cause)
{
	if (json->state == JSON_SOUND && state != JSON_SOUND) {
		json->state = state;
		fail(&json->error, "byte %" PRIu64 ": %s", offset, cause);
	}
	give_end(json);
}

/* Moves on by one batch, which may hold no tokens. */
static void
advance(struct json_reader *json)
{
	const struct json_batch *batch = json_tokenizer_batch(json->tokenizer);

	if (batch->is_last || json->state != JSON_SOUND) {
		stop(json, batch->ending, batch->stop, batch->cause);
		return;
	}
	batch = json_tokenizer_advance(json->tokenizer);
	json->next = json->last = batch->tokens.items;
	if (batch->tokens.count > 0)
		json->last += batch->tokens.count;
}

void
json_refill(struct json_reader *json)
{
	while (json->next == json->last)
		advance(json);
}

uint64_t
json_offset(const struct json_reader *json)
{
	const struct json_batch *batch = json_tokenizer_batch(json->tokenizer);

	if (json->last == &end_token + 1)
		return batch->offset + batch->bytes.count;
	return batch->offset + (json->next == batch->tokens.items ? 0 : json->next[-1].end);
}

bool
json_fail(struct json_reader *json, const char *format, ...)
{
	struct buffer cause = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&cause, format, arguments);
	va_end(arguments);
	stop(json, JSON_DAMAGED, json_offset(json), buffer_text(&cause));
	buffer_free(&cause);
	return false;
}

bool
json_finish(struct json_reader *json, struct error *error)
{
	while (json_next(json)->kind != JSON_END)
		;
	if (json->state != JSON_SOUND)
		*error = json->error;
	return json->state == JSON_SOUND;
}

static bool
expected(struct json_reader *json, const char *wanted, const struct json_token *found)
{
	if (found->kind == JSON_NULL)
		return false;
	if (found->kind == JSON_OBJECT || found->kind == JSON_ARRAY)
		return json_fail(json, "expected %s, not an %s", wanted,
				 found->kind == JSON_OBJECT ? "object" : "array");
	return json_fail(json, "expected %s, not '%.*s'", wanted, (int) MIN(found->size, 40),
			 found->text);
}

bool
json_enter(struct json_reader *json, enum json_kind kind)
{
	const struct json_token *token = json_next(json);

	return token->kind == kind ||
	       expected(json, kind == JSON_OBJECT ? "an object" : "an array", token);
}

/* Takes the batch's tokens until `depth` values have closed, and returns how many are left open. */
static size_t
skip_in_batch(struct json_reader *json, size_t depth)
{
	const struct json_token *token = json->next;

	for (; depth > 0 && token != json->last; token++) {
		depth += token->kind == JSON_OBJECT || token->kind == JSON_ARRAY;
		depth = token->kind == JSON_END ? 0 : depth - (token->kind == JSON_CLOSE);
	}
	json->next = token;
	return depth;
}

void
json_skip_rest(struct json_reader *json)
{
	for (size_t depth = 1; (depth = skip_in_batch(json, depth)) > 0;)
		advance(json);
}

void
json_capture(struct json_reader *json, struct buffer *buffer)
{
	const struct json_token *token = json_next(json);

	if (token->kind != JSON_OBJECT && token->kind != JSON_ARRAY) {
		buffer_append(buffer, token->text, token->size);
		return;
	}
	for (size_t depth = 1, from = token->end - 1; json->state == JSON_SOUND; from = 0) {
		const struct json_batch *batch = json_tokenizer_batch(json->tokenizer);

		depth = skip_in_batch(json, depth);
		buffer_append(buffer, batch->bytes.items + from,
			      (depth > 0 ? batch->bytes.count : json->next[-1].end) - from);
		if (depth == 0)
			break;
		advance(json);
	}
}

/* A number as digits times a power of ten. Digits beyond the nineteenth are dropped. */
struct decimal {
	uint64_t digits;
	int64_t power;
	bool negative;
};

static inline const char *
take_digits(const char *at, const char *end, struct decimal *number, bool after_point)
{
	for (; at < end && *at >= '0' && *at <= '9'; at++) {
		bool fits = number->digits < UINT64_C(1000000000000000000);

		if (fits)
			number->digits = number->digits * 10 + (uint64_t) (*at - '0');
		number->power += !fits - after_point;
	}
	return at;
}

static inline bool
parse_decimal(const struct json_token *token, struct decimal *number)
{
	const char *start = token->text, *end = start + token->size;

	*number = (struct decimal){ .negative = start < end && *start == '-' };
	start += number->negative;

	const char *at = take_digits(start, end, number, false);

	if (at == start)
		return false;
	if (at < end && *at == '.')
		at = take_digits(at + 1, end, number, true);
	if (end - at > 1 && (*at == 'e' || *at == 'E')) {
		struct decimal exponent = { .negative = at[1] == '-' };

		at = take_digits(at + 1 + (at[1] == '-' || at[1] == '+'), end, &exponent, false);
		number->power +=
			(int64_t) MIN(exponent.digits, 9999) * (exponent.negative ? -1 : 1);
	}
	return at == end;
}

static const uint64_t powers_of_ten[] = {
	1,
	10,
	100,
	1000,
	10000,
	100000,
	1000000,
	10000000,
	100000000,
	1000000000,
	10000000000,
	100000000000,
	1000000000000,
	10000000000000,
	100000000000000,
	1000000000000000,
	10000000000000000,
	100000000000000000,
	1000000000000000000,
	10000000000000000000U,
};

bool
json_to_scaled(const struct json_token *token, int power, int64_t *value)
{
	struct decimal number = { 0 };

	if (!json_to_natural(token, &number.digits) && !parse_decimal(token, &number))
		return false;
	number.power += power;

	size_t places = (size_t) llabs(number.power);
	uint64_t size = number.digits;

	if (places >= COUNT_OF(powers_of_ten))
		size = number.power > 0 && size > 0 ? UINT64_MAX : 0;
	else if (number.power < 0)
		size = (size + powers_of_ten[places] / 2) / powers_of_ten[places];
	else if (__builtin_mul_overflow(size, powers_of_ten[places], &size))
		return false;
	if (size > INT64_MAX)
		return false;
	*value = number.negative ? -(int64_t) size : (int64_t) size;
	return true;
}

bool
json_to_double(const struct json_token *token, double *value)
{
	struct decimal number;

	if (json_to_natural(token, &number.digits)) {
		*value = (double) (int64_t) number.digits;
		return true;
	}
	if (!parse_decimal(token, &number))
		return false;

	/* Exact for up to fifteen digits, and otherwise within a unit or two of the last place. */
	size_t places = (size_t) llabs(number.power);
	double scale = places < COUNT_OF(powers_of_ten) ? (double) powers_of_ten[places]
							: pow(10, (double) places);
	double size = (double) number.digits;

	if (number.digits > 0)
		size = number.power < 0 ? size / scale : size * scale;
	if (!isfinite(size))
		return false;
	*value = number.negative ? -size : size;
	return true;
}

int64_t
json_read_scaled(struct json_reader *json, int power, int64_t fallback)
{
	const struct json_token *token = json_next(json);
	struct decimal number;

	if (!json_to_scaled(token, power, &fallback))
		expected(json, parse_decimal(token, &number) ? "a smaller number" : "a number",
			 token);
	return fallback;
}

int64_t
json_read_integer(struct json_reader *json, int64_t fallback)
{
	return json_read_scaled(json, 0, fallback);
}

double
json_read_double(struct json_reader *json, double fallback)
{
	const struct json_token *token = json_next(json);

	if (!json_to_double(token, &fallback))
		expected(json, "a number", token);
	return fallback;
}

bool
json_read_bool(struct json_reader *json, bool fallback)
{
	if (json_peek(json) == JSON_NUMBER)
		return json_read_double(json, 0) != 0;

	const struct json_token *token = json_next(json);

	if (token->kind == JSON_TRUE || token->kind == JSON_FALSE)
		return token->kind == JSON_TRUE;
	expected(json, "true or false", token);
	return fallback;
}

const struct json_token *
json_read_text(struct json_reader *json)
{
	const struct json_token *token = json_next(json);

	if (token->kind == JSON_STRING || token->kind == JSON_NUMBER)
		return token;
	expected(json, "a string", token);
	return &end_token;
}

string_id
json_read_string(struct json_reader *json, struct strings *strings)
{
	const struct json_token *token = json_read_text(json);

	return strings_intern(strings, token->text, token->size);
}
