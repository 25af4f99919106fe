#include "base/regex.h"

#include "base/buffer.h"

#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#define METACHARACTERS "\\^$.[]|()?*+{}"

enum {
	MATCH_LIMIT = 1000000, /* A millisecond or two for one subject. */
	FAILURE_LIMIT = 16,
};

struct regex {
	char *pattern;
	pcre2_code *expression, *literal; /* Either may be NULL. */
	char sign;                        /* A metacharacter in the literal. */
	pcre2_match_context *limits;
	atomic_int *failures;
};

static pcre2_code *
compile(const char *pattern, uint32_t options, struct error *error)
{
	PCRE2_UCHAR cause[128];
	PCRE2_SIZE offset;
	int status;
	pcre2_code *code = pcre2_compile((PCRE2_SPTR) pattern, PCRE2_ZERO_TERMINATED,
					 options | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF, &status,
					 &offset, NULL);

	if (!code) {
		pcre2_get_error_message(status, cause, sizeof(cause));
		fail(error, "bad pattern '%.200s': %s at offset %zu", pattern, cause, offset);
		return NULL;
	}
	/* Where there is no JIT, matching falls back to the interpreter by itself. */
	pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
	return code;
}

/* The letter of an escape such as \W is not a capital. */
static bool
has_capital(const char *pattern)
{
	struct error ignored;
	atomic_int failures = 0;
	struct regex capital = {
		.expression = compile("^(?:\\\\[pP]\\{.*?\\}|\\\\.|\\P{Lu})*+\\p{Lu}", 0, &ignored),
		.failures = &failures,
	};
	bool found = regex_matches(&capital, pattern);

	pcre2_code_free(capital.expression);
	return found;
}

static bool
could_be_symbol(const char *pattern)
{
	int round = 0, square = 0;

	for (const char *at = pattern; *at; at++) {
		round += (*at == '(') - (*at == ')');
		square += (*at == '[') - (*at == ']');
		if (round < 0 || square < 0 || (*at == '\\' && !at[1]))
			return false;
	}
	return round == 0 && square == 0;
}

struct regex *
regex_compile(const char *pattern, struct error *error)
{
	uint32_t options = has_capital(pattern) ? 0 : PCRE2_CASELESS;
	struct regex *regex = allocate(1, sizeof(*regex));

	regex->expression = compile(pattern, options, error);
	if (strpbrk(pattern, METACHARACTERS) && (regex->expression || could_be_symbol(pattern)))
		regex->literal = compile(pattern, options | PCRE2_LITERAL, error);
	if (!regex->expression && !regex->literal) {
		free(regex);
		return NULL;
	}
	regex->sign = pattern[strcspn(pattern, METACHARACTERS)];
	regex->pattern = copy_string(pattern);
	regex->failures = allocate(1, sizeof(*regex->failures));
	regex->limits = pcre2_match_context_create(NULL);
	if (regex->limits)
		pcre2_set_match_limit(regex->limits, MATCH_LIMIT);
	return regex;
}

bool
regex_valid(const char *pattern, struct error *error)
{
	struct regex *regex = regex_compile(pattern, error);
	bool valid = regex;

	regex_free(regex);
	return valid;
}

void
regex_free(struct regex *regex)
{
	if (!regex)
		return;
	pcre2_code_free(regex->expression);
	pcre2_code_free(regex->literal);
	pcre2_match_context_free(regex->limits);
	free(regex->failures);
	free(regex->pattern);
	free(regex);
}

const char *
regex_pattern(const struct regex *regex)
{
	return regex->pattern;
}

static bool
run(const struct regex *regex, const pcre2_code *code, const char *text, size_t from,
    struct match *match)
{
	pcre2_match_data *data;
	int status;

	if (!code || *regex->failures >= FAILURE_LIMIT)
		return false;
	data = pcre2_match_data_create(1, NULL);
	status = pcre2_match(code, (PCRE2_SPTR) text, strlen(text), from, 0, data, regex->limits);
	if (status >= 0) {
		const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(data);

		*match = (struct match){ MIN(ends[0], ends[1]), ends[1] };
	} else if (status != PCRE2_ERROR_NOMATCH && status != PCRE2_ERROR_BADOFFSET) {
		++*regex->failures;
	}
	pcre2_match_data_free(data);
	return status >= 0;
}

bool
regex_matches(const struct regex *regex, const char *text)
{
	struct match match;

	return run(regex, regex->expression, text, 0, &match) ||
	       (regex->literal && strchr(text, regex->sign) &&
		run(regex, regex->literal, text, 0, &match));
}

bool
regex_find(const struct regex *regex, const char *text, size_t from, struct match *match)
{
	struct match literal;
	bool found = run(regex, regex->expression, text, from, match);

	if (!run(regex, regex->literal, text, from, &literal))
		return found;
	if (!found || literal.start <= match->start)
		*match = literal;
	return true;
}

bool
regex_check(const struct regex *regex, struct error *error)
{
	return *regex->failures == 0 ||
	       fail(error, "the pattern backtracks too much: try a simpler one");
}

char *
regex_quote(const char *text)
{
	struct buffer pattern = { 0 };

	buffer_add(&pattern, "^");
	for (const char *at = text; *at; at++) {
		if (strchr(METACHARACTERS, *at))
			buffer_add(&pattern, "\\");
		buffer_append(&pattern, at, 1);
	}
	buffer_add(&pattern, "$");
	return buffer_take(&pattern);
}
