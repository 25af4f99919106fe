#include "formats/firefox/value.h"

static struct cursor
contents(struct value value, enum value_kind kind)
{
	if (value.kind != kind)
		return (struct cursor){ 0 };
	return (struct cursor){ .at = value.bytes, .end = value.bytes + value.size };
}

struct cursor
value_items(struct value array)
{
	return contents(array, VALUE_ARRAY);
}

struct cursor
value_members(struct value object)
{
	return contents(object, VALUE_OBJECT);
}

struct value
value_item(struct value array, size_t index)
{
	struct cursor items = value_items(array);

	for (; index > 0 && cursor_more(&items); index--)
		value_unpack(&items.at);
	return cursor_more(&items) ? value_unpack(&items.at) : (struct value){ 0 };
}

bool
cursor_member(struct cursor *cursor, string_id *key, struct value *value)
{
	if (!cursor_more(cursor))
		return false;
	*key = load_u32(cursor->at);
	cursor->at += sizeof(*key);
	*value = value_unpack(&cursor->at);
	return true;
}

struct value
value_find(struct value object, string_id key)
{
	struct cursor members = value_members(object);
	struct value value;

	for (string_id found; key && cursor_member(&members, &found, &value);)
		if (found == key)
			return value;
	return (struct value){ 0 };
}

uint64_t
value_offset(struct value object)
{
	return object.kind == VALUE_OBJECT ? load_u64(object.bytes - sizeof(uint64_t)) : 0;
}
