/* A window that slides over a source, which another thread reads and inflates ahead. A reader
 * parses in place from `at` to `end`, moves `at` past what it has finished with, and asks for more.
 */
#ifndef TRAWL_IO_INPUT_H
#define TRAWL_IO_INPUT_H

#include "base/budget.h"
#include "io/source.h"

/* This many zeros follow `end`, so a parser may load a word, or a varint, and check afterwards. */
enum {
	INPUT_PADDING = 64
};

struct input {
	const uint8_t *at, *end;

	/* The input ends early when memory reaches `stop_at`, PRESSURE_HIGH at first. A reader that
	 * raises it must itself stop keeping events when `pressure` is high. */
	enum pressure pressure, stop_at;

	/* If set, says how much memory what has been read will yet need, to be looked at. */
	uint64_t (*owed)(const void *debtor);
	const void *debtor;

	/* Where pressure was first met, and the share of the source before that. Or 0 if unknown.
	 */
	uint64_t pressed_at;
	double pressed_share;

	/* Once input_more() has returned false: how the source ended, and why if badly. It is still
	 * SOURCE_FLOWING if memory was the cause. */
	enum source_end ending;
	struct error why;

	/* If set, it is called before each move of the window, and so between records. */
	void (*between)(void *context);
	void *context;

	uint64_t end_offset;
	struct read_ahead *ahead;
};

/* As source_open(). The window starts empty. `memory_limit` is the budget in bytes. */
bool input_open(struct input *input, const char *path, struct stretch stretch,
		uint64_t memory_limit, struct progress *progress, struct error *error);
void input_close(struct input *input);

/* Lengthens the window, keeping the bytes from `at` on but perhaps moving them. Returns false if
 * there are no more. */
bool input_more(struct input *input);

/* Brings `pressure` up to date, as each move of the window does, and returns it. This is for a
 * reader that makes much of what it has read. */
enum pressure input_check_memory(struct input *input);

/* Lengthens the window to at least `size` bytes. Returns false if there are not that many. */
bool input_want(struct input *input, size_t size);

static inline size_t
input_size(const struct input *input)
{
	return (size_t) (input->end - input->at);
}

/* Where `at` is in the decompressed data. */
static inline uint64_t
input_offset(const struct input *input)
{
	return input->end_offset - input_size(input);
}

#endif
