/* Writing a command for a POSIX shell, in text that is safe to show on a terminal. */
#ifndef TRAWL_REPORT_SHELL_LINE_H
#define TRAWL_REPORT_SHELL_LINE_H

#include "base/buffer.h"

struct shell_line {
	struct buffer *out;
	int width;  /* Backslashes continue lines that would be wider than this; 0 for no limit. */
	int column; /* Starts at 0. */
};

/* Appends what the shell reads as exactly `word`, whatever its bytes. */
void shell_line_add(struct shell_line *line, const char *word);

/* The same for an option and its value, which are kept on one line if they can be. */
void shell_line_add_pair(struct shell_line *line, const char *option, const char *value);

#endif
