/* The line editor at the bottom of the screen, with Emacs keys, history and a completion menu. */
#ifndef TRAWL_UI_PROMPT_H
#define TRAWL_UI_PROMPT_H

#include "ui/input.h"
#include "ui/pane.h"

struct history {
	ARRAY(char *) lines; /* The oldest first. */
};

enum prompt_outcome {
	PROMPT_EDITING,
	PROMPT_CHANGED,
	PROMPT_WANTS_MENU, /* Tab was pressed: call prompt_offer(). */
	PROMPT_ACCEPTED,
	PROMPT_CANCELLED,
};

struct prompt {
	char sign; /* ':', '/' or '&'; 0 while closed. */
	struct buffer text;
	size_t cursor;

	struct history *history;
	size_t recalled;
	char *draft; /* What was typed before going into the history; recalled lines start with it.
		      */

	struct completions menu;
	size_t word;   /* Where the word being completed starts. */
	size_t chosen; /* In the menu; its count if none is. */
};

void prompt_open(struct prompt *prompt, char sign, struct history *history, const char *text);
void prompt_close(struct prompt *prompt);

/* An accepted line is added to the history. The caller then closes the prompt. */
enum prompt_outcome prompt_feed(struct prompt *prompt, const struct key *key);

/* Takes over `candidates` for the text from byte `word` on. Keeps those that start with that text,
 * or else contain it, and completes as much as they share. Tab then goes through them. */
void prompt_offer(struct prompt *prompt, size_t word, struct completions *candidates);

/* Draws on the canvas's first line, and returns the x of the cursor. */
int prompt_draw(const struct prompt *prompt, const struct canvas *canvas);

/* The lines that the menu would fill; and the page of it that holds the chosen word. */
int prompt_menu_height(const struct prompt *prompt, int width);
void prompt_draw_menu(const struct prompt *prompt, const struct canvas *canvas);

void history_add(struct history *history, const char *line);
void history_free(struct history *history);

#endif
