#include "base/memo.h"
#include "formats/perf/recording.h"

/* What follows this marker is a cookie, by which a later record supplies the user's half. */
#define CONTEXT_USER_DEFERRED ((uint64_t) -640)

enum {
	WORD = sizeof(uint64_t),
	KNOWN_FRAMES = 1 << 18,
	REMEMBER_EVERY = 4,
	FREE_NODES = 1 << 20,
};

/* An address to look up, and whose it is. */
struct call {
	uint64_t address;
	const struct address_space *space; /* NULL for a guest's or a hypervisor's. */
	uint64_t hash;                     /* Of it and its callers. */
};

struct chain_cache {
	struct memo *stacks, *callers; /* By a chain's keys; also by a call's hash. */
	ARRAY(struct call) calls;
	struct map frames; /* By a hash of the address and its maps' version. */
};

struct chain_cache *
chain_cache_new(void)
{
	struct chain_cache *cache = allocate(1, sizeof(*cache));

	cache->stacks = memo_new();
	cache->callers = memo_new();
	return cache;
}

void
chain_cache_free(struct chain_cache *cache)
{
	free(cache->stacks);
	free(cache->callers);
	array_free(&cache->calls);
	map_free(&cache->frames);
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

static inline uint64_t
frame_key(struct call call)
{
	return call.address ^ hash_mix(call.space->version, 0);
}

static inline frame_id
find_frame(struct recording *recording, struct call call)
{
	if (!call.space)
		return unknown_frame(recording->part, 0);

	struct map *frames = &recording->chains->frames;
	uint64_t key = frame_key(call);
	frame_id frame = (frame_id) map_get(frames, key);

	if (frame)
		return frame;
	if (frames->count == KNOWN_FRAMES)
		map_free(frames);
	map_put(frames, key, frame = make_frame(recording, call));
	return frame;
}

static const struct address_space *
space_of_context(const struct recording *recording, const struct address_space *user,
		 uint64_t context)
{
	if (context == PERF_CONTEXT_KERNEL)
		return &recording->kernel;
	return context == PERF_CONTEXT_USER ? user : NULL;
}

/* Lists a chain's calls, leaf first, and returns how many. The first address of each context is
 * exact. The rest are return addresses, which may belong to the next line, or the next function. */
static size_t
list_calls(struct recording *recording, const struct address_space *user,
	   const struct address_space *space, const struct sample_parts *parts)
{
	struct chain_cache *cache = recording->chains;
	bool is_exact = true;

	array_reserve(&cache->calls, parts->depth);

	struct call *call = cache->calls.items;

	for (const uint8_t *at = parts->chain, *end = at + parts->depth * WORD; at < end;
	     at += WORD) {
		uint64_t address = load_u64(at);

		if (address < PERF_CONTEXT_MAX) {
			call->address = address - !is_exact;
			call++->space = space;
		} else if (address == CONTEXT_USER_DEFERRED) {
			break;
		} else {
			space = space_of_context(recording, user, address);
		}
		is_exact = address >= PERF_CONTEXT_MAX;
	}
	return (size_t) (call - cache->calls.items);
}

/* Searching the tree costs cache misses, and a tree of addresses can do without: it is made anew
 * when they are named, which joins any twins. It is searched once they could take much room. */
static inline stack_id
push_call(struct recording *recording, stack_id callers, struct call call)
{
	struct stacks *stacks = &recording->part->stacks;
	frame_id frame = find_frame(recording, call);

	if (recording->part->addresses.count == 0 ||
	    stacks->nodes.count > FREE_NODES + recording->record_counts[PERF_RECORD_SAMPLE])
		return stacks_push(stacks, callers, frame);
	array_push(&stacks->nodes, (struct stack){ callers, frame });
	return (stack_id) stacks->nodes.count - 1;
}

/* Chains that are new mostly differ from others near the leaf, so the stack of every few calls from
 * the root is remembered. */
static stack_id
walk_calls(struct recording *recording, uint64_t hash, size_t count)
{
	struct chain_cache *cache = recording->chains;
	struct call *beyond_root = cache->calls.items + count;
	stack_id stack = 0;
	size_t depth;

	for (depth = 1; depth < count; depth++) {
		struct call *call = beyond_root - depth;

		hash = (hash ^ call->address) * 0x9e3779b97f4a7c15U;
		call->hash = hash ^= hash >> 32;
		if (depth % REMEMBER_EVERY == 0)
			memo_prefetch(cache->callers, hash);
	}
	for (size_t i = 0; i < MIN(count, 2 * REMEMBER_EVERY); i++)
		if (cache->calls.items[i].space)
			map_prefetch(&cache->frames, frame_key(cache->calls.items[i]));
	while (--depth > 0)
		if (depth % REMEMBER_EVERY == 0 &&
		    (stack = (stack_id) *memo_slot(cache->callers, (beyond_root - depth)->hash)))
			break;
	while (++depth <= count) {
		const struct call *call = beyond_root - depth;

		stack = push_call(recording, stack, *call);
		if (depth < count && depth % REMEMBER_EVERY == 0)
			*memo_slot(cache->callers, call->hash) = stack;
	}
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

/* A chain normally starts with a context marker and an address. If not, this is 0. */
static uint64_t
leaf_of_chain(const struct sample_parts *parts)
{
	if (parts->depth < 2 || load_u64(parts->chain) < PERF_CONTEXT_MAX ||
	    load_u64(parts->chain) == CONTEXT_USER_DEFERRED)
		return 0;

	uint64_t leaf = load_u64(parts->chain + WORD);

	return leaf < PERF_CONTEXT_MAX ? leaf : 0;
}

struct chain_key
hash_chain(const struct sample_parts *parts)
{
	if (parts->depth == 0)
		return (struct chain_key){ 0 };

	uint64_t leaf = leaf_of_chain(parts);
	size_t skipped = leaf ? 2 : 0;
	uint64_t rest = hash_bytes(parts->chain + skipped * WORD, (parts->depth - skipped) * WORD);
	uint64_t callers = rest + (leaf ? load_u64(parts->chain) : 0);

	return (struct chain_key){ hash_mix(callers, leaf), callers };
}

void
expect_chain(const struct chain_cache *cache, struct chain_key key)
{
	memo_prefetch(cache->stacks, key.whole);
	memo_prefetch(cache->callers, key.callers);
}

static stack_id
chain_stack(struct recording *recording, const struct address_space *user,
	    const struct address_space *space, const struct sample_parts *parts,
	    struct chain_key key)
{
	struct chain_cache *cache = recording->chains;
	struct stacks *stacks = &recording->part->stacks;
	uint64_t maps = hash_mix(user->version, recording->kernel.version);
	/* The maps tell keys apart, but do not move the slots that were expected. */
	uint64_t *known = memo_slot(cache->stacks, key.whole + maps * MEMO_SIZE);

	if (*known)
		return (stack_id) *known;

	uint64_t leaf = leaf_of_chain(parts), callers_key = key.callers + maps * MEMO_SIZE;
	stack_id callers = leaf ? (stack_id) *memo_slot(cache->callers, callers_key) : 0;

	if (callers) {
		struct call call = { .address = leaf,
				     .space = space_of_context(recording, user,
							       load_u64(parts->chain)) };

		*known = push_call(recording, callers, call);
	} else {
		*known = walk_calls(recording, maps, list_calls(recording, user, space, parts));
		if (leaf)
			*memo_slot(cache->callers, callers_key) =
				stacks->nodes.items[*known].parent;
	}
	return (stack_id) *known;
}

stack_id
sample_stack(struct recording *recording, const struct recorded_thread *thread,
	     const struct record *record, const struct sample_parts *parts)
{
	const struct address_space *user = thread_space(recording, thread);
	const struct address_space *space =
		space_of_context(recording, user, context_of_sample(record));
	bool may_be_unwound = record->event->attr.sample_type & PERF_SAMPLE_STACK_USER;
	stack_id stack = 0;

	if (parts->depth > 0)
		stack = chain_stack(recording, user, space, parts,
				    may_be_unwound ? hash_chain(parts) : record->chain_key);
	return stack ? stack
		     : stacks_push(&recording->part->stacks, 0,
				   find_frame(recording, (struct call){ .address = record->ip,
									.space = space }));
}
