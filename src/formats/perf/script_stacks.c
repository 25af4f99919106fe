#include "formats/perf/script_stacks.h"

#include "base/buffer.h"
#include "base/text.h"
#include "formats/perf/naming.h"
#include "formats/perf/script_syntax.h"

void
script_stacks_init(struct script_stacks *stacks, struct part *part, struct skipped *skipped)
{
	*stacks = (struct script_stacks){
		.part = part,
		.skipped = skipped,
		.callers = memo_new(),
		.frames = memo_new(),
		.functions = memo_new(),
	};
	array_push(&stacks->joined, 0);
}

void
script_stacks_free(struct script_stacks *stacks)
{
	free(stacks->callers);
	free(stacks->frames);
	free(stacks->functions);
	array_free(&stacks->chain);
	array_free(&stacks->joined);
	array_free(&stacks->pending);
	map_free(&stacks->joined_starts);
}

static uint64_t
hash_line(struct line line)
{
	return hash_bytes(line.at, line_size(line));
}

static string_id
intern(struct part *part, struct line text)
{
	return strings_intern(&part->strings, text.at, line_size(text));
}

/* "shop.c:28 (inlined)". Where perf knows no line it prints "??:0" or "module[address]". */
static void
read_source(struct part *part, struct line text, struct frame *frame)
{
	int64_t line;

	while (text.at < text.end && (uint8_t) *text.at <= ' ')
		text.at++;
	text = line_trim(text);
	if (line_ends(text, " (inlined)")) {
		text.end -= strlen(" (inlined)");
		frame->flags |= FRAME_INLINED;
	}

	const char *colon = memrchr(text.at, ':', line_size(text));

	if (colon && line_decimal((struct line){ colon + 1, text.end }, &line) && line > 0 &&
	    line <= UINT32_MAX) {
		frame->file = intern(part, (struct line){ text.at, colon });
		frame->line = (uint32_t) line;
	}
}

/* All that is unknown in a module is one function, as in flame graphs. */
static string_id
name_unknown(struct part *part, const struct script_frame *parsed, string_id library)
{
	const char *module = base_name(strings_text(&part->strings, library));
	char *name;

	if (library)
		name = format_string(*module == '[' ? "%s" : "[%s]", module);
	else if (line_size(parsed->symbol) + line_size(parsed->module) > 0)
		name = copy_string("[unknown]");
	else
		name = format_string("0x%.*s", (int) line_size(parsed->address),
				     parsed->address.at);

	string_id id = strings_add(&part->strings, name);

	free(name);
	return id;
}

static frame_id
add_frame(struct part *part, struct function function, struct frame frame)
{
	frame.function = stacks_function(&part->stacks, function);
	return stacks_frame(&part->stacks, frame);
}

/* Java's agents write inlining as "outer->inner". Leaves the outer name in `symbol`, and returns
 * where the others' frames start in `joined`, or 0. */
static uint64_t
split_joined(struct script_stacks *stacks, struct line *symbol, struct function function)
{
	const char *arrow = function.flags & FUNCTION_SCRIPT ? line_find(*symbol, "->") : NULL;

	if (!arrow)
		return 0;

	struct line rest = { arrow, symbol->end };
	uint64_t key = hash_mix(hash_line(rest), function.library);
	uint64_t start = map_get(&stacks->joined_starts, key);

	symbol->end = arrow;
	if (start)
		return start;
	start = stacks->joined.count;
	map_put(&stacks->joined_starts, key, start);
	while (arrow) {
		rest.at = arrow + strlen("->");
		arrow = line_find(rest, "->");
		function.name =
			intern(stacks->part, (struct line){ rest.at, arrow ? arrow : rest.end });
		array_push(&stacks->joined, add_frame(stacks->part, function,
						      (struct frame){ .flags = FRAME_INLINED }));
	}
	array_push(&stacks->joined, 0);
	return start;
}

/* Returns the frame, with its place in `joined` in the upper half. */
static uint64_t
make_frame(struct script_stacks *stacks, struct script_frame parsed, struct line source)
{
	struct part *part = stacks->part;
	struct frame frame = { .flags = parsed.is_inlined ? FRAME_INLINED : 0 };
	struct function function = { .flags = perf_module_flags(parsed.module) };
	uint64_t joined = 0;

	if (!line_is(parsed.module, "[unknown]"))
		function.library = intern(part, parsed.module);
	if (!function.library && line_size(parsed.address) == 16 &&
	    line_starts(parsed.address, "ffff"))
		function.flags |= FUNCTION_KERNEL;
	if (line_size(parsed.symbol) == 0 || line_is(parsed.symbol, "[unknown]")) {
		function.name = name_unknown(part, &parsed, function.library);
		function.flags |= FUNCTION_UNNAMED;
	} else {
		joined = split_joined(stacks, &parsed.symbol, function);
		function.name = intern(part, parsed.symbol);
	}
	read_source(part, source, &frame);
	return joined << 32 | add_frame(part, function, frame);
}

/* As make_frame(), or 0 if the line is no frame. A new address is seldom in a new function. */
static uint64_t
parse_frame(struct script_stacks *stacks, const char *text, const struct frame_text *place)
{
	struct line source = { text + place->end, text + place->last };
	struct script_frame parsed;

	if (!parse_script_frame((struct line){ text + place->start, source.at }, &parsed))
		return 0;
	/* With no module, the address has a say. */
	if (line_size(parsed.module) == 0 || line_is(parsed.module, "[unknown]"))
		return make_frame(stacks, parsed, source);

	uint64_t hash = hash_mix(hash_line(parsed.symbol), hash_line(parsed.module));
	uint64_t *frame =
		memo_slot(stacks->functions, hash_mix(hash, hash_line(source) + parsed.is_inlined));

	if (!*frame)
		*frame = make_frame(stacks, parsed, source);
	return *frame;
}

static struct line
address_of(const char *text, const struct frame_text *place)
{
	return take_word(&(struct line){ text + place->start, text + place->end });
}

/* An inlined frame is printed with no module. It is in that of its caller, which perf prints with
 * the same address. */
static frame_id
place_inlined(struct script_stacks *stacks, const char *text, const struct frame_text *place,
	      stack_id parent, frame_id id)
{
	const struct stacks *all = &stacks->part->stacks;
	struct line own = address_of(text, place), outer = address_of(text, place + 1);

	if (line_size(own) != line_size(outer) || memcmp(own.at, outer.at, line_size(own)) != 0)
		return id;

	function_id caller = all->frames.items[all->nodes.items[parent].frame].function;
	uint64_t *placed = memo_slot(stacks->frames, hash_mix(id, caller));

	if (!*placed) {
		struct function function = all->functions.items[all->frames.items[id].function];

		function.library = all->functions.items[caller].library;
		function.flags |= all->functions.items[caller].flags & ~(uint32_t) FUNCTION_UNNAMED;
		*placed = add_frame(stacks->part, function, all->frames.items[id]);
	}
	return (frame_id) *placed;
}

/* Looking all the frames up before walking the tree lets their cache misses overlap. */
static void
find_frames(struct script_stacks *stacks, const char *text, size_t count)
{
	const struct frame_text *chain = stacks->chain.items;

	array_reserve(&stacks->pending, count);

	uint64_t *pending = stacks->pending.items;

	for (size_t i = 0; i < count; i++) {
		pending[i] = hash_bytes(text + chain[i].start, chain[i].last - chain[i].start);
		__builtin_prefetch(&stacks->frames->entries[pending[i] % MEMO_SIZE]);
	}
	for (size_t i = 0; i < count; i++) {
		uint64_t *frame = memo_slot(stacks->frames, pending[i]);

		if (!*frame)
			*frame = parse_frame(stacks, text, &chain[i]);
		pending[i] = *frame;
	}
}

static stack_id
push_frame(struct script_stacks *stacks, const char *text, size_t index, stack_id stack)
{
	struct stacks *all = &stacks->part->stacks;
	uint64_t found = stacks->pending.items[index];
	frame_id frame = (frame_id) found;

	if (!frame)
		return stack;
	if (stack && all->frames.items[frame].flags & FRAME_INLINED)
		frame = place_inlined(stacks, text, &stacks->chain.items[index], stack, frame);
	stack = stacks_push(all, stack, frame);
	for (const frame_id *inner = &stacks->joined.items[found >> 32]; *inner; inner++)
		stack = stacks_push(all, stack, *inner);
	return stack;
}

/* Returns whether the first `count` frames were all good. */
static bool
report_bad_frames(struct script_stacks *stacks, const char *text, size_t count, uint64_t number)
{
	uint64_t before = stacks->skipped->count;

	for (size_t i = 0; i < count; i++) {
		const struct frame_text *place = &stacks->chain.items[i];

		if (!stacks->pending.items[i])
			skip_line(stacks->skipped, TRACE_PARTIAL, number + place->line,
				  (struct line){ text + place->start, text + place->end },
				  "a frame must start with an address");
	}
	return stacks->skipped->count == before;
}

/* The leaf's address varies far more than its callers' do, so theirs is the text looked up. */
stack_id
script_stack(struct script_stacks *stacks, const char *text, uint64_t number)
{
	const struct frame_text *chain = stacks->chain.items;
	size_t count = stacks->chain.count;

	if (count == 0)
		return 0;

	uint64_t *callers =
		memo_slot(stacks->callers,
			  hash_bytes(text + chain->last, chain[count - 1].last - chain->last));
	stack_id stack = (stack_id) *callers;

	if (stack)
		count = 1;
	find_frames(stacks, text, count);
	for (size_t i = count - 1; i > 0; i--)
		stack = push_frame(stacks, text, i, stack);
	if (report_bad_frames(stacks, text, count, number))
		*callers = stack;
	return push_frame(stacks, text, 0, stack);
}
