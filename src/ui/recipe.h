/* What a pane tells :share about itself: how to bring it back as it is. */
#ifndef TRAWL_UI_RECIPE_H
#define TRAWL_UI_RECIPE_H

#include "ui/pane.h"

struct recipe {
	ARRAY(char *) commands; /* `:` commands, which will be given with the focus on the pane. */

	/* Words for a last `:place`, each a blank, a letter and a value. The pane's act() reads its
	 * own and returns REACTION_IGNORED, so that the shell goes on to the list's. */
	struct buffer place;
	bool at_home;      /* The pane opens like this anyway, so it needs no `:place`. */
	bool moves_cursor; /* Opening it moves the timeline's. */
};

void recipe_add(struct recipe *recipe, const char *format, ...) PRINTF_LIKE(2, 3);

/* Adds a `:keep` for each of a selection's filters. */
void recipe_keep(struct recipe *recipe, const struct selection *rows);

/* A pane_type's save() for a view of the chosen function. */
void recipe_choose(struct pane *pane, struct recipe *recipe);

/* What follows `letter` in the word of a `:place` that starts with it, or NULL. */
const char *place_word(const struct request *request, char letter);

/* That as a number, or 0. */
size_t place_number(const struct request *request, char letter);

/* The shell's half of `:place`: the cursor's row, and the first row in view. */
void place_write(struct buffer *out, const struct list *list);
void place_list(struct list *list, const struct request *request);

#endif
