/* Going from what is under the cursor to its source, function, code or map, and back. */
#ifndef TRAWL_UI_RELATED_H
#define TRAWL_UI_RELATED_H

#include "ui/layout.h"

/* Carries out ACTION_SOURCE, ACTION_FUNCTION, ACTION_CODE or ACTION_HIDDEN_CLASS. */
void go_to_related(struct session *session, struct layout *layout, enum action action);

/* Call after an action. If that went somewhere, or undid doing so, this shows the view. */
void follow_visit(struct session *session, struct layout *layout);

#endif
