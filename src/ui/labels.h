/* :label and :group. */
#ifndef TRAWL_UI_LABELS_H
#define TRAWL_UI_LABELS_H

#include "ui/pane.h"

bool choose_labels(struct session *session, const struct request *request, struct error *error);

/* Adds keys, or after "KEY=" that key's values. Returns the character before the word, or NULL. */
const char *complete_label(const struct trace *trace, enum action action, const char *argument,
			   struct completions *completions);

#endif
