/* Writing JSON. The output is ASCII, so it is valid and harmless to a terminal whatever the
 * strings hold: bytes that are not UTF-8 become U+FFFD. Errors show in the stream's ferror(). */
#ifndef TRAWL_IO_JSON_WRITER_H
#define TRAWL_IO_JSON_WRITER_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum json_layout {
	JSON_INDENTED,
	JSON_LINES, /* Compact, with each object starting a line. */
};

struct json;

/* Starts a document, which is one value. json_end() finishes it and frees the writer. */
struct json *json_begin(FILE *stream, enum json_layout layout);
void json_end(struct json *json);

/* In an object, each value follows a json_string() that is its key. */
void json_open_object(struct json *json);
void json_close_object(struct json *json);
void json_open_array(struct json *json);
void json_close_array(struct json *json);

void json_string(struct json *json, const char *text);
void json_integer(struct json *json, int64_t value);
void json_unsigned(struct json *json, uint64_t value);
void json_boolean(struct json *json, bool value);
void json_null(struct json *json);

/* A whole value is written as an integer, and one that is not finite as null. */
void json_number(struct json *json, double value);

/* A key and its value. A text that is NULL and an integer that is NONE are null. */
void json_put_text(struct json *json, const char *key, const char *text);
void json_put_integer(struct json *json, const char *key, int64_t value);
void json_put_number(struct json *json, const char *key, double value);

#endif
