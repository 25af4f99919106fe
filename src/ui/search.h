/* Searching a pane, as the pattern is typed and afterwards. */
#ifndef TRAWL_UI_SEARCH_H
#define TRAWL_UI_SEARCH_H

#include "ui/pane.h"

struct search {
	int keyboard; /* A key arriving on this descriptor cuts a long search short. */
	char *pattern;
	struct regex *regex;
	struct regex *trial; /* What is being typed, if it compiles. */
	bool marking;
	struct error outcome; /* "3 of 41", or what went wrong. */
	bool failed;

	/* Where the typing began. */
	struct list list;
	struct range window;
	int64_t cursor;
};

void search_free(struct search *search);

/* While a pattern is typed: begin, try each version of it, and end by going back to the start. */
void search_begin(struct search *search, struct pane *pane);
void search_try(struct search *search, struct pane *pane, const char *pattern);
void search_end(struct search *search, struct pane *pane);

/* These set the outcome, and return false on a bad pattern, or if there is no hit. */
bool search_set_pattern(struct search *search, const char *pattern);
bool search_move(struct search *search, struct pane *pane, enum search_way way, int count);

/* What to mark on the screen, or NULL. */
struct regex *search_highlight(const struct search *search);

#endif
