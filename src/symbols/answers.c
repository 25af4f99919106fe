#include "symbols/answers.h"

void
answers_free(struct answers *answers)
{
	array_free(&answers->addresses);
	array_free(&answers->levels);
	strings_free(&answers->strings);
}

static int
compare_answers(const void *left, const void *right)
{
	const struct answer *a = left, *b = right;

	return COMPARE(a->address, b->address);
}

void
answers_prepare(struct answers *answers)
{
	size_t kept = 0;

	strings_init(&answers->strings);
	array_sort(&answers->addresses, compare_answers);
	array_each (answer, &answers->addresses)
		if (kept == 0 || answers->addresses.items[kept - 1].address != answer->address)
			answers->addresses.items[kept++] = *answer;
	answers->addresses.count = kept;
}

size_t
answers_search(const struct answers *answers, uint64_t address)
{
	size_t low = 0, high = answers->addresses.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (answers->addresses.items[middle].address < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void
answers_name(struct answers *answers, struct answer *answer, string_id name)
{
	answer->first = (uint32_t) answers->levels.count;
	answer->count = 1;
	array_push(&answers->levels, (struct level){ .name = name });
}
