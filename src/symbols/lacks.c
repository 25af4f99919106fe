#include "symbols/lacks.h"

#include "base/buffer.h"
#include "symbols/answers.h"

#include <string.h>

enum {
	FILES_IN_NOTICE = 2,
	SAMPLES_WEIGHED = 4096, /* Of each metric: enough to tell a trivial share. */
};

/* A file matters if this share of the samples end in what it left unnamed. It also does if it has
 * this share of the addresses, as a program that spends its time in libraries has. */
#define NOTABLE_SAMPLES 0.05
#define NOTABLE_ADDRESSES 0.25

struct lack {
	const struct need *need;
	double samples, addresses;
};

/* For each address, the share of its part's samples that end there. */
static double *
weigh_addresses(const struct part *part)
{
	double *shares = allocate(part->addresses.count, sizeof(*shares));
	size_t total = 0;

	array_each (metric, &part->metrics)
		total += metric->samples.count;
	array_each (metric, &part->metrics) {
		size_t step = total / SAMPLES_WEIGHED + 1;

		for (size_t row = 0; row < metric->samples.count; row += step) {
			int64_t stack = table_get(&metric->samples, SAMPLE_LOG_STACK, row);
			struct frame leaf =
				part->stacks.frames.items[part->stacks.nodes.items[stack].frame];

			if (leaf.flags & FRAME_ADDRESS)
				shares[leaf.function] += (double) step / (double) total;
		}
	}
	return shares;
}

static void
add_unnamed(struct lack *lack, const struct need *need, const double *shares)
{
	const struct answers *answers = need->answers;

	array_each (want, &need->wants) {
		if (answers &&
		    answers->addresses.items[answers_search(answers, want->value)].count > 0)
			continue;
		lack->samples += shares[want->address];
		lack->addresses += 1.0 / (double) need->part->addresses.count;
	}
}

static int
compare_lacks(const void *left, const void *right)
{
	const struct lack *a = left, *b = right;

	return a->samples != b->samples ? COMPARE(b->samples, a->samples)
					: strcmp(a->need->identity.path, b->need->identity.path);
}

static bool
is_lacking(const struct need *need)
{
	return (!need->answers || need->is_stripped) &&
	       (need->identity.path[0] == '/' || need->binary.kind == BINARY_KERNEL);
}

static const char *
advice_for(const struct need *need)
{
	if (need->binary.kind == BINARY_KERNEL)
		return "open it as root where it was recorded, or bring the cache with perf archive";
	if (need->answers)
		return "install its debug symbols, or see --symfs";
	return "copy what ran to the same path under a directory, and give that to --symfs";
}

static void
write_notice(const struct lack *lacks, size_t count, struct part *remarks)
{
	size_t shown = MIN(count, FILES_IN_NOTICE);
	struct buffer list = { 0 };

	for (size_t i = 0; i < shown; i++)
		buffer_printf(&list, "%s%s (%s)", i > 0 ? ", " : "", lacks[i].need->identity.path,
			      lacks[i].need->answers ? "stripped" : lacks[i].need->why.message);
	if (shown < count)
		buffer_printf(&list, " and %zu more", count - shown);
	part_note(remarks, TRACE_WHOLE, "no native names from %s; %s", buffer_text(&list),
		  advice_for(lacks->need));
	remarks->lacks_names = true;
	buffer_free(&list);
}

void
tell_of_lacks(const struct needs *needs, struct part *const *parts, size_t count,
	      struct part *remarks)
{
	double **shares = allocate(count, sizeof(*shares));
	ARRAY(struct lack) lacks = { 0 };
	size_t kept = 0;

	array_each (need, needs) {
		if (!is_lacking(need))
			continue;
		if (!shares[need->part_number])
			shares[need->part_number] = weigh_addresses(parts[need->part_number]);
		if (lacks.count == 0 ||
		    strcmp(array_last(&lacks)->need->identity.path, need->identity.path) != 0)
			array_push(&lacks, (struct lack){ .need = need });
		add_unnamed(array_last(&lacks), need, shares[need->part_number]);
	}
	array_each (lack, &lacks)
		if (lack->samples >= NOTABLE_SAMPLES * (double) count ||
		    (lack->addresses >= NOTABLE_ADDRESSES * (double) count &&
		     lack->need->binary.kind != BINARY_KERNEL))
			lacks.items[kept++] = *lack;
	lacks.count = kept;
	array_sort(&lacks, compare_lacks);
	if (kept > 0)
		write_notice(lacks.items, kept, remarks);
	for (size_t i = 0; i < count; i++)
		free(shares[i]);
	free(shares);
	array_free(&lacks);
}
