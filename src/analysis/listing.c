#include "analysis/listing.h"

struct hit {
	int64_t offset;
	double self, cost;
};

struct lister {
	const struct trace *trace;
	const struct source_paths *paths;
	struct listing *listing;
	ARRAY(struct hit) hits; /* By offset, once all are in. */
	ARRAY(struct source_text) sources;
	struct map hit_numbers, source_numbers;
};

static void
add_hit(void *context, struct code_sample sample)
{
	struct lister *lister = context;
	size_t number;

	if (sample.code != lister->listing->code)
		return;
	number = map_number(&lister->hit_numbers, (uint64_t) sample.offset);
	if (number == lister->hits.count)
		array_push(&lister->hits, (struct hit){ .offset = sample.offset });
	lister->hits.items[number].cost += sample.weight;
	lister->hits.items[number].self += sample.called_out ? 0 : sample.weight;
}

static int
compare_hits(const void *a, const void *b)
{
	return COMPARE(((const struct hit *) a)->offset, ((const struct hit *) b)->offset);
}

static void
add_row(struct listing *listing, struct listing_row row, const char *text)
{
	row.text = listing->texts.size;
	buffer_append(&listing->texts, text, strlen(text) + 1);
	array_push(&listing->rows, row);
}

static void
add_source(struct lister *lister, struct listing_row row)
{
	size_t number = map_number(&lister->source_numbers, row.file);
	const char *text;

	if (number == lister->sources.count) {
		array_extend(&lister->sources, number + 1);
		source_load(&lister->sources.items[number], lister->trace, row.file, lister->paths);
	}
	text = source_line(&lister->sources.items[number], row.line);
	row.kind = LISTING_SOURCE;
	add_row(lister->listing, row, text + strspn(text, " \t"));
}

/* Leaves `*line` at the instruction. */
static struct listing_row
parse_instruction(const struct trace *trace, char **line)
{
	struct listing_row row = { .offset = strtoll(strsep(line, "\t"), NULL, 10) };
	char *place = *line ? strsep(line, "\t") : NULL;
	char *colon = place ? strrchr(place, ':') : NULL;

	if (colon) {
		*colon = '\0';
		row.file = strings_find(&trace->strings, place);
		row.line = (uint32_t) strtoul(colon + 1, NULL, 10);
	}
	return row;
}

static void
add_instructions(struct lister *lister, const char *recorded)
{
	char *copy = copy_string(recorded), *left = copy, *line;
	struct listing_row last = { 0 };

	while ((line = strsep(&left, "\n"))) {
		struct listing_row row = parse_instruction(lister->trace, &line);

		if (!line)
			continue;
		if (row.line && (row.line != last.line || row.file != last.file))
			add_source(lister, last = row);
		add_row(lister->listing, row, line);
		lister->listing->recorded = true;
	}
	free(copy);
}

/* Each hit goes to the last instruction that starts at or before it. */
static void
charge_instructions(struct lister *lister)
{
	struct listing_row *first = NULL;
	size_t left = lister->hits.count;

	for (size_t i = lister->listing->rows.count; i-- > 0;) {
		struct listing_row *row = &lister->listing->rows.items[i];

		if (row->kind != LISTING_INSTRUCTION)
			continue;
		for (first = row; left > 0 && lister->hits.items[left - 1].offset >= row->offset;
		     left--) {
			row->self += lister->hits.items[left - 1].self;
			row->cost += lister->hits.items[left - 1].cost;
		}
	}
	for (size_t i = 0; i < left; i++) {
		struct hit hit = lister->hits.items[i];

		if (first) {
			first->self += hit.self;
			first->cost += hit.cost;
		} else {
			add_row(lister->listing,
				(struct listing_row){
					.offset = hit.offset, .self = hit.self, .cost = hit.cost },
				"");
		}
	}
}

static void
add_feedback(struct listing *listing, const char *vector)
{
	char *copy = copy_string(vector), *left = copy, *line;

	if (*vector)
		add_row(listing, (struct listing_row){ .kind = LISTING_HEADING },
			"Feedback vector");
	while ((line = strsep(&left, "\n")))
		if (*line)
			add_row(listing, (struct listing_row){ .kind = LISTING_FEEDBACK }, line);
	free(copy);
}

struct listing *
listing_new(const struct trace *trace, const struct selection *selection, size_t code,
	    const struct source_paths *paths, struct progress *progress, struct error *error)
{
	const struct table *codes = &trace_role_type(trace, ROLE_CODE)->rows;
	struct listing *listing = allocate(1, sizeof(*listing));
	struct lister lister = { .trace = trace, .paths = paths, .listing = listing };

	listing->code = code;
	if (walk_code_samples(trace, selection, add_hit, &lister, progress, error)) {
		array_sort(&lister.hits, compare_hits);
		add_instructions(&lister, event_string(trace, codes, CODE_LISTING, code));
		charge_instructions(&lister);
		add_feedback(listing, event_string(trace, codes, CODE_FEEDBACK, code));
	} else {
		listing_free(listing);
		listing = NULL;
	}
	array_each (source, &lister.sources)
		source_free(source);
	array_free(&lister.sources);
	array_free(&lister.hits);
	map_free(&lister.source_numbers);
	map_free(&lister.hit_numbers);
	return listing;
}

void
listing_free(struct listing *listing)
{
	array_free(&listing->rows);
	buffer_free(&listing->texts);
	free(listing);
}

static bool
costs_more(const struct listing *listing, size_t a, size_t b)
{
	const struct listing_row *rows = listing->rows.items;

	return rows[a].cost != rows[b].cost ? rows[a].cost > rows[b].cost : a < b;
}

size_t
listing_step(const struct listing *listing, size_t from, bool hotter)
{
	bool anywhere = from >= listing->rows.count || listing->rows.items[from].cost == 0;
	size_t best = SIZE_MAX;

	hotter &= !anywhere;
	for (size_t row = 0; row < listing->rows.count; row++)
		if (listing->rows.items[row].cost != 0 && row != from &&
		    (anywhere || costs_more(listing, row, from) == hotter) &&
		    (best == SIZE_MAX || costs_more(listing, row, best) != hotter))
			best = row;
	return best;
}
