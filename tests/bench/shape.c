#include "shape.h"

#include "base/units.h"

#include <string.h>

static bool
parse_word(const char *word, const struct shape_option *option)
{
	size_t length = strcspn(word, "=");
	int64_t value;

	if (!word[length] || !parse_count(word + length + 1, &value) || value < 1)
		return false;
	for (; option->name; option++) {
		if (strlen(option->name) == length && strncmp(word, option->name, length) == 0) {
			*option->value = (uint64_t) value;
			return true;
		}
	}
	return false;
}

bool
shape_parse(char *const *words, const struct shape_option *options)
{
	for (; *words; words++)
		if (!parse_word(*words, options))
			return false;
	return true;
}
