/* Searching a pane, as the pattern is typed and afterwards. */
#ifndef TRAWL_UI_SEARCH_H
#define TRAWL_UI_SEARCH_H

#include "ui/layout.h"

struct search {
	int keyboard; /* A key arriving on this descriptor cuts a long search short. */
	char *pattern;
	struct regex *regex;
	struct regex *trial; /* What is being typed, if it compiles. */
	bool marking;
	struct error outcome; /* "3 of 41", or what went wrong. */
	bool failed;

	/* Where the typing began. */
	enum slot focus;
	struct list lists[SLOT_COUNT];
	struct range window;
	int64_t cursor;
};

void search_free(struct search *search);

/* While a pattern is typed: begin, try each version of it, and end by going back to the start. */
void search_begin(struct search *search, struct layout *layout);
void search_try(struct search *search, struct layout *layout, const char *pattern);
void search_end(struct search *search, struct layout *layout);

/* Goes to a hit of a new pattern. A name is wanted wherever it is, so if the focused pane has no
 * hit, the focus moves to one that has. Returns false if the pattern is bad. */
bool search_for(struct search *search, struct layout *layout, const char *pattern,
		enum search_way way);

/* Goes `count` hits on within the pane. There must be a pattern. */
void search_again(struct search *search, struct pane *pane, enum search_way way, int count);

/* What to mark on the screen, or NULL. */
struct regex *search_highlight(const struct search *search);

#endif
