/* Label filters, grouping and the short cut to the flat list, against sums over random samples. */
#include "testing.h"

#include "analysis/flat.h"
#include "analysis/functions.h"
#include "analysis/labels.h"
#include "analysis/names.h"
#include "model/finish.h"
#include "model/grouping.h"

enum {
	SAMPLES = 700, /* Several blocks. */
	DEPTH = 7,
	NAMES = 5,
	USERS = 3,
};

struct planted {
	char path[DEPTH + 1]; /* A letter for each function, the root first. */
	int user;             /* USERS if it has none. */
	int thread, weight;
};

static int
below(unsigned *seed, int limit)
{
	return rand_r(seed) % limit;
}

static void
plant(struct part *part, struct planted *planted, unsigned *seed)
{
	struct metric metric = { .name = strings_add(&part->strings, "count") };
	struct sample sample = { 0 };
	struct buffer labels = { 0 };

	*planted = (struct planted){ .user = below(seed, USERS + 1) };
	planted->thread = 1 + below(seed, 2);
	planted->weight = 1 + below(seed, 9);
	for (int i = 0, depth = below(seed, DEPTH + 1); i < depth; i++) {
		planted->path[i] = (char) ('a' + below(seed, NAMES));

		struct function function = { .name = strings_intern(&part->strings,
								    &planted->path[i], 1) };
		struct frame frame = { .function = stacks_function(&part->stacks, function),
				       .line = (uint32_t) below(seed, 2) };

		sample.stack = stacks_push(&part->stacks, sample.stack,
					   stacks_frame(&part->stacks, frame));
	}
	labels_append(&labels, "note", "x\nuser=0");
	if (planted->user < USERS)
		labels_append(&labels, "user", format_count(planted->user).text);
	sample.labels = strings_add(&part->strings, labels.bytes);
	sample.track = part_track(part, (struct track_key){ TRACK_THREAD, 0, planted->thread });
	sample.weight = planted->weight;
	part_add_sample(part, part_metric(part, metric), &sample);
	buffer_free(&labels);
}

/* Of the samples of thread 2 whose user is not 1. */
static struct function_weight
naive_weight(const struct planted *samples, const char *name)
{
	static const char *const roots[] = { "[user: 0]", "[user: 1]", "[user: 2]", "[no user]" };
	struct function_weight sum = { 0 };

	for (const struct planted *sample = samples; sample < samples + SAMPLES; sample++) {
		bool is_root = strcmp(name, roots[sample->user]) == 0;
		size_t depth = strlen(sample->path);

		if (sample->thread != 2 || sample->user == 1)
			continue;
		if (is_root || strstr(sample->path, name))
			sum.total += sample->weight;
		if (depth > 0 ? sample->path[depth - 1] == *name : is_root)
			sum.self += sample->weight;
	}
	return sum;
}

static void
check_profile(struct profile *profile, const struct planted *samples)
{
	struct function_list list = list_functions(profile);

	assert_int_equal(list.rows.count, NAMES + USERS);
	array_each (row, &list.rows) {
		struct function_weight wanted =
			naive_weight(samples, function_name(profile->trace, row->function));

		assert_int_equal(row->self, wanted.self);
		assert_int_equal(row->total, wanted.total);
	}
	array_free(&list.rows);
	profile_discard(profile);
}

static void
check_seed(unsigned seed)
{
	struct planted samples[SAMPLES];
	struct selection selection = selection_everything();
	struct part *part = part_new();
	struct profile profile;
	struct error error;

	for (size_t i = 0; i < SAMPLES; i++)
		plant(part, &samples[i], &seed);

	struct trace *trace = finish_trace(&part, 1, NULL);
	struct trace *grouped = trace_grouped(trace, label_key(trace, "user"), NULL);

	trace_release(trace);
	assert_true(selection_add_label(&selection, grouped, "thread=2", &error));
	assert_true(selection_add_label(&selection, grouped, "!user=1", &error));
	assert_true(profile_init(&profile, grouped, NULL, &selection, NULL, &error));
	check_profile(&profile, samples);
	assert_true(profile_init_flat(&profile, grouped, &selection, &error));
	check_profile(&profile, samples);
	selection_free(&selection);
	trace_release(grouped);
}

static void
test_filtered_groups(UNUSED void **state)
{
	for (unsigned seed = 1; seed <= 20; seed++)
		check_seed(seed);
}

int
main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(test_filtered_groups) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
