/* Packs JSON, or the binary container JSLB, into the form that value.h reads. */
#ifndef TRAWL_FORMATS_FIREFOX_PACK_H
#define TRAWL_FORMATS_FIREFOX_PACK_H

#include "formats/firefox/value.h"
#include "io/json_reader.h"

struct document {
	ARRAY(uint8_t) packed;
	enum json_state state; /* Unless sound, what came before the fault is still there. */
	struct error error;
};

bool is_container(const uint8_t *bytes, size_t size);

/* These fill a zeroed document, interning its keys and texts, and return its root. */
struct value pack_input(struct document *document, struct strings *strings, struct input *input);
struct value pack_text(struct document *document, struct strings *strings, string_id text);

void document_free(struct document *document);

#endif
