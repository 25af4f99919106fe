/* Writes a synthetic profile in one of the JSON formats, and prints what it planted.
 *
 * The tree has the proportions of a long recording of a compiler under Node: ten nodes for each
 * sample, stacks of up to 60 frames, and a few thousand functions that repeat their URLs. */
#include "base/hash.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

enum {
	FUNCTIONS = 6000,
	DEEPEST = 60,
	THREADS = 8,
};

/* Nodes are numbered depth first from 1, which is the root. */
struct node {
	uint32_t depth, function, first_child, next_sibling;
};

struct writer {
	FILE *file;
	uint64_t draws;
	uint32_t count;
	struct node *nodes;
	uint64_t total;
};

static uint32_t
draw(struct writer *writer, uint32_t bound)
{
	return (uint32_t) (hash_mix(1, writer->draws++) % bound);
}

/* The depth after `depth` on a walk that mostly goes down, and now and then well back up. */
static uint32_t
wander(struct writer *writer, uint32_t depth)
{
	if (depth == 0 || (depth < DEEPEST && draw(writer, 4) > 0))
		return depth + 1;
	return depth - draw(writer, MIN(depth, 6));
}

static void
grow_tree(struct writer *writer)
{
	struct node *nodes = writer->nodes = allocate(writer->count + 2, sizeof(*nodes));
	uint32_t path[DEEPEST + 1] = { 1 };

	for (uint32_t id = 2; id <= writer->count; id++) {
		uint32_t depth = wander(writer, nodes[id - 1].depth);

		nodes[id] =
			(struct node){ .depth = depth, .function = 1 + draw(writer, FUNCTIONS) };
		if (depth > nodes[id - 1].depth)
			nodes[id - 1].first_child = id;
		else
			nodes[path[depth]].next_sibling = id;
		path[depth] = id;
	}
}

static void
write_call_frame(struct writer *writer, uint32_t function)
{
	if (function == 0)
		fputs("\"callFrame\":{\"functionName\":\"(root)\",\"scriptId\":\"0\",\"url\":\"\","
		      "\"lineNumber\":-1,\"columnNumber\":-1}",
		      writer->file);
	else
		fprintf(writer->file,
			"\"callFrame\":{\"functionName\":\"checkExpression%u\",\"scriptId\":\"%u\","
			"\"url\":\"file:///app/node_modules/compiler/lib/m%u.js\","
			"\"lineNumber\":%u,\"columnNumber\":%u}",
			function, function % 40, function % 40, function * 7, function % 30);
}

static void
write_cpuprofile(struct writer *writer)
{
	FILE *file = writer->file;
	uint32_t *hits = allocate(writer->count + 1, sizeof(*hits));
	uint32_t *samples = allocate(writer->total = writer->count / 10 + 1, sizeof(*samples));

	grow_tree(writer);
	for (size_t i = 0; i < writer->total; i++)
		hits[samples[i] = 2 + draw(writer, writer->count - 1)]++;
	fputs("{\"nodes\":[", file);
	for (uint32_t id = 1; id <= writer->count; id++) {
		const struct node *node = &writer->nodes[id];

		fprintf(file, "%s{\"id\":%u,", id > 1 ? "," : "", id);
		write_call_frame(writer, node->function);
		fprintf(file, ",\"hitCount\":%u", hits[id]);
		for (uint32_t child = node->first_child; child;
		     child = writer->nodes[child].next_sibling)
			fprintf(file, "%s%u", child == node->first_child ? ",\"children\":[" : ",",
				child);
		fputs(node->first_child ? "]" : "", file);
		if (hits[id] > 0)
			fprintf(file, ",\"positionTicks\":[{\"line\":%u,\"ticks\":%u}]",
				node->function * 7 + 2, hits[id]);
		fputc('}', file);
	}
	fprintf(file, "],\"startTime\":1000000,\"endTime\":%" PRIu64 ",\"samples\":[",
		1000000 + writer->total * 1100);
	for (size_t i = 0; i < writer->total; i++)
		fprintf(file, "%s%u", i > 0 ? "," : "", samples[i]);
	fputs("],\"timeDeltas\":[", file);
	for (size_t i = 0; i < writer->total; i++)
		fprintf(file, "%s%u", i > 0 ? "," : "", 1000 + draw(writer, 100));
	fputs("]}", file);
	free(samples);
	free(hits);
}

static void
write_heapprofile(struct writer *writer)
{
	grow_tree(writer);
	fputs("{\"head\":", writer->file);
	for (uint32_t id = 1; id <= writer->count; id++) {
		const struct node *node = &writer->nodes[id];
		uint32_t size = id > 1 && !node->first_child ? 16 * (1 + draw(writer, 4096)) : 0;

		fputc('{', writer->file);
		write_call_frame(writer, node->function);
		fprintf(writer->file, ",\"selfSize\":%u,\"id\":%u,\"children\":[", size, id);
		for (uint32_t depth = node[1].depth; depth <= node->depth; depth++)
			fputs("]}", writer->file);
		fputs(id < writer->count && !node->first_child ? "," : "", writer->file);
		writer->total += size;
	}
	fputs("}", writer->file);
}

/* Each thread runs tasks of four nested slices: the outer as a pair, the inner ones whole. */
static void
write_chrome(struct writer *writer)
{
	fputs("{\"traceEvents\":[\n", writer->file);
	for (uint32_t task = 0; task < writer->count / 5; task++) {
		uint64_t start = 1000000 + (uint64_t) task / THREADS * 500;
		uint32_t length = 10 + draw(writer, 400), function = draw(writer, 200);

		for (uint32_t step = 0; step < 5; step++) {
			fprintf(writer->file,
				"%s{\"pid\":7,\"tid\":%u,\"cat\":\"devtools.timeline\",\"ts\":%" PRIu64
				",",
				task + step > 0 ? ",\n" : "", 7 + task % THREADS,
				start + (step < 4 ? step : length));
			if (step % 4 == 0)
				fprintf(writer->file,
					"\"ph\":\"%c\",\"name\":\"RunTask\",\"args\":{}}",
					step ? 'E' : 'B');
			else
				fprintf(writer->file,
					"\"ph\":\"X\",\"name\":\"Step%u\",\"dur\":%u,"
					"\"args\":{\"data\":{\"url\":\"/page/%u\",\"size\":%u}}}",
					function + step, length - 2 * step, task % 1000, length);
		}
		writer->total += length * UINT64_C(1000);
	}
	fputs("]}", writer->file);
}

static void
write_speedscope(struct writer *writer)
{
	fputs("{\"profiles\":[{\"type\":\"sampled\",\"unit\":\"seconds\",\"samples\":[",
	      writer->file);
	for (uint32_t sample = 0; sample < writer->count; sample++) {
		uint32_t path = draw(writer, 20000);

		fputs(sample > 0 ? ",[0" : "[0", writer->file);
		for (uint32_t depth = 1; depth < 20 + path % 20; depth++)
			fprintf(writer->file, ",%" PRIu64,
				hash_mix(depth, depth < 30 ? path >> (30 - depth) : path) %
					FUNCTIONS);
		fputc(']', writer->file);
	}
	fputs("],\"weights\":[", writer->file);
	for (uint32_t sample = 0; sample < writer->count; sample++)
		fputs(sample > 0 ? ",0.01" : "0.01", writer->file);
	fputs("]}],\"shared\":{\"frames\":[", writer->file);
	for (uint32_t frame = 0; frame < FUNCTIONS; frame++)
		fprintf(writer->file,
			"%s{\"name\":\"handle_%u\",\"file\":\"app/m%u.py\",\"line\":%u}",
			frame > 0 ? "," : "", frame / 3, frame / 3 % 40, frame + 1);
	fputs("]}}", writer->file);
	writer->total = writer->count * UINT64_C(10000000);
}

static const struct {
	const char *name, *metric;
	void (*write)(struct writer *writer);
} formats[] = {
	{ "cpuprofile", "cpu", write_cpuprofile },
	{ "heapprofile", "js-allocations", write_heapprofile },
	{ "chrome", "wall", write_chrome },
	{ "speedscope", "cpu", write_speedscope },
};

int
main(int count, char **words)
{
	for (size_t i = 0; count == 4 && i < COUNT_OF(formats); i++) {
		if (strcmp(words[1], formats[i].name) != 0)
			continue;

		uint32_t size = (uint32_t) strtoul(words[3], NULL, 10);
		struct writer writer = { .file = fopen(words[2], "w"), .count = MAX(size, 5) };

		if (writer.file)
			formats[i].write(&writer);
		free(writer.nodes);
		if (!writer.file || fclose(writer.file) != 0) {
			perror(words[2]);
			return 1;
		}
		printf("{\"%s\": %" PRIu64 "}\n", formats[i].metric, writer.total);
		return 0;
	}
	fputs("usage: make_profile cpuprofile|heapprofile|chrome|speedscope FILE SIZE\n", stderr);
	return 2;
}
