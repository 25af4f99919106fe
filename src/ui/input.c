#include "ui/input.h"

#include "base/clock.h"
#include "base/units.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <termkey.h>
#include <unistd.h>

enum {
	ESC = 033,
	MOST_FIELDS = 8, /* libtermkey 0.22 overruns an array at 17. */
	CSI = 0x9b,
	MOST_DIGITS = 7,
	PASTE_START = 200,
	PASTE_END = 201,
	WHEEL_UP = 4,
	WHEEL_DOWN = 5,
};

void
input_init(struct input *input)
{
	/* With no terminfo entry, only the CSI decoder runs. It knows every key that we bind, while
	 * xterm's entry makes libtermkey misread the mouse. */
	*input = (struct input){
		.decoder =
			termkey_new_abstract("trawl", TERMKEY_FLAG_UTF8 | TERMKEY_FLAG_NOTERMIOS),
	};
	if (!input->decoder)
		abort();
	termkey_set_canonflags(input->decoder, TERMKEY_CANON_DELBS);
}

void
input_free(struct input *input)
{
	termkey_destroy(input->decoder);
	array_free(&input->keys);
}

static void
add_named(struct input *input, int modifiers, const char *name)
{
	struct key key = { .kind = KEY_KIND_NAMED };

	snprintf(key.name, sizeof(key.name), "<%s%s%s>",
		 modifiers & TERMKEY_KEYMOD_CTRL ? "C-" : "",
		 modifiers & TERMKEY_KEYMOD_SHIFT ? "S-" : "", name);
	array_push(&input->keys, key);
}

static void
add_text(struct input *input, const char *text)
{
	struct key key = { .kind = input->pasting ? KEY_KIND_PASTED : KEY_KIND_TEXT };
	const char *name = *text == ' ' ? "<Space>" : *text == '<' ? "<lt>" : text;

	snprintf(key.text, sizeof(key.text), "%s", text);
	snprintf(key.name, sizeof(key.name), "%s", input->pasting ? "" : name);
	array_push(&input->keys, key);
}

static void
add_control(struct input *input, const char *letter)
{
	if (*letter == 'h')
		add_named(input, 0, "Backspace");
	else if (*letter == 'j')
		add_named(input, 0, "Enter");
	else
		add_named(input, TERMKEY_KEYMOD_CTRL, letter);
}

static const char *
symbol_name(struct input *input, TermKeySym symbol)
{
	switch (symbol) {
	case TERMKEY_SYM_ESCAPE:
		return "Esc";
	case TERMKEY_SYM_FIND: /* As tmux and the Linux console send them. */
		return "Home";
	case TERMKEY_SYM_SELECT:
		return "End";
	case TERMKEY_SYM_KPENTER:
		return "Enter";
	default:
		return termkey_get_keyname(input->decoder, symbol);
	}
}

static void
add_mouse(struct input *input, const TermKeyKey *event)
{
	struct key key = { .kind = KEY_KIND_CLICK };
	TermKeyMouseEvent motion;
	int button;

	termkey_interpret_mouse(input->decoder, event, &motion, &button, &key.y, &key.x);
	if (button == WHEEL_UP || button == WHEEL_DOWN)
		key.kind = button == WHEEL_UP ? KEY_KIND_WHEEL_UP : KEY_KIND_WHEEL_DOWN;
	else if (button != 1)
		return;
	key.x--;
	key.y--;
	if (motion == TERMKEY_MOUSE_PRESS)
		array_push(&input->keys, key);
}

static void
note_paste(struct input *input, const TermKeyKey *event)
{
	long arguments[16];
	size_t count = COUNT_OF(arguments);
	unsigned long command;

	if (termkey_interpret_csi(input->decoder, event, arguments, &count, &command) ==
		    TERMKEY_RES_KEY &&
	    command == '~' && count == 1 &&
	    (arguments[0] == PASTE_START || arguments[0] == PASTE_END))
		input->pasting = arguments[0] == PASTE_START;
}

static void
add_event(struct input *input, const TermKeyKey *event)
{
	bool character = event->type == TERMKEY_TYPE_UNICODE;
	bool control = character && (event->modifiers & TERMKEY_KEYMOD_CTRL);
	char name[16];

	if (control && event->code.codepoint == 'c')
		input->pasting = false; /* A way out, should the end of a paste be lost. */
	if (event->type == TERMKEY_TYPE_UNKNOWN_CSI) {
		note_paste(input, event);
		return;
	}
	if (input->pasting && (!character || control))
		return;
	/* Nothing is bound to Alt, and a slow link makes Esc and the next key look like it. */
	if ((character || event->type == TERMKEY_TYPE_KEYSYM) &&
	    (event->modifiers & TERMKEY_KEYMOD_ALT))
		add_named(input, 0, "Esc");
	if (control) {
		add_control(input, event->utf8);
	} else if (character) {
		add_text(input, event->utf8);
	} else if (event->type == TERMKEY_TYPE_KEYSYM) {
		add_named(input, event->modifiers, symbol_name(input, event->code.sym));
	} else if (event->type == TERMKEY_TYPE_FUNCTION) {
		snprintf(name, sizeof(name), "F%d", event->code.number);
		add_named(input, event->modifiers, name);
	} else if (event->type == TERMKEY_TYPE_MOUSE) {
		add_mouse(input, event);
	}
}

/* What follows Esc in the sequence of a key. */
static bool
is_introducer(char byte)
{
	return byte == '[' || byte == 'O';
}

static size_t
bytes_held(const struct input *input)
{
	return termkey_get_buffer_size(input->decoder) -
	       termkey_get_buffer_remaining(input->decoder);
}

static void
decode(struct input *input, bool force)
{
	TermKeyKey event;

	while ((force ? termkey_getkey_force : termkey_getkey)(input->decoder, &event) ==
	       TERMKEY_RES_KEY)
		add_event(input, &event);
	if (bytes_held(input) == 0)
		input->fields = 0;
}

static void
drop_sequence(struct input *input)
{
	TermKeyKey event;

	while (termkey_getkey_force(input->decoder, &event) == TERMKEY_RES_KEY)
		;
	input->fields = 0;
}

/* libtermkey 0.22 reads far outside its tables when a key's sequence has a private or intermediate
 * byte (Esc [ & A), or an empty or huge number (Esc [ ; 2 u). Of such only the mouse's mean
 * anything, so the rest get a final letter that it does not know. */
static char
defuse(struct input *input, char byte)
{
	enum sequence was = bytes_held(input) > 0 ? input->sequence : SEQUENCE_NONE;
	unsigned char code = (unsigned char) byte;
	int digits = input->digits;

	input->sequence = was;
	input->digits = was != SEQUENCE_NONE && code >= '0' && code <= '9' ? digits + 1 : 0;
	if (was == SEQUENCE_NONE) {
		if (code == CSI || (code == '[' && input->last == ESC))
			input->sequence = SEQUENCE_PLAIN;
	} else if (code >= '@' && code <= '\177') {
		input->sequence = SEQUENCE_NONE;
		if (code == 'M' || code == 'm')
			return byte;
		if (was == SEQUENCE_ODD || (digits == 0 && (code == 'u' || code == '~')))
			return 'c';
	} else if (code == ';' ? digits == 0 : input->digits == 0 || input->digits > MOST_DIGITS) {
		input->sequence = SEQUENCE_ODD;
	}
	return byte;
}

/* A byte at a time, so that libtermkey's small buffer holds only one sequence. */
static void
add_byte(struct input *input, char byte)
{
	if (input->fields > 0 && (unsigned char) byte < ' ') {
		drop_sequence(input);
	} else if (input->fields >= MOST_FIELDS ||
		   (input->fields > 0 && termkey_get_buffer_remaining(input->decoder) == 1)) {
		/* No key is so long. One that means nothing takes its place, to use up the rest. */
		drop_sequence(input);
		input->fields = termkey_push_bytes(input->decoder, "\033[?", 3) > 0;
		input->sequence = SEQUENCE_ODD;
	}
	byte = defuse(input, byte);
	if (input->fields > 0 ? byte == ';'
			      : input->last == ESC && is_introducer(byte) && bytes_held(input) > 0)
		input->fields++;
	input->last = byte;
	termkey_push_bytes(input->decoder, &byte, 1);
	decode(input, termkey_get_buffer_remaining(input->decoder) == 0);
}

/* Whether these are the rest of a key whose Esc came too early to be waited for. No binding starts
 * so, and keys that are typed come one by one. */
static bool
is_late_tail(const struct input *input, const char *bytes, size_t size)
{
	return input->last == ESC && bytes_held(input) == 0 && size > 1 &&
	       is_introducer(bytes[0]) && bytes[1] >= '0' && bytes[1] <= 'Z';
}

/* A lone Esc must be quick. The rest of a sequence is awaited however long the link stalls, since
 * it would run commands if it were taken for keys. */
static int64_t
choose_deadline(const struct input *input)
{
	size_t held = bytes_held(input);

	if (held == 0 || input->fields > 0)
		return 0;
	return clock_now() + (held == 1 && input->last == ESC ? 50 : 500) * MILLISECOND;
}

bool
input_read(struct input *input, int fd)
{
	char bytes[4096];
	ssize_t size = read(fd, bytes, sizeof(bytes));

	if (size <= 0)
		return size < 0 && (errno == EINTR || errno == EAGAIN);
	if (is_late_tail(input, bytes, (size_t) size))
		add_byte(input, ESC);
	for (ssize_t at = 0; at < size; at++)
		add_byte(input, bytes[at]);
	input->deadline = choose_deadline(input);
	return true;
}

void
input_expire(struct input *input)
{
	if (input->deadline && clock_now() >= input->deadline) {
		decode(input, true);
		input->deadline = 0;
	}
}

bool
input_take(struct input *input, struct key *key)
{
	if (input->next == input->keys.count) {
		input->next = input->keys.count = 0;
		return false;
	}
	*key = input->keys.items[input->next++];
	return true;
}

bool
input_skip_to(struct input *input, const char *name)
{
	for (size_t at = input->next; at < input->keys.count; at++) {
		if (key_is(&input->keys.items[at], name)) {
			input->next = at;
			return true;
		}
	}
	return false;
}

bool
key_is(const struct key *key, const char *name)
{
	return strcmp(key->name, name) == 0;
}
