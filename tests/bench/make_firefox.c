/* Writes a synthetic processed profile, laid out as samply's are once symbolicated, and prints
 * its totals.
 *
 *	make_firefox FILE SAMPLES
 *
 * Each sample is a random walk down a call graph, so a few stacks are hot and most are rare. */
#include "base/hash.h"
#include "base/units.h"
#include "model/stacks.h"

#include <inttypes.h>
#include <stdio.h>

enum {
	THREADS = 4,
	LAYERS = 32,
	LAYER_SIZE = 250, /* Functions, which call those of the next layer. */
	FUNCTIONS = LAYERS * LAYER_SIZE,
	CALL_SITES = 4, /* The frames of each function. */
	FRAMES = FUNCTIONS * CALL_SITES,
	CPU_DELTA = 990, /* In microseconds. */
};

/* Writes a column whose cells are printed from `row`, and a comma. */
#define WRITE_COLUMN(out, name, count, ...)                           \
	do {                                                          \
		fprintf(out, "\"%s\":[", name);                       \
		for (size_t row = 0; row < (size_t) (count); row++) { \
			fputs(row > 0 ? "," : "", out);               \
			fprintf(out, __VA_ARGS__);                    \
		}                                                     \
		fputs("],", out);                                     \
	} while (0)

static stack_id
take_walk(struct stacks *stacks, uint64_t *seed)
{
	stack_id stack = 0;

	for (uint32_t layer = 0, function = 0; layer < LAYERS; layer++) {
		uint64_t dice = hash_mix(0, ++*seed);
		uint32_t site = layer > 6 && dice % 8 == 0 ? (dice >> 8) % CALL_SITES : 0;
		frame_id frame = (layer * LAYER_SIZE + function) * CALL_SITES + site;

		stack = stacks_push(stacks, stack, frame + 1);
		if (layer > 16 && (dice >> 16) % 7 == 0)
			break;
		function = (uint32_t) (hash_mix(1, frame) % LAYER_SIZE);
	}
	return stack;
}

static void
write_code(FILE *out)
{
	fputs("\"frameTable\":{", out);
	WRITE_COLUMN(out, "address", FRAMES, "%zu", 4096 + row * 24);
	WRITE_COLUMN(out, "inlineDepth", FRAMES, "0");
	WRITE_COLUMN(out, "category", FRAMES, "1");
	WRITE_COLUMN(out, "subcategory", FRAMES, "0");
	WRITE_COLUMN(out, "func", FRAMES, "%zu", row / CALL_SITES);
	WRITE_COLUMN(out, "nativeSymbol", FRAMES, "null");
	WRITE_COLUMN(out, "innerWindowID", FRAMES, "null");
	WRITE_COLUMN(out, "implementation", FRAMES, "null");
	WRITE_COLUMN(out, "line", FRAMES, "%zu", 1 + row % 900);
	WRITE_COLUMN(out, "column", FRAMES, "null");
	fprintf(out, "\"length\":%d},\"funcTable\":{", FRAMES);
	WRITE_COLUMN(out, "name", FUNCTIONS, "%zu", row);
	WRITE_COLUMN(out, "isJS", FUNCTIONS, "false");
	WRITE_COLUMN(out, "relevantForJS", FUNCTIONS, "false");
	WRITE_COLUMN(out, "resource", FUNCTIONS, "-1");
	WRITE_COLUMN(out, "fileName", FUNCTIONS, "null");
	WRITE_COLUMN(out, "lineNumber", FUNCTIONS, "null");
	WRITE_COLUMN(out, "columnNumber", FUNCTIONS, "null");
	fprintf(out, "\"length\":%d},", FUNCTIONS);
	fputs("\"resourceTable\":{\"length\":0,\"lib\":[],\"name\":[],\"host\":[],\"type\":[]},"
	      "\"nativeSymbols\":{\"length\":0,\"address\":[],\"functionSize\":[],\"libIndex\":[],"
	      "\"name\":[]},",
	      out);
	WRITE_COLUMN(out, "stringArray", FUNCTIONS,
		     "\"shop::layer%zu::Service<Request>::call_%zu\"", row / LAYER_SIZE,
		     row % LAYER_SIZE);
}

static void
write_thread(FILE *out, int thread, size_t count)
{
	uint64_t seed = (uint64_t) thread << 40;
	struct stacks stacks = { 0 };

	stacks_init(&stacks);
	fputs("{\"samples\":{\"weightType\":\"samples\",", out);
	WRITE_COLUMN(out, "stack", count, "%u", take_walk(&stacks, &seed) - 1);
	WRITE_COLUMN(out, "time", count, "%.6f", (double) row * 1.001001);
	WRITE_COLUMN(out, "weight", count, "1");
	WRITE_COLUMN(out, "threadCPUDelta", count, "%d", CPU_DELTA);

	const struct stack *nodes = stacks.nodes.items + 1;
	size_t rows = stacks.nodes.count - 1;

	fprintf(out, "\"length\":%zu},\"stackTable\":{", count);
	WRITE_COLUMN(out, "prefix", rows, nodes[row].parent ? "%u" : "null", nodes[row].parent - 1);
	WRITE_COLUMN(out, "frame", rows, "%u", nodes[row].frame - 1);
	WRITE_COLUMN(out, "category", rows, "1");
	WRITE_COLUMN(out, "subcategory", rows, "0");
	fprintf(out, "\"length\":%zu},", rows);
	write_code(out);
	fprintf(out,
		"\"markers\":{\"length\":0,\"category\":[],\"data\":[],\"endTime\":[],\"name\":[],"
		"\"phase\":[],\"startTime\":[]},\"name\":\"worker\",\"isMainThread\":%s,"
		"\"pausedRanges\":[],\"pid\":\"100\",\"tid\":\"%d\",\"processName\":\"synthetic\","
		"\"processType\":\"default\",\"processStartupTime\":0,\"processShutdownTime\":null,"
		"\"registerTime\":0,\"unregisterTime\":null}",
		thread == 0 ? "true" : "false", 100 + thread);
	stacks_free(&stacks);
}

int
main(int count, char **arguments)
{
	int64_t samples;
	FILE *out;

	if (count != 3 || !parse_count(arguments[2], &samples) ||
	    !(out = fopen(arguments[1], "w"))) {
		fputs("usage: make_firefox FILE SAMPLES\n", stderr);
		return 2;
	}
	samples = samples / THREADS + 1;
	fputs("{\"meta\":{\"preprocessedProfileVersion\":49,\"version\":24,\"interval\":1.001001,"
	      "\"startTime\":1700000000000,\"processType\":0,\"product\":\"synthetic\","
	      "\"symbolicated\":true,\"markerSchema\":[],\"sampleUnits\":{\"time\":\"ms\","
	      "\"eventDelay\":\"ms\",\"threadCPUDelta\":\"µs\"},\"categories\":["
	      "{\"name\":\"Other\",\"color\":\"grey\",\"subcategories\":[\"Other\"]},"
	      "{\"name\":\"User\",\"color\":\"yellow\",\"subcategories\":[\"Other\"]}]},"
	      "\"libs\":[],\"pages\":[],\"counters\":[],\"threads\":[",
	      out);
	for (int thread = 0; thread < THREADS; thread++) {
		write_thread(out, thread, (size_t) samples);
		fputs(thread + 1 < THREADS ? "," : "]}\n", out);
	}
	printf("{\"cpu\": %" PRId64 ", \"cpu-time\": %" PRId64 "}\n", samples * THREADS,
	       (samples - 1) * THREADS * CPU_DELTA * MICROSECOND);
	return fclose(out) != 0;
}
