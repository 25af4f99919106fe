#include "formats/json_format.h"

#include "io/json_reader.h"

struct search {
	struct json_reader json;
	const struct format *const *formats;
	size_t count;
	struct buffer path; /* As in `json_keys`. */
};

static const uint8_t *
skip_space(const uint8_t *at, const uint8_t *end)
{
	while (at < end && (*at == ' ' || *at == '\t' || *at == '\r' || *at == '\n'))
		at++;
	return at;
}

bool
looks_like_json(const uint8_t *bytes, size_t size)
{
	const uint8_t *end = bytes + size;
	bool has_mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0;
	const uint8_t *first = skip_space(bytes + (has_mark ? 3 : 0), end);
	const uint8_t *second = first < end ? skip_space(first + 1, end) : end;

	return second < end && ((*first == '{' && (*second == '"' || *second == '}')) ||
				(*first == '[' && (*second == '{' || *second == ']')));
}

/* The format that the path names. Failing that, `leads_on` tells whether a longer one might. */
static const struct format *
match_path(const struct search *search, bool *leads_on)
{
	size_t size = search->path.size;

	for (size_t i = 0; i < search->count; i++)
		for (const char *const *key = search->formats[i]->json_keys; key && *key; key++) {
			if (strnlen(*key, size) < size ||
			    memcmp(*key, buffer_text(&search->path), size) != 0)
				continue;
			if (!(*key)[size])
				return search->formats[i];
			*leads_on = true;
		}
	return NULL;
}

/* This goes no deeper than the longest of the formats' paths. */
static const struct format *
search_value(struct search *search) /* NOLINT(misc-no-recursion) */
{
	struct json_reader *json = &search->json;
	size_t size = search->path.size;
	bool leads_on = false;
	const struct format *format = match_path(search, &leads_on);

	if (format)
		return format;
	if (leads_on && json_peek(json) == JSON_OBJECT) {
		json_each_member (json, key) {
			buffer_add(&search->path, size > 0 ? "." : "");
			buffer_append(&search->path, key->text, key->size);
			if (key->size == 0)
				json_skip(json);
			else if ((format = search_value(search)))
				return format;
			buffer_truncate(&search->path, size);
		}
	} else if (leads_on && json_peek(json) == JSON_ARRAY) {
		buffer_add(&search->path, "[]");
		json_each_element (json)
			if ((format = search_value(search)))
				return format;
		buffer_truncate(&search->path, size);
	} else {
		json_skip(json);
	}
	return NULL;
}

const struct format *
recognise_json(struct input *input, const struct format *const *formats, size_t count,
	       struct error *error)
{
	struct search search = { .formats = formats, .count = count };

	json_reader_open_ahead(&search.json, input);

	const struct format *format = search_value(&search);

	if (!format && search.json.state != JSON_SOUND)
		*error = search.json.error;
	else if (!format)
		fail(error, "this is JSON, but not a profile or trace that trawl reads");
	json_reader_close(&search.json);
	buffer_free(&search.path);
	return format;
}
