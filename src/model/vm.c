#include "model/vm.h"

struct role_field {
	const char *name;
	enum field_kind kind;
	enum event_role target;
	enum unit unit;
};

/* The fields are in the order of vm.h's columns, and end at one with no name. */
struct role {
	const char *name;
	struct role_field fields[CACHE_COLUMNS - EVENT_FIELDS + 1];
};

#define FIELD(name, kind)                         \
	{                                         \
		name, kind, ROLE_NONE, UNIT_COUNT \
	}
#define LINK(name, target)                           \
	{                                            \
		name, FIELD_LINK, target, UNIT_COUNT \
	}
#define PLACE_AND_SITE FIELD("function", FIELD_STACK), FIELD("site", FIELD_STRING)

/* clang-format off */
static const struct role roles[ROLES] = {
	[ROLE_CODE] = { "code", {
		FIELD("function", FIELD_STACK), FIELD("tier", FIELD_STRING),
		FIELD("optimised", FIELD_BOOLEAN), FIELD("address", FIELD_ADDRESS),
		{ "size", FIELD_UNSIGNED, ROLE_NONE, UNIT_BYTES },
		FIELD("listing", FIELD_TEXT), FIELD("feedback", FIELD_TEXT) } },
	[ROLE_DEOPT] = { "deopt", {
		PLACE_AND_SITE, FIELD("kind", FIELD_STRING), FIELD("reason", FIELD_STRING),
		FIELD("routine", FIELD_BOOLEAN), LINK("code", ROLE_CODE) } },
	[ROLE_CACHE] = { "ic", {
		PLACE_AND_SITE, FIELD("key", FIELD_STRING), FIELD("from", FIELD_STRING),
		FIELD("to", FIELD_STRING), FIELD("megamorphic", FIELD_BOOLEAN),
		LINK("map", ROLE_MAP), LINK("code", ROLE_CODE), FIELD("modifier", FIELD_STRING),
		FIELD("reason", FIELD_STRING) } },
	[ROLE_MAP] = { "map", {
		PLACE_AND_SITE, FIELD("key", FIELD_STRING), FIELD("reason", FIELD_STRING),
		LINK("parent", ROLE_MAP), LINK("code", ROLE_CODE), FIELD("address", FIELD_ADDRESS),
		FIELD("layout", FIELD_TEXT), FIELD("details", FIELD_TEXT) } },
	[ROLE_MAP_CHANGE] = { "map-change", {
		PLACE_AND_SITE, FIELD("reason", FIELD_STRING), FIELD("deprecates", FIELD_BOOLEAN),
		LINK("map", ROLE_MAP), LINK("target", ROLE_MAP), LINK("code", ROLE_CODE) } },
	[ROLE_TIMER] = { "timer", { FIELD("state", FIELD_STATE) } },
};
/* clang-format on */

const char *
vm_state_name(enum vm_state state)
{
	static const char *const names[VM_STATES] = {
		[VM_UNKNOWN] = "unknown",     [VM_SCRIPT] = "script",
		[VM_COLLECTING] = "GC",       [VM_PARSING] = "parsing",
		[VM_COMPILING] = "compiling", [VM_OPTIMISING] = "optimising",
		[VM_EXTERNAL] = "external",   [VM_WAITING] = "waiting",
		[VM_IDLE] = "idle",           [VM_LOGGING] = "logging",
		[VM_OTHER] = "other",
	};

	return names[state];
}

uint32_t
part_role_type(struct part *part, enum event_role role)
{
	uint32_t number =
		part_event_type(part, strings_add(&part->strings, roles[role].name), false);
	struct event_type *type = &part->event_types.items[number];

	if (type->role == role)
		return number;
	type->role = role;
	for (const struct role_field *field = roles[role].fields; field->name; field++)
		event_type_field(type, (struct field){ strings_add(&part->strings, field->name),
						       field->kind, field->unit, field->target });
	return number;
}

const struct event_type *
trace_role_type(const struct trace *trace, enum event_role role)
{
	array_each (type, &trace->event_types)
		if (type->role == role)
			return type;
	return NULL;
}
