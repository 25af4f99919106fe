/* Links the chain from a stack to its frame, function, library and file. */
#include "formats/firefox/profile.h"

#include "base/text.h"

/* Newer tables say in a column of flags which cells hold anything. */
enum {
	IS_INLINED = 1 << 0,
	HAS_ADDRESS = 1 << 1,
	HAS_CATEGORY = 1 << 2,

	IS_SCRIPT = 1 << 0,
	IS_RELEVANT = 1 << 1,
	HAS_RESOURCE = 1 << 2,
	HAS_SOURCE = 1 << 3,

	HAS_LINE = 1 << 4,
	HAS_COLUMN = 1 << 5,
	HAS_ORIGINAL = 1 << 6,
	HAS_EVERYTHING = 0xfc,
};

struct position {
	string_id file;
	uint32_t line, column;
};

struct linked_frame {
	frame_id frame;
	const struct category *category;
};

struct linker {
	struct profile *profile;
	struct value owner;
	struct tables *tables;
	struct ids resources;
	ARRAY(struct position) originals; /* Before a bundler moved the code. */
	ARRAY(struct function) functions;
	ARRAY(struct linked_frame) frames;
};

static struct value
find_table(const struct linker *linker, const char *name)
{
	return member(linker->profile, linker->owner, name);
}

static string_id
string_at(struct linker *linker, struct value table, struct value index)
{
	return id_at(linker->profile, table, index, linker->tables->strings, "string");
}

static string_id
library_at(struct linker *linker, struct value table, struct value index)
{
	const struct libraries *libraries = linker->tables->libraries;
	size_t row = row_of(linker->profile, table, index, libraries->count, "library");

	return row == NO_ROW ? 0 : libraries->items[row].path;
}

static struct value
next_if(struct cursor *cursor, uint32_t is_present)
{
	struct value value = cursor_next(cursor);

	return is_present ? value : (struct value){ 0 };
}

void
read_sources(struct profile *profile, struct value table, const struct ids *strings,
	     struct ids *names)
{
	struct cursor files = column(profile, table, "filename");
	struct cursor contents = column(profile, table, "content");

	while (cursor_more(&files)) {
		string_id name = id_at(profile, table, cursor_next(&files), strings, "string");
		string_id content = string_of(cursor_next(&contents));

		array_push(names, name);
		if (content)
			array_push(&profile->part->sources, (struct property){ name, content });
	}
}

static void
link_originals(struct linker *linker)
{
	struct profile *profile = linker->profile;
	struct value table = find_table(linker, "sourceLocationTable");
	struct cursor sources = column(profile, table, "source");
	struct cursor lines = column(profile, table, "line");
	struct cursor columns = column(profile, table, "column");

	while (cursor_more(&sources))
		array_push(&linker->originals,
			   (struct position){ id_at(profile, table, cursor_next(&sources),
						    linker->tables->sources, "source"),
					      natural(cursor_next(&lines)),
					      natural(cursor_next(&columns)) });
}

static struct position
original_or(struct linker *linker, struct value table, struct value index, struct position position)
{
	size_t row = row_of(linker->profile, table, index, linker->originals.count, "location");

	return row == NO_ROW ? position : linker->originals.items[row];
}

static void
link_resources(struct linker *linker)
{
	struct value table = find_table(linker, "resourceTable");
	struct cursor names = column(linker->profile, table, "name");
	struct cursor libraries = column(linker->profile, table, "lib");

	while (cursor_more(&names)) {
		string_id name = string_at(linker, table, cursor_next(&names));
		string_id library = library_at(linker, table, cursor_next(&libraries));

		array_push(&linker->resources, library ? library : name);
	}
}

static void
link_functions(struct linker *linker)
{
	struct profile *profile = linker->profile;
	struct value table = find_table(linker, "funcTable");
	struct cursor names = column(profile, table, "name");
	struct cursor all_flags = column(profile, table, "flags");
	struct cursor scripts = column(profile, table, "isJS");
	struct cursor relevants = column(profile, table, "relevantForJS");
	struct cursor resources = column(profile, table, "resource");
	struct cursor files = column(profile, table, "fileName");
	struct cursor sources = column(profile, table, "source");
	struct cursor lines = column(profile, table, "lineNumber");
	struct cursor columns = column(profile, table, "columnNumber");
	struct cursor originals = column(profile, table, "originalLocation");

	while (cursor_more(&names)) {
		uint32_t flags =
			cursor_more(&all_flags) ? natural(cursor_next(&all_flags)) : HAS_EVERYTHING;
		struct function function = { .name = string_at(linker, table,
							       cursor_next(&names)) };
		struct position position = {
			cursor_more(&files)
				? string_at(linker, table, cursor_next(&files))
				: id_at(profile, table, next_if(&sources, flags & HAS_SOURCE),
					linker->tables->sources, "source"),
			natural(next_if(&lines, flags & HAS_LINE)),
			natural(next_if(&columns, flags & HAS_COLUMN)),
		};

		position = original_or(linker, table, next_if(&originals, flags & HAS_ORIGINAL),
				       position);
		function.library = id_at(profile, table, next_if(&resources, flags & HAS_RESOURCE),
					 &linker->resources, "resource");
		function.file = position.file;
		function.line = position.line;
		function.column = position.column;
		if (is_true(cursor_next(&scripts)) || flags & IS_SCRIPT)
			function.flags |= FUNCTION_SCRIPT;
		if (is_true(cursor_next(&relevants)) || flags & IS_RELEVANT)
			function.flags |= FUNCTION_SCRIPT_RELEVANT;
		array_push(&linker->functions, function);
	}
}

/* What a row of either kind of frame table says. */
struct frame_row {
	struct function function;
	bool is_address;
	struct address address;
	struct position position;
	bool is_inlined;
	struct value category, subcategory;
};

static void
add_frame(struct linker *linker, struct frame_row *row)
{
	struct profile *profile = linker->profile;
	struct stacks *stacks = &profile->part->stacks;
	const struct category *category = category_at(profile, row->category);
	string_id library = row->is_address ? row->address.library : row->function.library;
	struct frame frame = { .file = row->position.file,
			       .line = row->position.line,
			       .flags = row->is_inlined ? FRAME_INLINED : 0 };

	if ((category && category->is_kernel) || library_flags(profile, library))
		row->address.flags = row->function.flags |= FUNCTION_KERNEL;
	if (!row->function.name)
		row->function.name = intern(profile, "(anonymous)");
	if (row->is_address) {
		row->address.value -= profile->has_return_addresses;

		frame_id bare = part_address_frame(profile->part, row->address);

		frame = stacks->frames.items[bare];
	} else {
		frame.function = stacks_function(stacks, row->function);
	}
	if (category) {
		frame.category = category->name;
		if (natural(row->subcategory) > 0 &&
		    natural(row->subcategory) < category->subcategories.count)
			frame.subcategory =
				category->subcategories.items[natural(row->subcategory)];
	}
	array_push(&linker->frames, (struct linked_frame){ stacks_frame(stacks, frame), category });
}

stack_id
running_stack(struct profile *profile, stack_id stack)
{
	struct part *part = profile->part;
	struct stack node = part->stacks.nodes.items[stack];
	struct frame frame = part->stacks.frames.items[node.frame];

	if (!(frame.flags & FRAME_ADDRESS))
		return stack;

	struct address address = part->addresses.items[frame.function];

	address.value++;

	frame_id bare = part_address_frame(part, address);

	frame.function = part->stacks.frames.items[bare].function;
	return stacks_push(&part->stacks, node.parent, stacks_frame(&part->stacks, frame));
}

/* Until a profile is symbolicated, each address is a function named after it. */
static void
note_address(const struct profile *profile, struct frame_row *row, struct value address)
{
	if (!starts_with(text_of(profile, row->function.name), "0x"))
		return;
	row->function.flags |= FUNCTION_UNNAMED;
	row->is_address = row->function.library && number_or(address, -1) >= 0;
	row->address = (struct address){ .value = (uint64_t) whole(number_or(address, 0)),
					 .library = row->function.library };
}

static void
link_processed_frames(struct linker *linker, struct value table)
{
	struct profile *profile = linker->profile;
	struct cursor functions = column(profile, table, "func");
	struct cursor all_flags = column(profile, table, "flags");
	struct cursor addresses = column(profile, table, "address");
	struct cursor libraries = column(profile, table, "lib");
	struct cursor depths = column(profile, table, "inlineDepth");
	struct cursor lines = column(profile, table, "line");
	struct cursor originals = column(profile, table, "originalLocation");
	struct cursor categories = column(profile, table, "category");
	struct cursor subcategories = column(profile, table, "subcategory");

	while (cursor_more(&functions)) {
		uint32_t flags = cursor_more(&all_flags) ? natural(cursor_next(&all_flags))
							 : HAS_EVERYTHING | HAS_ADDRESS;
		size_t function = row_of(profile, table, cursor_next(&functions),
					 linker->functions.count, "function");
		string_id library =
			library_at(linker, table, next_if(&libraries, flags & HAS_ADDRESS));
		struct frame_row row = {
			.is_inlined = natural(cursor_next(&depths)) > 0 || flags & IS_INLINED,
			.position.line = natural(next_if(&lines, flags & HAS_LINE)),
			.category = next_if(&categories, flags & HAS_CATEGORY),
			.subcategory = cursor_next(&subcategories),
		};

		if (function != NO_ROW)
			row.function = linker->functions.items[function];
		if (library)
			row.function.library = library;
		row.position.file = row.position.line ? row.function.file : 0;
		row.position = original_or(linker, table, next_if(&originals, flags & HAS_ORIGINAL),
					   row.position);
		note_address(profile, &row, next_if(&addresses, flags & HAS_ADDRESS));
		add_frame(linker, &row);
	}
}

static void
link_gecko_frames(struct linker *linker, struct value table)
{
	struct profile *profile = linker->profile;
	struct cursor locations = column(profile, table, "location");
	struct cursor relevants = column(profile, table, "relevantForJS");
	struct cursor lines = column(profile, table, "line");
	struct cursor categories = column(profile, table, "category");
	struct cursor subcategories = column(profile, table, "subcategory");

	while (cursor_more(&locations)) {
		uint32_t line = natural(cursor_next(&lines));
		struct frame_row row = { .category = cursor_next(&categories),
					 .subcategory = cursor_next(&subcategories) };

		row.is_address =
			parse_location(profile, string_at(linker, table, cursor_next(&locations)),
				       linker->tables->libraries, &row.function, &row.address);
		if (is_true(cursor_next(&relevants)))
			row.function.flags |= FUNCTION_SCRIPT_RELEVANT;
		if (line && row.function.file)
			row.position = (struct position){ .file = row.function.file, .line = line };
		add_frame(linker, &row);
	}
}

/* A row of a stack table, as written. */
struct stack_row {
	size_t frame, parent; /* Either may be NO_ROW. */
};

/* A parent must come before its children, which also rules out cycles. */
static size_t
parent_of(struct linker *linker, struct value table, size_t row, struct value prefix,
	  struct value distance)
{
	double parent = number_or(distance, 0) != 0 ? (double) row - distance.number
						    : number_or(prefix, -1);

	if (parent >= 0 && parent < (double) row)
		return (size_t) parent;
	if (parent != -1 || number_or(distance, 0) != 0)
		complain(linker->profile, table,
			 "gives stack %zu the parent %.15g, which is not an earlier stack", row,
			 parent);
	return NO_ROW;
}

static void
link_stack(struct linker *linker, struct stack_row row)
{
	struct linked_stack linked = { 0 };

	if (row.parent != NO_ROW)
		linked = linker->tables->stacks.items[row.parent];
	if (row.frame != NO_ROW) {
		const struct linked_frame *frame = &linker->frames.items[row.frame];

		linked.stack =
			stacks_push(&linker->profile->part->stacks, linked.stack, frame->frame);
		if (frame->category)
			linked.is_idle = frame->category->is_idle;
	}
	array_push(&linker->tables->stacks, linked);
}

/* Each pass fetches from memory, for all the rows at once, what the next one needs. */
static void
link_stack_rows(struct linker *linker, const struct stack_row *rows, size_t count)
{
	const struct tables *tables = linker->tables;

	for (const struct stack_row *row = rows; row < rows + count; row++)
		if (row->parent < tables->stacks.count)
			__builtin_prefetch(&tables->stacks.items[row->parent]);
	for (const struct stack_row *row = rows; row < rows + count; row++)
		if (row->parent < tables->stacks.count && row->frame != NO_ROW)
			stacks_expect(&linker->profile->part->stacks,
				      tables->stacks.items[row->parent].stack,
				      linker->frames.items[row->frame].frame);
	for (const struct stack_row *row = rows; row < rows + count; row++)
		link_stack(linker, *row);
}

static void
link_stack_table(struct linker *linker)
{
	struct profile *profile = linker->profile;
	struct value table = find_table(linker, "stackTable");
	struct cursor frames = column(profile, table, "frame");
	struct cursor prefixes = column(profile, table, "prefix");
	struct cursor distances = column(profile, table, "prefixOffset");

	while (cursor_more(&frames)) {
		struct stack_row rows[4 * ROWS_AHEAD];
		size_t count = 0;

		for (; count < COUNT_OF(rows) && cursor_more(&frames); count++) {
			rows[count].frame = row_of(profile, table, cursor_next(&frames),
						   linker->frames.count, "frame");
			rows[count].parent =
				parent_of(linker, table, linker->tables->stacks.count + count,
					  cursor_next(&prefixes), cursor_next(&distances));
		}
		link_stack_rows(linker, rows, count);
	}
}

void
link_stacks(struct profile *profile, struct value owner, struct tables *tables)
{
	struct linker linker = { .profile = profile, .owner = owner, .tables = tables };
	struct value frames = find_table(&linker, "frameTable");

	if (profile->is_gecko) {
		link_gecko_frames(&linker, frames);
	} else {
		link_originals(&linker);
		link_resources(&linker);
		link_functions(&linker);
		link_processed_frames(&linker, frames);
	}
	link_stack_table(&linker);
	array_free(&linker.resources);
	array_free(&linker.originals);
	array_free(&linker.functions);
	array_free(&linker.frames);
}
