/* Turning the terminal's bytes into keys. Only input.c knows libtermkey. */
#ifndef TRAWL_UI_INPUT_H
#define TRAWL_UI_INPUT_H

#include "base/array.h"

#include <stdbool.h>
#include <stdint.h>

enum key_kind {
	KEY_KIND_TEXT,   /* `text` is the character. */
	KEY_KIND_PASTED, /* The same, but it must not run a command. */
	KEY_KIND_NAMED,
	KEY_KIND_CLICK,
	KEY_KIND_WHEEL_UP,
	KEY_KIND_WHEEL_DOWN,
};

struct key {
	enum key_kind kind;
	char name[32]; /* In vi's notation: "j", "<Space>", "<lt>", "<C-w>", "<PageDown>". */
	char text[8];
	int x, y; /* Of the mouse, from 0. */
};

enum sequence {
	SEQUENCE_NONE,
	SEQUENCE_PLAIN,
	SEQUENCE_ODD,
};

struct input {
	ARRAY(struct key) keys; /* Those from `next` on have yet to be taken. */
	size_t next;
	struct TermKey *decoder;
	int64_t deadline;       /* When to take the bytes so far for keys; 0 for never. */
	int fields;             /* Of the escape sequence that is begun, or 0. */
	char last;              /* The latest byte. */
	enum sequence sequence; /* The control sequence that awaits its final letter. */
	int digits;             /* So far in its last number. */
	bool pasting;
};

void input_init(struct input *input);
void input_free(struct input *input);

/* Reads what `fd` has, once poll() says so. Returns false if the terminal has gone. */
bool input_read(struct input *input, int fd);

/* Past the deadline, takes the bytes so far for what they are, such as a lone Esc. */
void input_expire(struct input *input);

/* Returns false if no key is waiting. */
bool input_take(struct input *input, struct key *key);

/* Looks among the waiting keys. If `name` is there, drops all before it and returns true. */
bool input_skip_to(struct input *input, const char *name);

bool key_is(const struct key *key, const char *name);

#endif
