#include "base/memo.h"
#include "formats/perf/recording.h"

/* What follows this marker is a cookie, by which a later record supplies the user's half. */
#define CONTEXT_USER_DEFERRED ((uint64_t) -640)

enum {
	WORD = sizeof(uint64_t),
	KNOWN_FRAMES = 1 << 15,
};

/* An address to look up, and whose it is. */
struct call {
	uint64_t address;
	const struct address_space *space; /* NULL for a guest's or a hypervisor's. */
};

struct known_frame {
	uint64_t address;
	uint32_t version;
	frame_id frame;
};

struct chain_cache {
	struct memo *stacks; /* By a chain's bytes and the version of its maps. */
	ARRAY(struct call) calls;
	struct known_frame frames[KNOWN_FRAMES];
};

struct chain_cache *
chain_cache_new(void)
{
	struct chain_cache *cache = allocate(1, sizeof(*cache));

	cache->stacks = memo_new();
	return cache;
}

void
chain_cache_free(struct chain_cache *cache)
{
	free(cache->stacks);
	array_free(&cache->calls);
	free(cache);
}

static frame_id
unknown_frame(struct part *part, uint32_t flags)
{
	struct function function = { .name = strings_add(&part->strings, "[unknown]"),
				     .flags = flags | FUNCTION_UNNAMED };

	return stacks_frame(&part->stacks,
			    (struct frame){ .function = stacks_function(&part->stacks, function) });
}

static frame_id
make_frame(struct recording *recording, struct call call)
{
	const struct mapping *mapping = find_mapping(call.space, call.address);

	if (!mapping)
		return unknown_frame(recording->part,
				     call.space == &recording->kernel ? FUNCTION_KERNEL : 0);
	return part_address_frame(
		recording->part,
		(struct address){ .value = call.address - mapping->start + mapping->offset,
				  .library = mapping->path,
				  .flags = mapping->flags });
}

static inline frame_id
find_frame(struct recording *recording, struct call call)
{
	if (!call.space)
		return unknown_frame(recording->part, 0);

	uint32_t version = (uint32_t) call.space->version;
	uint64_t hash = (call.address + version) * 0x9e3779b97f4a7c15U >> 32;
	struct known_frame *known = &recording->chains->frames[hash % KNOWN_FRAMES];

	if (known->address != call.address || known->version != version || !known->frame)
		*known = (struct known_frame){ call.address, version, make_frame(recording, call) };
	return known->frame;
}

static const struct address_space *
space_of_context(const struct recording *recording, const struct address_space *user,
		 uint64_t context)
{
	if (context == PERF_CONTEXT_KERNEL)
		return &recording->kernel;
	return context == PERF_CONTEXT_USER ? user : NULL;
}

/* The first address of each context is exact. The rest are return addresses, which may belong to
 * the next line, or the next function. */
static stack_id
walk_chain(struct recording *recording, const struct address_space *user,
	   const struct address_space *space, const uint8_t *chain, size_t depth)
{
	struct chain_cache *cache = recording->chains;
	size_t count = 0;
	bool is_exact = true;
	stack_id stack = 0;

	array_reserve(&cache->calls, depth);
	for (size_t i = 0; i < depth; i++) {
		uint64_t address = load_u64(chain + i * WORD);

		if (address == CONTEXT_USER_DEFERRED)
			break;
		if (address >= PERF_CONTEXT_MAX)
			space = space_of_context(recording, user, address);
		else
			cache->calls.items[count++] = (struct call){ address - !is_exact, space };
		is_exact = address >= PERF_CONTEXT_MAX;
	}
	while (count > 0)
		stack = stacks_push(&recording->part->stacks, stack,
				    find_frame(recording, cache->calls.items[--count]));
	return stack;
}

static uint64_t
context_of_sample(const struct record *record)
{
	switch (record->misc & PERF_RECORD_MISC_CPUMODE_MASK) {
	case PERF_RECORD_MISC_KERNEL:
		return PERF_CONTEXT_KERNEL;
	case PERF_RECORD_MISC_USER:
		return PERF_CONTEXT_USER;
	default:
		return PERF_CONTEXT_GUEST;
	}
}

stack_id
sample_stack(struct recording *recording, const struct recorded_thread *thread,
	     const struct record *record, const struct sample_parts *parts)
{
	const struct address_space *user = thread_space(recording, thread);
	const struct address_space *space =
		space_of_context(recording, user, context_of_sample(record));
	stack_id stack = 0;

	if (parts->depth > 0) {
		uint64_t hash = hash_mix(hash_bytes(parts->chain, parts->depth * WORD),
					 user->version << 32 ^ recording->kernel.version);
		uint64_t *known = memo_slot(recording->chains->stacks, hash);

		if (!*known)
			*known = walk_chain(recording, user, space, parts->chain, parts->depth);
		stack = (stack_id) *known;
	}
	return stack ? stack
		     : stacks_push(&recording->part->stacks, 0,
				   find_frame(recording, (struct call){ record->ip, space }));
}
