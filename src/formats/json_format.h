/* Telling the JSON formats apart by their keys, which may come in any order. */
#ifndef TRAWL_FORMATS_JSON_FORMAT_H
#define TRAWL_FORMATS_JSON_FORMAT_H

#include "formats/format.h"

/* Whether these first bytes open an object with a key, or an array of objects. */
bool looks_like_json(const uint8_t *bytes, size_t size);

/* Reads ahead, consuming nothing, to the first key that is among a format's `json_keys`. Returns
 * that format, or NULL with a message. */
const struct format *recognise_json(struct input *input, const struct format *const *formats,
				    size_t count, struct error *error);

#endif
