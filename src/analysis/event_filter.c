#include "analysis/event_filter.h"

#include "analysis/event_roles.h"
#include "analysis/names.h"
#include "base/regex.h"
#include "base/text.h"

#include <math.h>

enum outcome {
	LESS = 1 << 0,
	EQUAL = 1 << 1,
	GREATER = 1 << 2,
};

/* The longer of two that start alike comes first. */
static const struct relation {
	const char *sign;
	unsigned outcomes; /* Those that pass; 0 for a pattern. */
} relations[] = {
	{ ":", 0 },     { "!=", LESS | GREATER },  { "<=", LESS | EQUAL }, { "<", LESS },
	{ "=", EQUAL }, { ">=", GREATER | EQUAL }, { ">", GREATER },
};

enum verdict {
	VERDICT_UNKNOWN,
	VERDICT_FAILS,
	VERDICT_HOLDS,
};

/* A field of the present type that a condition looks at. */
struct subject {
	struct event_field field;
	long double operand; /* In its unit; NAN if the operand is no such number. */
};

struct condition {
	char *field; /* NULL means any text. */
	unsigned outcomes;
	const char *operand;
	struct regex *regex; /* Where there are no outcomes. */
	bool drop;
	uint8_t *strings, *stacks, *tracks; /* A verdict on each. */
	ARRAY(struct subject) subjects;
};

struct event_filter {
	const struct trace *trace;
	const struct event_type *type; /* The one that the subjects are of. */
	ARRAY(struct condition) conditions;
	struct buffer text;
	ARRAY(stack_id) path;
};

/* NULL unless `text` starts with one. "task::spawn" is a name, and says nothing of a field. */
static const struct relation *
relation_at(const char *text)
{
	for (size_t i = 0; i < COUNT_OF(relations) && !starts_with(text, "::"); i++)
		if (starts_with(text, relations[i].sign))
			return &relations[i];
	return NULL;
}

static bool
is_field(const struct trace *trace, const char *name)
{
	array_each (type, &trace->event_types)
		if (field_named(trace, type, name).column != COLUMN_ABSENT)
			return true;
	return false;
}

char *
filter_field(const struct trace *trace, const char *pattern)
{
	for (const char *at = pattern; (at = strpbrk(at, ":!<=>")); at++) {
		char *name = copy_bytes(pattern, (size_t) (at - pattern));

		if (relation_at(at) && is_field(trace, name))
			return name;
		free(name);
	}
	return NULL;
}

/* A long double holds every 64-bit integer, where the machine has one. */
static long double
parse_operand(const char *text, struct event_field field)
{
	char *end;
	long double number = field.kind == FIELD_REAL ? strtod(text, &end) : strtold(text, &end);
	int64_t duration;
	uint64_t bytes;

	if (*text && !*end)
		return number;
	if (field.unit == UNIT_NANOSECONDS && parse_duration(text, &duration))
		return (long double) duration;
	if (field.unit == UNIT_BYTES && parse_bytes(text, &bytes))
		return (long double) bytes;
	return NAN;
}

static bool
is_order(unsigned outcomes)
{
	return outcomes && outcomes != EQUAL && outcomes != (LESS | GREATER);
}

static bool
check_order(const struct trace *trace, const struct condition *condition, struct error *error)
{
	array_each (type, &trace->event_types) {
		struct event_field field = field_named(trace, type, condition->field);

		while (field.next && !field_is_number(field))
			field = field_after(type, field);
		if (field.column != COLUMN_ABSENT && field_is_number(field) &&
		    !isnan(parse_operand(condition->operand, field)))
			return true;
	}
	return fail(error, "%s cannot be compared with '%s': both must be numbers of one unit",
		    condition->field, condition->operand);
}

static bool
parse_condition(const struct trace *trace, struct condition *condition, struct error *error)
{
	condition->field = filter_field(trace, condition->operand);
	if (condition->field) {
		const struct relation *relation =
			relation_at(condition->operand + strlen(condition->field));

		condition->outcomes = relation->outcomes;
		condition->operand += strlen(condition->field) + strlen(relation->sign);
	}
	condition->strings = allocate(trace->strings.texts.count, 1);
	condition->stacks = allocate(trace->stacks.nodes.count, 1);
	condition->tracks = allocate(trace->tracks.count, 1);
	if (condition->outcomes)
		return !is_order(condition->outcomes) || check_order(trace, condition, error);
	condition->regex = regex_compile(condition->operand, error);
	return condition->regex;
}

struct event_filter *
event_filter_new(const struct trace *trace, const struct selection *selection, struct error *error)
{
	struct event_filter *filter = allocate(1, sizeof(*filter));

	filter->trace = trace;
	array_each (wanted, &selection->filters) {
		array_push(&filter->conditions,
			   (struct condition){ .operand = wanted->pattern, .drop = wanted->drop });
		if (!parse_condition(trace, array_last(&filter->conditions), error)) {
			event_filter_free(filter);
			return NULL;
		}
	}
	return filter;
}

void
event_filter_free(struct event_filter *filter)
{
	array_each (condition, &filter->conditions) {
		free(condition->field);
		regex_free(condition->regex);
		free(condition->strings);
		free(condition->stacks);
		free(condition->tracks);
		array_free(&condition->subjects);
	}
	array_free(&filter->conditions);
	array_free(&filter->path);
	buffer_free(&filter->text);
	free(filter);
}

static void
add_subject(struct condition *condition, struct event_field field)
{
	if (condition->field || !field_is_number(field))
		array_push(&condition->subjects,
			   (struct subject){ field, parse_operand(condition->operand, field) });
}

static void
find_subjects(const struct trace *trace, const struct event_type *type, struct condition *condition)
{
	condition->subjects.count = 0;
	if (condition->field) {
		struct event_field field = field_named(trace, type, condition->field);

		for (; field.next; field = field_after(type, field))
			add_subject(condition, field);
		add_subject(condition, field);
		return;
	}
	for (size_t i = 0; common_fields[i]; i++)
		add_subject(condition, field_named(trace, type, common_fields[i]));
	for (size_t i = 0; i < type->fields.count; i++)
		if (type->fields.items[i].kind != FIELD_BOOLEAN &&
		    type->fields.items[i].kind != FIELD_TEXT)
			add_subject(condition, field_at(type, i));
}

static bool
text_holds(const struct condition *condition, const char *text)
{
	if (condition->regex)
		return regex_matches(condition->regex, text);
	if (is_order(condition->outcomes))
		return false;
	return condition->outcomes ==
	       (strcmp(text, condition->operand) == 0 ? EQUAL : LESS | GREATER);
}

static bool
string_holds(const struct trace *trace, struct condition *condition, string_id string)
{
	uint8_t *verdict = &condition->strings[string];

	if (*verdict == VERDICT_UNKNOWN)
		*verdict = VERDICT_FAILS + text_holds(condition, trace_text(trace, string));
	return *verdict == VERDICT_HOLDS;
}

static bool
leaf_holds(const struct trace *trace, struct condition *condition, stack_id stack)
{
	const struct stacks *stacks = &trace->stacks;
	function_id function = stacks->frames.items[stacks->nodes.items[stack].frame].function;

	return string_holds(trace, condition, stacks->functions.items[function].name);
}

/* A pattern may match any frame. Each stack is judged once, after its callers. */
static bool
stack_holds(struct event_filter *filter, struct condition *condition, stack_id stack)
{
	uint8_t *verdicts = condition->stacks;

	if (!condition->regex)
		return leaf_holds(filter->trace, condition, stack);
	for (; stack && verdicts[stack] == VERDICT_UNKNOWN;
	     stack = filter->trace->stacks.nodes.items[stack].parent)
		array_push(&filter->path, stack);

	bool holds = verdicts[stack] == VERDICT_HOLDS;

	while (filter->path.count > 0) {
		stack = filter->path.items[--filter->path.count];
		holds = holds || leaf_holds(filter->trace, condition, stack);
		verdicts[stack] = VERDICT_FAILS + holds;
	}
	return holds;
}

static bool
written_holds(struct event_filter *filter, const struct condition *condition,
	      struct event_field field, int64_t value)
{
	buffer_truncate(&filter->text, 0);
	field_exact_text(filter->trace, field, value, &filter->text);
	return text_holds(condition, buffer_text(&filter->text));
}

static bool
number_holds(const struct condition *condition, const struct subject *subject, int64_t value)
{
	long double number = subject->field.kind == FIELD_REAL ? field_number(subject->field, value)
			     : subject->field.kind == FIELD_UNSIGNED
				     ? (long double) (uint64_t) value
				     : (long double) value;

	return condition->outcomes & (number < subject->operand   ? LESS
				      : number > subject->operand ? GREATER
								  : EQUAL);
}

static bool
value_holds(struct event_filter *filter, struct condition *condition, const struct subject *subject,
	    int64_t value)
{
	struct event_field field = subject->field;

	if (field.column == EVENT_TRACK) {
		uint8_t *verdict = &condition->tracks[value];

		if (*verdict == VERDICT_UNKNOWN)
			*verdict = VERDICT_FAILS + written_holds(filter, condition, field, value);
		return *verdict == VERDICT_HOLDS;
	}
	if (field.kind == FIELD_STRING || field.kind == FIELD_TEXT)
		return string_holds(filter->trace, condition, (string_id) value);
	if (field.kind == FIELD_STACK)
		return stack_holds(filter, condition, (stack_id) value);
	if (condition->outcomes && field_is_number(field) && !isnan(subject->operand))
		return number_holds(condition, subject, value);
	return written_holds(filter, condition, field, value);
}

/* Whether the operand is the value with its qualifier, which is how a group is named. */
static bool
is_named_in_full(struct event_filter *filter, const struct condition *condition,
		 struct event_field field, size_t row)
{
	const struct trace *trace = filter->trace;
	struct event event = { (uint32_t) (filter->type - trace->event_types.items),
			       (uint32_t) row };

	if (!condition->outcomes || is_order(condition->outcomes) ||
	    !event_identity(trace, event, field))
		return false;
	buffer_truncate(&filter->text, 0);
	field_exact_text(trace, field, field_value(filter->type, field, row), &filter->text);
	if (!starts_with(condition->operand, buffer_text(&filter->text)))
		return false;
	event_qualifier(trace, event, field, true, &filter->text);
	return strcmp(condition->operand, buffer_text(&filter->text)) == 0;
}

/* A named field that is absent reads as empty text. */
static bool
condition_holds(struct event_filter *filter, struct condition *condition, size_t row)
{
	array_each (subject, &condition->subjects) {
		int64_t value = field_value(filter->type, subject->field, row);

		if (value == NONE)
			continue;
		if (is_named_in_full(filter, condition, subject->field, row))
			return condition->outcomes == EQUAL;

		bool holds = value_holds(filter, condition, subject, value);

		if (holds || condition->field)
			return holds;
	}
	return condition->field && string_holds(filter->trace, condition, 0);
}

bool
event_filter_passes(struct event_filter *filter, const struct event_type *type, size_t row)
{
	if (type != filter->type)
		array_each (condition, &filter->conditions)
			find_subjects(filter->trace, type, condition);
	filter->type = type;
	array_each (condition, &filter->conditions)
		if (condition_holds(filter, condition, row) == condition->drop)
			return false;
	return true;
}

bool
event_filter_check(const struct event_filter *filter, struct error *error)
{
	array_each (condition, &filter->conditions)
		if (condition->regex && !regex_check(condition->regex, error))
			return false;
	return true;
}
