/* Everything that the user can ask for. The one table, actions.def, feeds the default bindings, the
 * `:` commands, their completion, the help, and a test that holds the manual to it. */
#ifndef TRAWL_UI_ACTION_H
#define TRAWL_UI_ACTION_H

#include <stdbool.h>

/* The sections of the help. Most apply everywhere; the last three apply in panes that name them,
 * where their keys hide any others. */
enum action_group {
	GROUP_MOVE = 1 << 0,
	GROUP_PANES = 1 << 1,
	GROUP_SEARCH = 1 << 2,
	GROUP_SELECTION = 1 << 3,
	GROUP_OTHER = 1 << 4,
	GROUP_TIMELINE = 1 << 5,
	GROUP_TREE = 1 << 6,
	GROUP_LIST = 1 << 7,
	GROUPS_EVERYWHERE = GROUP_TIMELINE - 1,
};

enum action_flag {
	TAKES_LETTER = 1 << 0, /* Its argument is the next key. */
	/* It reads no pane's result, so it need not wait for one that is being worked out. */
	AT_ONCE = 1 << 1,
	/* It reaches outside the explorer, or could make a key do so. A command line may have been
	 * pasted from anywhere, so --do refuses it. */
	BY_HAND = 1 << 2,
};

enum action {
	ACTION_NONE,
#define ACTION(id, ...) ACTION_##id,
#include "ui/actions.def"
#undef ACTION
	ACTION_COUNT,
};

struct action_info {
	const char *name;
	enum action_group group;
	unsigned flags;
	const char *keys;     /* Sequences in vi's notation, between blanks: "gg <Home> <C-w>j". */
	const char *argument; /* As the help shows it, or "" if it takes none. */
	const char *help;
};

/* One use of an action. */
struct request {
	enum action action;
	int count;            /* The number typed before it, or 1. */
	bool counted;         /* A number was typed. */
	const char *argument; /* Its letter, or the rest of the command line; "" if none. */
};

const struct action_info *action_info(enum action action);

/* The action with this name, or the only one whose name starts so; else ACTION_NONE. */
enum action action_named(const char *name);

const char *group_title(enum action_group group);

#endif
