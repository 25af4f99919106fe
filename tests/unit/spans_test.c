/* Spans on synthetic traces: against a naive count of what was recorded, and planted times. */
#include "testing.h"

#include "recorder.h"

#include "analysis/diff.h"
#include "analysis/span_choice.h"
#include "analysis/span_time.h"

enum {
	ENTER = FIRST_FREE_TYPE,
	EXIT,
	THREAD = 11,
	SPANS = 900,
	TASKS = 5,
	POLL = 100,
	POLLS = 2000,
};

static const char *const names[] = { "get", "put", "getter" };

struct planted {
	size_t name;
	int64_t task, start, duration;
};

struct fixture {
	struct planted spans[SPANS];
	int64_t tasks[POLLS]; /* Poll i starts at (i + 1) * POLL, and is sampled 50 later. */
	struct trace *trace;
};

static struct buffer
begin(void)
{
	struct buffer out = { 0 };

	record_header(&out);
	record_schema(&out, ENTER, "SpanEnter:site", "dial9.tokio.task_id:9 span_id:9 span_name:4");
	record_schema(&out, EXIT, "SpanExit:site", "dial9.tokio.task_id:9 span_id:9 span_name:4");
	record_unpark(&out, 1, 0, 0, THREAD, NONE);
	return out;
}

static void
record_step(struct buffer *out, int type, int64_t time, int64_t task, size_t id, const char *name)
{
	record_event(out, type, time);
	record(out, "vvS", task, N(id), name);
}

static int
compare_starts(const void *first, const void *second)
{
	return COMPARE(((const struct planted *) first)->start,
		       ((const struct planted *) second)->start);
}

/* The spans stay entered while other tasks run, and overlap within a task. */
static struct fixture *
fixture_new(uint64_t seed)
{
	struct fixture *fixture = allocate(1, sizeof(*fixture));
	struct buffer out = begin();

	for (int64_t i = 0; i < POLLS; i++) {
		fixture->tasks[i] = 10 + (int64_t) random_below(&seed, TASKS);
		record_poll(&out, (i + 1) * POLL, (i + 2) * POLL - 10, 0, fixture->tasks[i]);
		record_sample(&out, (i + 1) * POLL + 50, THREAD, 0, 1, 2);
	}
	for (size_t i = 0; i < SPANS; i++)
		fixture->spans[i] = (struct planted){
			random_below(&seed, COUNT_OF(names)),
			10 + (int64_t) random_below(&seed, TASKS),
			10 * (int64_t) (1 + random_below(&seed, POLLS * POLL / 10)),
			10 * (int64_t) random_below(&seed, 2U << random_below(&seed, 9))
		};
	qsort(fixture->spans, SPANS, sizeof(*fixture->spans), compare_starts);
	for (size_t i = 0; i < SPANS; i++) {
		const struct planted *span = &fixture->spans[i];

		record_step(&out, ENTER, span->start, span->task, i + 1, names[span->name]);
		record_step(&out, EXIT, span->start + span->duration, span->task, i + 1,
			    names[span->name]);
	}
	fixture->trace = load_recording(&out);
	return fixture;
}

static void
fixture_free(struct fixture *fixture)
{
	trace_release(fixture->trace);
	free(fixture);
}

static bool
is_within(const struct planted *span, size_t name, struct range band)
{
	return span->name == name && span->duration >= band.start && span->duration <= band.end;
}

static size_t
naive_count(const struct fixture *fixture, size_t name, struct range band)
{
	size_t count = 0;

	for (size_t i = 0; i < SPANS; i++)
		count += is_within(&fixture->spans[i], name, band);
	return count;
}

static int64_t
naive_percentile(const struct fixture *fixture, size_t name, size_t percent)
{
	size_t all = naive_count(fixture, name, ANY_DURATION);
	int64_t duration = 0;

	while (100 * naive_count(fixture, name, (struct range){ 0, duration }) < percent * all)
		duration += 10;
	return duration;
}

static size_t
naive_samples(const struct fixture *fixture, size_t name, struct range band)
{
	size_t count = 0;

	for (int64_t poll = 0; poll < POLLS; poll++) {
		int64_t time = (poll + 1) * POLL + 50;
		bool inside = false;

		for (const struct planted *span = fixture->spans; span < fixture->spans + SPANS;
		     span++)
			inside |= is_within(span, name, band) &&
				  span->task == fixture->tasks[poll] && span->start <= time &&
				  time < span->start + span->duration;
		count += inside;
	}
	return count;
}

static struct selection
choose(const struct trace *trace, const char *name, const char *band)
{
	struct selection selection = selection_everything();
	struct error error;

	assert_true(choose_span(trace, TIME_RELATIVE, name, &selection, &error));
	assert_true(choose_band(trace, band, &selection, NULL, &error));
	return selection;
}

TEST(names_have_exact_percentiles)
{
	struct fixture *fixture = fixture_new(1);
	struct selection all = selection_everything();
	struct error error;
	struct span_names *found =
		span_names_new(fixture->trace, &all, SPANS_BY_NAME, NULL, &error);
	const size_t alphabetical[] = { 0, 2, 1 };

	assert_int_equal(found->count, COUNT_OF(names));
	assert_int_equal(found->spans, SPANS);
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const struct span_summary *row = &found->rows[i];
		size_t name = alphabetical[i];

		assert_string_equal(trace_text(fixture->trace, row->name), names[name]);
		assert_int_equal(row->count, naive_count(fixture, name, ANY_DURATION));
		assert_int_equal(row->p50, naive_percentile(fixture, name, 50));
		assert_int_equal(row->p90, naive_percentile(fixture, name, 90));
		assert_int_equal(row->p99, naive_percentile(fixture, name, 99));
		assert_int_equal(row->max, naive_percentile(fixture, name, 100));
	}
	free(found);
	fixture_free(fixture);
}

TEST(bins_divide_the_list)
{
	struct fixture *fixture = fixture_new(2);
	struct selection selection = choose(fixture->trace, "put", "..");
	struct error error;
	struct event_list *list =
		span_list_new(fixture->trace, &selection, SPANS_BY_MAX, NULL, &error);

	for (struct span_bins bins = { fixture->trace, list, 1 }; bins.count < 300;
	     bins.count *= 3) {
		size_t row = list->count;

		for (int bin = 0; bin < bins.count; bin++) {
			struct range band = { span_bin_start(&bins, bin),
					      span_bin_start(&bins, bin + 1) - 1 };
			size_t size = naive_count(fixture, 1, band);

			assert_int_equal(span_bin_size(&bins, bin), size);
			row -= size;
			assert_true(size == 0 || span_bin_of(&bins, row) == bin);
		}
		assert_int_equal(row, 0);
	}
	free(list);
	selection_free(&selection);
	fixture_free(fixture);
}

TEST(a_band_is_compared_with_typical_spans_per_span)
{
	for (uint64_t seed = 3; seed < 6; seed++) {
		struct fixture *fixture = fixture_new(seed);
		const struct trace *trace = fixture->trace;
		struct selection selection = choose(trace, "get", "p90..");
		struct range slow = { naive_percentile(fixture, 0, 90), INT64_MAX };
		struct range usual = { naive_percentile(fixture, 0, 25),
				       naive_percentile(fixture, 0, 75) };
		struct sample_tally tally;
		struct error error;
		struct diff diff;
		double change = 0, *after = weigh_stacks(trace, &selection, &tally, NULL, &error);

		assert_int_equal(tally.selected, naive_samples(fixture, 0, slow));
		selection.base.is_typical = true;

		double *before = weigh_baseline(trace, &selection, after, trace->stacks.nodes.count,
						&diff, NULL, &error);

		for (size_t stack = 0; stack < trace->stacks.nodes.count; stack++)
			change += after[stack] - before[stack];
		assert_float_equal(change,
				   (double) naive_samples(fixture, 0, slow) /
						   (double) naive_count(fixture, 0, slow) -
					   (double) naive_samples(fixture, 0, usual) /
						   (double) naive_count(fixture, 0, usual),
				   1e-5);
		free(before);
		free(after);
		selection_free(&selection);
		fixture_free(fixture);
	}
}

TEST(being_entered_is_not_running)
{
	struct buffer out = begin();

	record_poll(&out, 100, 200, 0, 7);
	record_wake(&out, 600, 7);
	record_poll(&out, 800, 900, 0, 7);
	record_step(&out, ENTER, 150, 7, 1, "query");
	record_step(&out, EXIT, 820, 7, 1, "query");
	record_step(&out, ENTER, 160, 0, 2, "query");
	record_step(&out, EXIT, 190, 0, 2, "query");
	record_step(&out, ENTER, 890, 7, 3, "query");

	struct trace *trace = load_recording(&out);
	struct selection all = selection_everything();
	struct error error;
	struct event_list *list = span_list_new(trace, &all, SPANS_BY_MAX, NULL, &error);
	struct span_names *found = span_names_new(trace, &all, SPANS_BY_MAX, NULL, &error);
	struct task_time *times = split_spans(trace, list->events, list->count, NULL);

	assert_int_equal(times[0].spent[TASK_RUNNING], 70);
	assert_int_equal(times[0].spent[TASK_IDLE], 400);
	assert_int_equal(times[0].spent[TASK_QUEUED], 200);
	assert_int_equal(times[1].spent[TASK_UNKNOWN], 30);
	assert_int_equal(found->rows[0].count, 3);
	assert_int_equal(found->rows[0].never_exited, 1);
	assert_int_equal(found->rows[0].total, 700);
	assert_int_equal(found->rows[0].p50, 30);
	free(times);
	free(found);
	free(list);
	trace_release(trace);
}

TEST(call_sites_that_share_a_name_are_kept_apart)
{
	struct buffer out = begin();
	struct buffer title = { 0 };

	for (int type = ENTER; type <= EXIT; type++)
		record_schema(&out, type + 2,
			      type == ENTER ? "SpanEnter:db::get:src/db.rs:12"
					    : "SpanExit:db::get:src/db.rs:12",
			      "dial9.tokio.task_id:9 span_id:9 span_name:4");
	record_step(&out, ENTER, 100, 7, 1, "get");
	record_step(&out, ENTER + 2, 110, 7, 2, "get");
	record_step(&out, EXIT + 2, 150, 7, 2, "get");
	record_step(&out, EXIT, 200, 7, 1, "get");

	struct trace *trace = load_recording(&out);
	struct selection both = choose(trace, "get", ".."), inner = choose(trace, "db.rs", "..");
	struct error error;
	struct span_names *found = span_names_new(trace, &both, SPANS_BY_MAX, NULL, &error);
	struct event_list *list = span_list_new(trace, &inner, SPANS_BY_MAX, NULL, &error);

	assert_int_equal(found->count, 2);
	span_title(trace, &found->rows[1], &title);
	assert_string_equal(title.bytes, "get (db.rs:12)");
	assert_int_equal(list->count, 1);
	assert_int_equal(event_get(trace, list->events[0], EVENT_DURATION), 40);
	buffer_free(&title);
	free(list);
	free(found);
	selection_free(&both);
	selection_free(&inner);
	trace_release(trace);
}

int
main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(names_have_exact_percentiles),
		cmocka_unit_test(bins_divide_the_list),
		cmocka_unit_test(a_band_is_compared_with_typical_spans_per_span),
		cmocka_unit_test(being_entered_is_not_running),
		cmocka_unit_test(call_sites_that_share_a_name_are_kept_apart),
	};

	return cmocka_run_group_tests(tests, enter_scratch, leave_scratch);
}
