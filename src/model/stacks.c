#include "model/stacks.h"

#include "base/map.h"

static void
keyed_index_free(struct keyed_index *index)
{
	array_free(&index->firsts);
	index_free(&index->rest);
}

static struct keyed_index
keyed_index_copy(const struct keyed_index *index)
{
	struct keyed_index copy = { index->firsts, index_copy(&index->rest) };

	array_unshare(&copy.firsts);
	return copy;
}

void
stacks_init(struct stacks *stacks)
{
	*stacks = (struct stacks){ 0 };
	array_extend(&stacks->functions, 1);
	array_extend(&stacks->frames, 1);
	array_extend(&stacks->nodes, 1);
}

void
stacks_seal(struct stacks *stacks)
{
	keyed_index_free(&stacks->function_index);
	keyed_index_free(&stacks->frame_index);
	index_free(&stacks->node_index);
}

struct stacks
stacks_copy(const struct stacks *stacks)
{
	struct stacks copy = *stacks;

	array_unshare(&copy.functions);
	array_unshare(&copy.frames);
	array_unshare(&copy.nodes);
	copy.function_index = keyed_index_copy(&stacks->function_index);
	copy.frame_index = keyed_index_copy(&stacks->frame_index);
	copy.node_index = index_copy(&stacks->node_index);
	return copy;
}

void
stacks_free(struct stacks *stacks)
{
	stacks_seal(stacks);
	array_free(&stacks->functions);
	array_free(&stacks->frames);
	array_free(&stacks->nodes);
}

/* The id of the item equal to `item`. If that is `count`, the caller must append it. */
static inline uint32_t
intern(struct index *index, uint64_t hash, const void *items, size_t count, const void *item,
       size_t size)
{
	struct probe probe = index_probe(index, hash);

	for (uint32_t id; (id = index_next(index, &probe));)
		if (memcmp((const char *) items + id * size, item, size) == 0)
			return id;
	index_insert(index, &probe, (uint32_t) count);
	return (uint32_t) count;
}

static inline uint32_t
intern_keyed(struct keyed_index *index, uint32_t key, const void *items, size_t count,
	     const void *item, size_t size)
{
	array_extend(&index->firsts, (size_t) key + 1);

	uint32_t *first = &index->firsts.items[key];

	if (!*first)
		return *first = (uint32_t) count;
	if (memcmp((const char *) items + *first * size, item, size) == 0)
		return *first;
	return intern(&index->rest, hash_bytes(item, size), items, count, item, size);
}

function_id
stacks_function(struct stacks *stacks, struct function function)
{
	function_id id =
		intern_keyed(&stacks->function_index, function.name, stacks->functions.items,
			     stacks->functions.count, &function, sizeof(function));

	if (id == stacks->functions.count)
		array_push(&stacks->functions, function);
	return id;
}

frame_id
stacks_frame(struct stacks *stacks, struct frame frame)
{
	frame_id id = intern_keyed(&stacks->frame_index, frame.function, stacks->frames.items,
				   stacks->frames.count, &frame, sizeof(frame));

	if (id == stacks->frames.count)
		array_push(&stacks->frames, frame);
	return id;
}

stack_id
stacks_push(struct stacks *stacks, stack_id parent, frame_id frame)
{
	struct stack node = { parent, frame };
	stack_id id = parent + 1;

	/* Most nodes were added straight after their parent. Those are found there, unindexed. */
	if (id < stacks->nodes.count) {
		uint64_t hash = hash_mix(parent, frame);

		index_prefetch(&stacks->node_index, hash);
		if (memcmp(&stacks->nodes.items[id], &node, sizeof(node)) != 0)
			id = intern(&stacks->node_index, hash, stacks->nodes.items,
				    stacks->nodes.count, &node, sizeof(node));
	}
	if (id == stacks->nodes.count)
		array_push(&stacks->nodes, node);
	return id;
}

void
stacks_expect(const struct stacks *stacks, stack_id parent, frame_id frame)
{
	__builtin_prefetch(&stacks->nodes.items[parent + 1]);
	index_prefetch(&stacks->node_index, hash_mix(parent, frame));
}

void
stacks_add_libraries(struct stacks *stacks)
{
	struct map seen = { 0 };

	/* Backwards, so that those added before are met first. */
	for (size_t id = stacks->functions.count; id-- > 1;) {
		struct function member = stacks->functions.items[id];
		struct function whole = {
			.name = function_library(&member),
			.library = member.library,
			.file = member.library ? 0 : member.file,
			.flags = FUNCTION_WHOLE_LIBRARY |
				 (member.flags & (FUNCTION_KERNEL | FUNCTION_SCRIPT)),
		};

		if (!whole.name || map_get(&seen, whole.name))
			continue;
		map_put(&seen, whole.name, 1);
		if (!(member.flags & FUNCTION_WHOLE_LIBRARY))
			array_push(&stacks->functions, whole);
	}
	map_free(&seen);
}
