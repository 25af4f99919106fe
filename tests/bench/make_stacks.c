/* Writes a synthetic profile of a busy service as text, and prints its total as JSON.
 *
 *	make_stacks perf-script|folded FILE SAMPLES [NAME=NUMBER]...
 *
 *	depth=N		frames added to each stack, by recursion
 *	functions=N	further functions, each in turn the leaf of a stack
 *
 *	Stacks 10,000 deep	folded FILE 300 depth=10000
 *	A million functions	folded FILE 1000000 functions=1000000
 *
 * Each sample is a fresh random walk down a call graph, so a few stacks are hot and most are rare.
 * A caller's address is that of its call site, and a leaf's is anywhere in its function. */
#include "shape.h"

#include "base/array.h"
#include "base/buffer.h"
#include "base/hash.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
	LAYERS = 40,
	LAYER_SIZE = 500,  /* Functions, which call those of the next layer. */
	SHARED_LAYERS = 8, /* The runtime's frames, which every stack starts with. */
	KERNEL_LAYER = 28,
	RECURSIVE_LAYER = 2 * SHARED_LAYERS,
	FUNCTIONS = LAYERS * LAYER_SIZE,
	CALL_SITES = 8,
	THREADS = 32,
	PERIOD = 1001001,
};

struct walk {
	uint32_t functions[LAYERS + 1], offsets[LAYERS + 1];
	int depth;
};

struct shape {
	uint64_t depth, functions;
};

static uint64_t
next(uint64_t *seed)
{
	return hash_mix(0, ++*seed);
}

/* Nine calls in ten are from a function's hottest site. */
static struct walk
take_walk(uint64_t *seed)
{
	struct walk walk = { 0 };

	for (uint32_t function = 0;;) {
		int layer = walk.depth++;
		uint32_t site = 0;

		walk.functions[layer] = function;
		if (walk.depth == LAYERS || (layer > 2 * SHARED_LAYERS && next(seed) % 9 == 0)) {
			walk.offsets[layer] = (uint32_t) (next(seed) % 256);
			return walk;
		}
		if (layer >= SHARED_LAYERS && next(seed) % 10 == 0)
			for (site = 1; site + 1 < CALL_SITES && next(seed) % 2 == 0;)
				site++;
		walk.offsets[layer] = 0x15 + site * 0x1d;
		function = (uint32_t) walk.depth * LAYER_SIZE +
			   (uint32_t) (hash_mix(function, site) % LAYER_SIZE);
	}
}

static struct walk
take_sample(const struct shape *shape, uint64_t number, uint64_t *seed)
{
	struct walk walk = take_walk(seed);

	if (shape->functions)
		walk.functions[walk.depth++] = (uint32_t) (FUNCTIONS + number % shape->functions);
	return walk;
}

static uint64_t
frames_in_layer(const struct shape *shape, int layer)
{
	return 1 + (layer == RECURSIVE_LAYER ? shape->depth : 0);
}

static bool
is_kernel(uint32_t function)
{
	return function / LAYER_SIZE >= KERNEL_LAYER;
}

static char *
make_name(uint32_t function)
{
	static const char *const words[] = { "order",  "ledger", "cache",   "socket", "request",
					     "buffer", "price",  "session", "index",  "codec" };
	uint64_t seed = (uint64_t) function << 8;
	struct buffer name = { 0 };

	for (uint64_t parts = 1 + next(&seed) % (is_kernel(function) ? 2 : 6); parts > 0; parts--)
		buffer_printf(&name, "%s%s", words[next(&seed) % COUNT_OF(words)],
			      is_kernel(function) ? "_" : "::");
	buffer_printf(&name, "step%" PRIu32, function);
	return buffer_take(&name);
}

static void
write_sample(FILE *file, char *const *names, const struct shape *shape, uint64_t number,
	     uint64_t *seed)
{
	struct walk walk = take_sample(shape, number, seed);
	uint64_t thread = next(seed) % THREADS, microseconds = 500000000 + number * 125;

	fprintf(file,
		"worker %" PRIu64 " %6" PRIu64 " %5" PRIu64 ".%06" PRIu64 ": %10d cpu-clock: \n",
		thread, 9000 + thread, microseconds / 1000000, microseconds % 1000000, PERIOD);
	while (walk.depth-- > 0) {
		uint32_t function = walk.functions[walk.depth], offset = walk.offsets[walk.depth];
		uint64_t base = is_kernel(function) ? 0xffffffff81000000U : 0x10000;

		for (uint64_t left = frames_in_layer(shape, walk.depth); left > 0; left--)
			fprintf(file, "\t%16" PRIx64 " %s+0x%" PRIx32 " (%s)\n",
				base + (uint64_t) function * 256 + offset, names[function], offset,
				is_kernel(function) ? "[kernel.kallsyms]"
						    : "/srv/app/bin/shop-server");
	}
	fputc('\n', file);
}

static int
compare_texts(const void *left, const void *right)
{
	return strcmp(*(char *const *) left, *(char *const *) right);
}

/* As a collapser would: sorted, with equal stacks added up. */
static void
write_folded(FILE *file, char *const *names, const struct shape *shape, uint64_t samples,
	     uint64_t *seed)
{
	char **stacks = allocate(samples, sizeof(*stacks));

	for (uint64_t i = 0; i < samples; i++) {
		struct walk walk = take_sample(shape, i, seed);
		struct buffer text = { 0 };

		buffer_add(&text, "worker");
		for (int layer = 0; layer < walk.depth; layer++) {
			for (uint64_t left = frames_in_layer(shape, layer); left > 0; left--) {
				buffer_add(&text, ";");
				buffer_add(&text, names[walk.functions[layer]]);
			}
		}
		stacks[i] = copy_string(buffer_text(&text));
		buffer_free(&text);
	}
	qsort(stacks, samples, sizeof(*stacks), compare_texts);
	for (uint64_t i = 0, count = 1; i < samples; i++, count++) {
		if (i + 1 == samples || strcmp(stacks[i], stacks[i + 1]) != 0) {
			fprintf(file, "%s %" PRIu64 "\n", stacks[i], count);
			count = 0;
		}
		free(stacks[i]);
	}
	free(stacks);
}

int
main(int count, char **arguments)
{
	struct shape shape = { 0 };
	const struct shape_option options[] = {
		{ "depth", &shape.depth },
		{ "functions", &shape.functions },
		{ NULL, NULL },
	};
	FILE *file =
		count >= 4 && shape_parse(arguments + 4, options) ? fopen(arguments[2], "w") : NULL;
	ARRAY(char *) names = { 0 };

	if (!file) {
		fputs("usage: make_stacks perf-script|folded FILE SAMPLES [NAME=NUMBER]...\n",
		      stderr);
		return 2;
	}

	uint64_t samples = strtoull(arguments[3], NULL, 10), seed = 0;

	for (uint32_t function = 0; function < FUNCTIONS + shape.functions; function++)
		array_push(&names, make_name(function));
	if (strcmp(arguments[1], "folded") == 0) {
		write_folded(file, names.items, &shape, samples, &seed);
		printf("{\"samples\": %" PRIu64 "}\n", samples);
	} else {
		for (uint64_t number = 0; number < samples; number++)
			write_sample(file, names.items, &shape, number, &seed);
		printf("{\"cpu-clock\": %" PRIu64 "}\n", samples * PERIOD);
	}
	array_each (name, &names)
		free(*name);
	array_free(&names);
	return fclose(file) != 0;
}
