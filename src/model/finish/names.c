/* One set of strings and stacks for all the parts, with addresses named and inlining expanded. */
#include "model/finish/steps.h"

#include "base/buffer.h"
#include "base/text.h"

#include <inttypes.h>

enum {
	LOOK_AHEAD = 16,
};

struct named_frame {
	uint64_t address; /* See address_key(). */
	uint32_t depth;
	frame_id frame;
	size_t order;
};

/* The frames that one of a part's stands for, outermost first. */
struct expansion {
	uint32_t first, count;
};

struct naming {
	struct trace *trace;
	ARRAY(struct named_frame) symbols;
	struct map first_symbols; /* From an address to its place in `symbols`, plus one. */
	ARRAY(frame_id) expanded;
};

static uint32_t *
identity(size_t count)
{
	uint32_t *ids = reallocate(NULL, count, sizeof(*ids));

	for (size_t i = 0; i < count; i++)
		ids[i] = (uint32_t) i;
	return ids;
}

void
finish_strings(struct finish *finish)
{
	array_each (piece, &finish->pieces) {
		struct strings *own = &piece->part->strings;

		piece->strings = identity(own->texts.count);
		if (piece == finish->pieces.items) {
			finish->trace->strings = *own;
			*own = (struct strings){ 0 };
		}
		strings_adopt(&finish->trace->strings, own, piece->strings);
		strings_free(own);
	}
}

/* `inlinee` is in the trace's ids already. */
static frame_id
adopt_frame(struct trace *trace, const struct piece *piece, frame_id id, frame_id inlinee)
{
	struct frame frame = piece->part->stacks.frames.items[id];
	struct function function = piece->part->stacks.functions.items[frame.function];

	function.name = piece->strings[function.name];
	function.library = piece->strings[function.library];
	function.file = piece->strings[function.file];
	frame.function = stacks_function(&trace->stacks, function);
	frame.file = piece->strings[frame.file];
	frame.inlinee = inlinee;
	frame.category = piece->strings[frame.category];
	frame.subcategory = piece->strings[frame.subcategory];
	return stacks_frame(&trace->stacks, frame);
}

static uint64_t
address_key(const struct piece *piece, uint32_t number)
{
	const struct address *address = &piece->part->addresses.items[number];

	return hash_mix(piece->strings[address->library], address->value);
}

/* By address and depth, the latest first. */
static int
compare_symbols(const void *left, const void *right)
{
	const struct named_frame *a = left, *b = right;

	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return a->depth != b->depth ? COMPARE(a->depth, b->depth) : COMPARE(b->order, a->order);
}

/* Pooling the symbols lets a part that has none yet borrow those of its siblings. */
static void
gather_symbols(struct naming *naming, const struct finish *finish)
{
	size_t kept = 0;

	array_each (piece, &finish->pieces)
		array_each (symbol, &piece->part->symbols)
			array_push(&naming->symbols,
				   (struct named_frame){
					   address_key(piece, symbol->address), symbol->depth,
					   adopt_frame(naming->trace, piece, symbol->frame, 0),
					   naming->symbols.count });
	array_sort(&naming->symbols, compare_symbols);
	array_each (symbol, &naming->symbols) {
		const struct named_frame *last = kept > 0 ? &naming->symbols.items[kept - 1] : NULL;

		if (last && last->address == symbol->address && last->depth == symbol->depth)
			continue;
		naming->symbols.items[kept++] = *symbol;
		if (symbol->depth == 0)
			map_put(&naming->first_symbols, symbol->address, kept);
	}
	naming->symbols.count = kept;
}

static frame_id
unnamed_frame(struct trace *trace, const struct piece *piece, const struct address *address)
{
	string_id library = piece->strings[address->library];
	char *name = format_string("%s%s0x%" PRIx64, base_name(trace_text(trace, library)),
				   library ? "+" : "", address->value);
	struct function function = { .name = strings_add(&trace->strings, name),
				     .library = library,
				     .flags = address->flags | FUNCTION_UNNAMED };

	free(name);
	return stacks_frame(&trace->stacks, (struct frame){ .function = stacks_function(
								    &trace->stacks, function) });
}

static void
expand_address(struct naming *naming, const struct piece *piece, uint32_t number)
{
	uint64_t key = address_key(piece, number);
	size_t place = map_get(&naming->first_symbols, key);

	if (!place) {
		array_push(&naming->expanded, unnamed_frame(naming->trace, piece,
							    &piece->part->addresses.items[number]));
		return;
	}
	for (place--; place < naming->symbols.count && naming->symbols.items[place].address == key;
	     place++)
		array_push(&naming->expanded, naming->symbols.items[place].frame);
}

/* The category of an address holds for whatever turns out to be there. */
static void
keep_category(struct naming *naming, const struct piece *piece, const struct frame *address,
	      size_t first)
{
	struct stacks *stacks = &naming->trace->stacks;

	for (size_t i = first; address->category && i < naming->expanded.count; i++) {
		struct frame frame = stacks->frames.items[naming->expanded.items[i]];

		frame.category = piece->strings[address->category];
		frame.subcategory = piece->strings[address->subcategory];
		naming->expanded.items[i] = stacks_frame(stacks, frame);
	}
}

static struct expansion *
expand_frames(struct naming *naming, const struct piece *piece)
{
	const struct stacks *own = &piece->part->stacks;
	struct expansion *expansions = allocate(own->frames.count, sizeof(*expansions));

	naming->expanded.count = 0;
	for (frame_id id = 1; id < own->frames.count; id++) {
		expansions[id].first = (uint32_t) naming->expanded.count;
		if (own->frames.items[id].flags & FRAME_ADDRESS) {
			expand_address(naming, piece, own->frames.items[id].function);
			keep_category(naming, piece, &own->frames.items[id], expansions[id].first);
		} else {
			frame_id inlinee = own->frames.items[id].inlinee;

			inlinee = inlinee ? naming->expanded.items[expansions[inlinee].first] : 0;
			array_push(&naming->expanded,
				   adopt_frame(naming->trace, piece, id, inlinee));
		}
		expansions[id].count = (uint32_t) naming->expanded.count - expansions[id].first;
	}
	return expansions;
}

/* A node that branches off an earlier one costs several cache misses, unless they are foreseen. */
static void
expect_nodes(struct naming *naming, const struct piece *piece, const struct expansion *expansions,
	     stack_id id)
{
	const struct stacks *own = &piece->part->stacks;

	if (id + 2 * LOOK_AHEAD >= own->nodes.count)
		return;

	struct stack soon = own->nodes.items[id + LOOK_AHEAD];
	struct stack later = own->nodes.items[id + 2 * LOOK_AHEAD];

	__builtin_prefetch(&piece->stacks[later.parent]);
	if (soon.parent < id && expansions[soon.frame].count > 0)
		stacks_expect(&naming->trace->stacks, piece->stacks[soon.parent],
			      naming->expanded.items[expansions[soon.frame].first]);
}

static void
adopt_stacks(struct naming *naming, struct piece *piece)
{
	struct stacks *own = &piece->part->stacks;
	struct expansion *expansions = expand_frames(naming, piece);

	stacks_seal(own);
	piece->stacks = allocate(own->nodes.count, sizeof(*piece->stacks));
	for (stack_id id = 1; id < own->nodes.count; id++) {
		struct expansion frames = expansions[own->nodes.items[id].frame];
		stack_id stack = piece->stacks[own->nodes.items[id].parent];

		expect_nodes(naming, piece, expansions, id);
		for (uint32_t i = 0; i < frames.count; i++)
			stack = stacks_push(&naming->trace->stacks, stack,
					    naming->expanded.items[frames.first + i]);
		piece->stacks[id] = stack;
	}
	free(expansions);
	stacks_free(own);
}

void
finish_stacks(struct finish *finish)
{
	struct naming naming = { .trace = finish->trace };
	struct piece *first = finish->pieces.items;

	if (first->part->addresses.count == 0) {
		first->stacks = identity(first->part->stacks.nodes.count);
		finish->trace->stacks = first->part->stacks;
		first->part->stacks = (struct stacks){ 0 };
	} else {
		stacks_init(&finish->trace->stacks);
	}
	gather_symbols(&naming, finish);
	array_each (piece, &finish->pieces)
		if (!piece->stacks)
			adopt_stacks(&naming, piece);
	stacks_seal(&finish->trace->stacks);
	stacks_add_libraries(&finish->trace->stacks);
	array_free(&naming.symbols);
	array_free(&naming.expanded);
	map_free(&naming.first_symbols);
}
