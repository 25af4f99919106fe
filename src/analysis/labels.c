#include "analysis/labels.h"

#include "base/regex.h"

#include <math.h>

bool
check_label_filter(const char *text, struct error *error)
{
	const char *equals = strchr(text, '=');

	if (!equals || equals == text + (*text == '!'))
		return fail(error, "'%s' is not KEY=REGEX", text);
	return regex_valid(equals + 1, error);
}

static bool
check_key(const struct trace *trace, const char *key, struct error *error)
{
	const char *separator = "the trace has";

	if (label_key(trace, key))
		return true;
	fail(error, "no label is called '%s';", key);
	array_each (label, &trace->labels) {
		if (label->key && !label->value) {
			fail(error, "%s%s%s %s", error->message, *separator == ',' ? "" : " ",
			     separator, trace_text(trace, label->key));
			separator = ",";
		}
	}
	return *separator != ',' && fail(error, "%s the trace has none", error->message);
}

/* For the caller to free. */
static char *
key_of(const char *pattern)
{
	return copy_bytes(pattern, strcspn(pattern, "="));
}

bool
selection_add_label(struct selection *selection, const struct trace *trace, const char *text,
		    struct error *error)
{
	bool drop = *text == '!';
	char *key = key_of(text + drop);
	bool good = check_label_filter(text, error) && check_key(trace, key, error);

	if (good)
		array_push(&selection->labels, (struct filter){ copy_string(text + drop), drop });
	free(key);
	return good;
}

bool
selection_set_group(struct selection *selection, const struct trace *trace, const char *key,
		    struct error *error)
{
	if (key && !check_key(trace, key, error))
		return false;
	free(selection->group);
	selection->group = copy_string(key);
	return true;
}

static bool
match_labels(const struct trace *trace, const char *pattern, bool *matches, struct error *error)
{
	struct regex *regex = regex_compile(strchr(pattern, '=') + 1, error);

	if (!regex)
		return false;

	char *key = key_of(pattern);
	string_id id = strings_find(&trace->strings, key);

	array_each (label, &trace->labels)
		*matches++ = label->key == id && label->value &&
			     regex_matches(regex, trace_text(trace, label->value));

	bool good = regex_check(regex, error);

	regex_free(regex);
	free(key);
	return good;
}

bool
label_sieve_init(struct label_sieve *sieve, const struct trace *trace,
		 const struct selection *selection, struct error *error)
{
	size_t count = trace->labels.count;

	*sieve = (struct label_sieve){ trace, selection, NULL };
	if (selection->labels.count > 0)
		sieve->matches = allocate(selection->labels.count * count, sizeof(bool));
	for (size_t i = 0; i < selection->labels.count; i++)
		if (!match_labels(trace, selection->labels.items[i].pattern,
				  sieve->matches + i * count, error))
			return false;
	return true;
}

static bool
any_matches(const bool *matches, const uint32_t *places)
{
	while (*places && !matches[*places])
		places++;
	return *places != 0;
}

static bool
passes(const struct label_sieve *sieve, const struct track *track, string_id set)
{
	const uint32_t *own = labels_of(sieve->trace, set),
		       *shared = labels_of(sieve->trace, track->labels);
	const bool *matches = sieve->matches;

	array_each (filter, &sieve->selection->labels) {
		if ((any_matches(matches, own) || any_matches(matches, shared)) == filter->drop)
			return false;
		matches += sieve->trace->labels.count;
	}
	return true;
}

static string_id
set_at(const struct sample_batch *batch, size_t i)
{
	return (string_id) table_get(batch->samples, SAMPLE_LABELS,
				     batch->first + batch->offsets[i]);
}

size_t
label_sieve_apply(const struct label_sieve *sieve, struct sample_batch *batch)
{
	size_t before = batch->count;
	string_id last = 0;
	bool kept = passes(sieve, batch->track, last);

	batch->count = 0;
	for (size_t i = 0; i < before; i++) {
		string_id set = set_at(batch, i);

		if (set != last)
			kept = passes(sieve, batch->track, last = set);
		batch->offsets[batch->count] = batch->offsets[i];
		batch->count += kept;
	}
	return before - batch->count;
}

struct weighing {
	const struct trace *trace;
	double *totals; /* By label. */
};

static void
charge_set(const struct weighing *weighing, string_id set, double weight)
{
	for (const uint32_t *place = labels_of(weighing->trace, set); *place; place++)
		weighing->totals[*place] += weight;
}

static void
charge_labels(void *weighing, const struct sample_batch *batch)
{
	double total = 0;

	for (size_t i = 0; i < batch->count; i++) {
		charge_set(weighing, set_at(batch, i), batch->weights[batch->offsets[i]]);
		total += batch->weights[batch->offsets[i]];
	}
	charge_set(weighing, batch->track->labels, total);
}

static int
compare_weights(const void *left, const void *right)
{
	const struct label_weight *a = left, *b = right;

	if (a->label->key != b->label->key)
		return COMPARE(a->label->key, b->label->key);
	return fabs(a->total) != fabs(b->total) ? COMPARE(fabs(b->total), fabs(a->total))
						: COMPARE(a->label, b->label);
}

bool
weigh_labels(const struct trace *trace, const struct selection *selection,
	     struct label_weights *weights, struct error *error)
{
	struct weighing weighing = { trace, allocate(trace->labels.count, sizeof(double)) };
	struct sample_tally tally;
	bool done = walk_samples(trace, selection, charge_labels, &weighing, &tally, NULL, error);

	for (size_t i = 0; i < trace->labels.count; i++)
		if (trace->labels.items[i].value)
			array_push(weights, (struct label_weight){ &trace->labels.items[i],
								   weighing.totals[i] });
	array_sort(weights, compare_weights);
	free(weighing.totals);
	return done;
}
