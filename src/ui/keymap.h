/* Which keys do what, and the count and prefix typed so far. */
#ifndef TRAWL_UI_KEYMAP_H
#define TRAWL_UI_KEYMAP_H

#include "base/buffer.h"
#include "base/error.h"
#include "ui/action.h"
#include "ui/input.h"

struct binding {
	char *keys;
	enum action action;
	char *argument;
};

struct keymap {
	ARRAY(struct binding) bindings;
	struct buffer prefix;
	int count;           /* 0 if none was typed. */
	enum action waiting; /* For its letter. */
};

/* Starts with the default bindings. */
void keymap_init(struct keymap *keymap);
void keymap_free(struct keymap *keymap);

/* Binds keys, given in vi's notation, in place of any that clash. ACTION_NONE only unbinds. */
bool keymap_bind(struct keymap *keymap, const char *keys, enum action action, const char *argument,
		 struct error *error);

/* Takes a key typed in a pane that has `groups`. Returns true if it completes a request, whose
 * argument lasts as long as the key and the binding. Keys that are bound only for other panes give
 * their request too, so that the user can be told; unbound ones give ACTION_NONE. */
bool keymap_feed(struct keymap *keymap, const struct key *key, unsigned groups,
		 struct request *request);

/* Appends what has been typed so far and what may follow it; nothing if nothing has. */
void keymap_describe_pending(const struct keymap *keymap, unsigned groups, struct buffer *out);

/* Appends the keys that run an action, as people write them: "C-w j", "gg Home". */
void keymap_describe(const struct keymap *keymap, enum action action, struct buffer *out);

#endif
