/* Labels are pairs of a key and a value. Samples have those that were recorded, and tracks have
 * `thread` and `process`. A set of them is a string of "key=value" lines. */
#ifndef TRAWL_MODEL_LABELS_H
#define TRAWL_MODEL_LABELS_H

#include "base/buffer.h"
#include "model/trace.h"

/* Adds a line to a set, blanking what would be taken for its punctuation. A label with no key or no
 * value is left out. */
void labels_append(struct buffer *set, const char *key, const char *value);

/* Adds the labels of the tracks and samples of `owner`, which is the trace or its baseline, to the
 * trace's, and shares them all with `owner`. */
void index_labels(struct trace *trace, struct trace *owner);
void share_labels(struct trace *to, const struct trace *from);

/* The labels of a set, ending in 0, as places in the trace's `labels`. */
static inline const uint32_t *
labels_of(const struct trace *trace, string_id set)
{
	return &trace->label_lists.items[map_get(&trace->label_sets, set)];
}

/* The label that stands for having no value of `key`, or NULL if there is no such key. */
const struct label *label_key(const struct trace *trace, const char *key);

/* Makes a frame that no recorded stack has, and so need not be interned. */
frame_id add_root_frame(struct trace *trace, const char *name);

#endif
