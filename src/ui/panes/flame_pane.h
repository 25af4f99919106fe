/* The flame graph's state. flame_cursor.c moves its cursor and zoom; flame.c has the rest. */
#ifndef TRAWL_UI_PANES_FLAME_PANE_H
#define TRAWL_UI_PANES_FLAME_PANE_H

#include "analysis/flame.h"
#include "analysis/flame_search.h"
#include "ui/pane.h"

struct flame_place {
	node_id node;
	struct flame_span zoom;
};

struct flame_pane {
	struct pane pane;
	struct query calls, tree, origins;
	struct flame flame; /* Its tree is NULL unless there is something to draw. */
	struct flame_layout layout;
	struct flame_view shown; /* What the layout is of. */
	bool unfolded, upward;

	struct flame_place place, bookmark;
	size_t box; /* The cursor's. */
	ARRAY(uint64_t)
	path;                /* The hashes of the cursor's node and its callers, innermost first. */
	bool moved;          /* The user has moved the cursor in this tree. */
	uint32_t zoom_depth; /* That of the zoom in the pane that it replaces, or 0. */
	int height;

	struct flame_hits hits;
	char *pattern; /* That of `hits`, or NULL. */
};

static inline const struct flame_box *
cursor_box(const struct flame_pane *self)
{
	return &self->layout.boxes.items[self->box];
}

static inline const struct tree_node *
node_of(const struct flame_pane *self, node_id node)
{
	return tree_node(self->flame.tree, node);
}

static inline const char *
name_of(const struct flame_pane *self, node_id node)
{
	return function_name(self->flame.tree->profile.trace, node_of(self, node)->function);
}

/* The frame that stands for a folded run: the innermost that is not the runtime's, if any. */
node_id flame_face_of(const struct flame_pane *self, const struct flame_box *box);

/* Brings the layout up to date with the width, the zoom and the folding. */
void flame_refresh(struct flame_pane *self);

void flame_go_to_box(struct flame_pane *self, size_t box);

void flame_zoom_to(struct flame_pane *self, struct flame_span span);

/* Puts the cursor on any node, zooming only if it must, and only as far as it must. */
void flame_go_to_node(struct flame_pane *self, node_id node);

/* To its widest box, if the tree has it. */
void flame_go_to_function(struct flame_pane *self, const char *name);

/* Scrolls past the callers that everything shares, as far as the cursor allows. */
void flame_show_branching(struct flame_pane *self);

/* The innermost of the application's frames that is on show on the way to the heaviest stack. */
void flame_go_to_opening(struct flame_pane *self);

/* The node of this tree that has the path which the cursor had in the last, or 0. */
node_id flame_find_path(struct flame_pane *self);

/* After the list has moved to another row: the widest box there that shares a column with the
 * cursor's, or else the nearest. */
void flame_follow_row(struct flame_pane *self);

void flame_move_sideways(struct flame_pane *self, bool right, int count);

/* To the nearest caller that is wider. */
void flame_zoom_out(struct flame_pane *self);

/* The zoom, the cursor and the look, as words of a `:place`. */
void flame_save(struct pane *pane, struct recipe *recipe);
void flame_restore(struct flame_pane *self, const struct request *request);

#endif
