#include "analysis/function_search.h"

#include "base/work.h"

enum {
	SHARE = 8192, /* The functions that a thread takes at a time. */
};

struct search {
	const struct trace *trace;
	const struct regex *regex;
	atomic_schar *places; /* For each string: 1 or -1, or 0 if untried. NULL if not wanted. */
	bool *matched;
};

static bool
place_matches(const struct search *search, string_id id)
{
	signed char answer;

	if (!search->places || !id)
		return false;
	answer = search->places[id];
	if (!answer)
		search->places[id] = answer =
			regex_matches(search->regex, trace_text(search->trace, id)) ? 1 : -1;
	return answer > 0;
}

static void
search_share(void *context, size_t share)
{
	const struct search *search = context;
	const struct stacks *stacks = &search->trace->stacks;
	size_t end = MIN((share + 1) * SHARE, stacks->functions.count);

	for (size_t id = MAX(share * SHARE, 1); id < end; id++) {
		const struct function *function = &stacks->functions.items[id];

		search->matched[id] =
			place_matches(search, function->file) ||
			place_matches(search, function->library) ||
			regex_matches(search->regex, trace_text(search->trace, function->name));
	}
}

bool *
match_functions(const struct trace *trace, const struct regex *regex, bool places)
{
	size_t count = trace->stacks.functions.count;
	struct search search = { trace, regex, .matched = allocate(count, sizeof(bool)) };

	if (places)
		search.places = allocate(trace->strings.texts.count, sizeof(*search.places));
	parallel_for((count + SHARE - 1) / SHARE, search_share, &search);
	free(search.places);
	return search.matched;
}

const bool *
function_hits_for(struct function_hits *hits, const struct trace *trace, const struct regex *regex)
{
	struct error ignored;

	if (hits->pattern && strcmp(hits->pattern, regex_pattern(regex)) == 0)
		return hits->matched;
	function_hits_free(hits);
	hits->matched = match_functions(trace, regex, true);
	/* A search that was given up is made again, so that the next caller hears of it too. */
	if (regex_check(regex, &ignored))
		hits->pattern = copy_string(regex_pattern(regex));
	return hits->matched;
}

void
function_hits_free(struct function_hits *hits)
{
	free(hits->pattern);
	free(hits->matched);
	*hits = (struct function_hits){ 0 };
}
