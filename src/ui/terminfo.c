#include "ui/terminfo.h"

#include "base/buffer.h"

#include <curses.h>
#include <string.h>
#include <term.h>

enum {
	MAGIC = 0432,
	ABSENT = -1,
	/* How many of each kind are written: enough to reach the last one that is used. */
	FLAG_COUNT = 16,
	NUMBER_COUNT = 16,
	STRING_COUNT = 368,
};

/* Only what every emulator of an xterm does alike. Keys are libtermkey's business. */
static const struct entry {
	const char *name, *string;
	int number;
} entries[] = {
	{ "am", NULL, true },
	{ "xenl", NULL, true },
	{ "msgr", NULL, true },
	{ "cols", NULL, 80 },
	{ "lines", NULL, 24 },
	{ "colors", NULL, 256 },
	{ "pairs", NULL, 256 },
	{ "cr", "\r", 0 },
	{ "cub1", "\b", 0 },
	{ "cuf", "\033[%p1%dC", 0 },
	{ "cup", "\033[%i%p1%d;%p2%dH", 0 },
	{ "clear", "\033[H\033[J", 0 },
	{ "el", "\033[K", 0 },
	{ "ed", "\033[J", 0 },
	{ "csr", "\033[%i%p1%d;%p2%dr", 0 },
	{ "ind", "\n", 0 },
	{ "ri", "\033M", 0 },
	{ "civis", "\033[?25l", 0 },
	{ "cnorm", "\033[?25h", 0 },
	{ "smcup", "\033[?1049h", 0 },
	{ "rmcup", "\033[?1049l", 0 },
	{ "sgr0", "\033[m", 0 },
	{ "bold", "\033[1m", 0 },
	{ "dim", "\033[2m", 0 },
	{ "smul", "\033[4m", 0 },
	{ "rev", "\033[7m", 0 },
	{ "op", "\033[39;49m", 0 },
	{ "setaf", "\033[38;5;%p1%dm", 0 },
	{ "setab", "\033[48;5;%p1%dm", 0 },
};

static struct entry
entry_named(const char *name)
{
	for (size_t at = 0; at < COUNT_OF(entries); at++)
		if (strcmp(entries[at].name, name) == 0)
			return entries[at];
	return (struct entry){ name, NULL, ABSENT };
}

static void
add_short(struct buffer *hex, int value)
{
	buffer_printf(hex, "%02x%02x", (unsigned) value & 0xff, (unsigned) value >> 8 & 0xff);
}

static void
add_string(struct buffer *hex, const char *text)
{
	do
		buffer_printf(hex, "%02x", (unsigned char) *text);
	while (*text++);
}

_Static_assert((sizeof(BUILT_IN_TERMINAL) + FLAG_COUNT) % 2 == 0, "the numbers must be aligned");

/* The layout is that of term(5). */
char *
built_in_terminfo(void)
{
	struct buffer body = { 0 }, strings = { 0 }, hex = { 0 };

	add_string(&body, BUILT_IN_TERMINAL);
	for (int at = 0; at < FLAG_COUNT; at++)
		buffer_add(&body, entry_named(boolnames[at]).number == ABSENT ? "00" : "01");
	for (int at = 0; at < NUMBER_COUNT; at++)
		add_short(&body, entry_named(numnames[at]).number);
	for (int at = 0; at < STRING_COUNT; at++) {
		const char *string = entry_named(strnames[at]).string;

		add_short(&body, string ? (int) strings.size / 2 : ABSENT);
		if (string)
			add_string(&strings, string);
	}
	const int header[] = { MAGIC,        sizeof(BUILT_IN_TERMINAL), FLAG_COUNT, NUMBER_COUNT,
			       STRING_COUNT, (int) strings.size / 2 };

	buffer_add(&hex, "hex:");
	for (size_t at = 0; at < COUNT_OF(header); at++)
		add_short(&hex, header[at]);
	buffer_printf(&hex, "%s%s", buffer_text(&body), buffer_text(&strings));
	buffer_free(&body);
	buffer_free(&strings);
	return buffer_take(&hex);
}
