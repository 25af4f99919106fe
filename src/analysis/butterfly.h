/* One function's callers and callees, as two trees that are built only as far as they are opened.
 *
 * Each stack is cut at the function's outermost call. What lies above goes to the callers and what
 * lies below to the callees, so either wing counts a sample once, and recursion shows among the
 * callees. */
#ifndef TRAWL_ANALYSIS_BUTTERFLY_H
#define TRAWL_ANALYSIS_BUTTERFLY_H

#include "analysis/calls.h"

/* The roots of the two wings, which both stand for the centre. */
enum wing {
	WING_CALLERS,
	WING_CALLEES,
};

struct wing_node {
	/* Among the callers, `self` is the part of `total` that the centre spent in itself. */
	double self, total;
	double before; /* The total before, in a diff. */
	function_id function;
	frame_id frame; /* The heaviest; for a caller, where it made the call. */
	uint32_t marks;
	enum wing wing;
	uint32_t parent; /* A root's is itself. */
	uint32_t depth;
	uint32_t indent; /* Grows only where the wing branches. */
	uint32_t opened; /* When, by the butterfly's clock; 0 if closed. */
	bool has_children;

	/* The rest is the butterfly's own. */
	uint32_t first_child, end_child; /* 0 until they are made. */
	size_t first, end;               /* Its members. */
};

/* Nodes from the top down, in the order of calling: the outermost callers, the centre (as
 * WING_CALLEES), then the callees. In both wings the heaviest lie nearest the centre. */
struct wing_rows {
	uint32_t *items;
	size_t count, capacity;
};

struct butterfly {
	const struct profile *profile;
	ARRAY(struct wing_node) nodes;
	ARRAY(struct wing_member) members;
	uint32_t clock;
};

/* The profile is borrowed. With a function that it lacks, the wings are empty. */
void butterfly_init(struct butterfly *butterfly, const struct profile *profile,
		    function_id function);
void butterfly_free(struct butterfly *butterfly);

/* Shows or hides a node's children. The roots are always open. */
void butterfly_open(struct butterfly *butterfly, uint32_t node, bool open);

/* The same for all the nodes within it. Returns false if they were too many to open. */
bool butterfly_open_below(struct butterfly *butterfly, uint32_t node, bool open);

/* Opens a node, and goes on outwards until the wing branches. */
void butterfly_open_chain(struct butterfly *butterfly, uint32_t node);

/* Opens the heaviest child at each level. */
void butterfly_open_heaviest(struct butterfly *butterfly, uint32_t node);

/* Opens the path to a node. */
void butterfly_reveal(struct butterfly *butterfly, uint32_t node);

/* Closes whatever was opened after the clock showed `time`. */
void butterfly_rewind(struct butterfly *butterfly, uint32_t time);

/* Which nodes are open, as a word: for each on show that has children, breadth first, an o or c. */
void butterfly_write(struct buffer *out, const struct butterfly *butterfly);
void butterfly_read(struct butterfly *butterfly, const char *word);

/* Notes which nodes are open, by the names on their paths, and opens and closes the like nodes of
 * another butterfly, which may be of another trace. */
void butterfly_save_folds(const struct butterfly *butterfly, struct map *folds);
void butterfly_restore_folds(struct butterfly *butterfly, const struct map *folds);

/* Replaces `rows` with the nodes on show or, with `all`, with the hidden ones too. Returns false
 * if those were too many, and some are missing. */
bool butterfly_list(struct butterfly *butterfly, bool all, struct wing_rows *rows);

#endif
