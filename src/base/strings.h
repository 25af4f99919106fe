/* Interned strings: equal texts have equal ids, and id 0 is the empty string. */
#ifndef TRAWL_BASE_STRINGS_H
#define TRAWL_BASE_STRINGS_H

#include "base/array.h"
#include "base/bytes.h"
#include "base/index.h"

typedef uint32_t string_id;

struct strings {
	ARRAY(const char *) texts; /* Each follows its 32-bit length and ends in a NUL. */
	struct index index;
	ARRAY(char *) pages;
	char *spare; /* The unused end of the last page. */
	size_t spare_size;
};

void strings_init(struct strings *strings);
void strings_free(struct strings *strings);

string_id strings_intern(struct strings *strings, const void *bytes, size_t size);
string_id strings_add(struct strings *strings, const char *text);

/* Interns all of `from`, and writes the new id of each old one to `ids`. */
void strings_adopt(struct strings *strings, const struct strings *from, string_id *ids);

/* The id of `text`, or 0 if it was never interned. */
string_id strings_find(const struct strings *strings, const char *text);

/* The text, which never moves. It is whatever the trace held: show it through text.h. */
static inline const char *
strings_text(const struct strings *strings, string_id id)
{
	return strings->texts.items[id];
}

static inline size_t
strings_size(const struct strings *strings, string_id id)
{
	return load_u32(strings->texts.items[id] - sizeof(uint32_t));
}

#endif
