/* Taking the terminal over and giving it back, whatever ends the program. There is only one. */
#ifndef TRAWL_UI_TERMINAL_H
#define TRAWL_UI_TERMINAL_H

#include "base/error.h"

#include <stdio.h>

struct terminal {
	int fd; /* /dev/tty, so that standard input can be the trace. */
	/* A pipe. Signals and other threads write a byte to wake[1] to end the main loop's poll. */
	int wake[2];
	int width, height;
	bool utf8; /* The locale can draw the glyphs. */
	bool mouse;
	bool resumed; /* Set on each return from being suspended. */
	FILE *stream;
	void *screen;
};

bool terminal_open(struct terminal *terminal, struct error *error);
void terminal_close(struct terminal *terminal);

/* Empties the wake pipe and acts on any resize or stop signal. */
void terminal_catch_up(struct terminal *terminal);

/* Gives the terminal back, stops the job, and takes it again when continued. */
void terminal_suspend(struct terminal *terminal);

void terminal_set_mouse(struct terminal *terminal, bool on);

/* A frame is drawn between these. The text cursor is shown at (x, y), or hidden if x < 0. */
void terminal_begin_frame(void);
void terminal_end_frame(int x, int y);

/* Makes the next frame send every cell. */
void terminal_repaint(void);

/* Sends an escape sequence that curses knows nothing of. */
void terminal_send(struct terminal *terminal, const char *sequence);

#endif
