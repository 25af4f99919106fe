#include "base/text.h"
#include "formats/perf/naming.h"
#include "formats/perf/recording.h"

#define KERNEL_NAME "[kernel.kallsyms]"

/* Bits of a record's misc that are newer than some kernels' headers. */
enum {
	FORK_IS_MADE_UP = 1 << 13,
	MAPPING_HAS_BUILD_ID = 1 << 14,
};

enum {
	FILE_IDENTITY_SIZE = 24,
	KERNEL_PID = -1,
};

static struct address_space *
new_space(struct recording *recording)
{
	struct address_space *space = allocate(1, sizeof(*space));

	space->version = ++recording->last_version;
	space->users = 1;
	return space;
}

static void
release_space(struct address_space *space)
{
	if (--space->users > 0)
		return;
	array_free(&space->mappings);
	free(space);
}

static uint32_t
find_process(struct recording *recording, int32_t pid)
{
	size_t number = map_number(&recording->process_numbers, (uint32_t) pid);

	if (number == recording->spaces.count)
		array_push(&recording->spaces, new_space(recording));
	return (uint32_t) number;
}

static void
replace_space(struct recording *recording, uint32_t process, struct address_space *space)
{
	release_space(recording->spaces.items[process]);
	recording->spaces.items[process] = space;
}

struct recorded_thread *
find_thread(struct recording *recording, int32_t pid, int32_t tid)
{
	size_t number = map_number(&recording->thread_numbers, (uint32_t) tid);
	bool is_new = number == recording->threads.count;

	array_extend(&recording->threads, number + 1);

	struct recorded_thread *thread = &recording->threads.items[number];

	if (is_new || (pid != thread->pid && pid != -1)) {
		thread->pid = pid;
		thread->tid = tid;
		thread->track = 0;
		thread->process = find_process(recording, pid);
		if (tid == 0)
			thread->name = strings_add(&recording->part->strings, "swapper");
	}
	return thread;
}

static string_id
thread_name(const struct recording *recording, int32_t tid)
{
	size_t place = map_get(&recording->thread_numbers, (uint32_t) tid);

	return place ? recording->threads.items[place - 1].name : 0;
}

/* A thread goes by its last name, and a process by its main thread's. */
static void
name_track(struct recording *recording, const struct recorded_thread *thread)
{
	if (!thread->track)
		return;

	struct part_track *track = &recording->part->tracks.items[thread->track - 1];

	track->name = thread->name;
	track->group = thread_name(recording, thread->pid);
}

uint32_t
thread_track(struct recording *recording, struct recorded_thread *thread)
{
	if (!thread->track) {
		struct track_key key = { TRACK_THREAD, MAX(thread->pid, 0), thread->tid };

		thread->track = part_track(recording->part, key) + 1;
		name_track(recording, thread);
	}
	return thread->track - 1;
}

/* How many mappings end at or before `address`. */
static size_t
count_below(const struct address_space *space, uint64_t address)
{
	size_t low = 0, high = space->mappings.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (space->mappings.items[middle].end <= address)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

const struct mapping *
find_mapping(const struct address_space *space, uint64_t address)
{
	size_t place = count_below(space, address);

	return place < space->mappings.count && space->mappings.items[place].start <= address
		       ? &space->mappings.items[place]
		       : NULL;
}

/* Unmapping is never recorded: a new mapping takes the place of whatever it covers. */
static void
insert_mapping(struct address_space *space, struct mapping mapping)
{
	const struct mapping *old = space->mappings.items;
	size_t first = count_below(space, mapping.start), end = first, count = 0;
	struct mapping pieces[3];

	while (end < space->mappings.count && old[end].start < mapping.end)
		end++;
	if (first < end && old[first].start < mapping.start) {
		pieces[count] = old[first];
		pieces[count++].end = mapping.start;
	}
	pieces[count++] = mapping;
	if (first < end && old[end - 1].end > mapping.end) {
		pieces[count] = old[end - 1];
		pieces[count].offset += mapping.end - old[end - 1].start;
		pieces[count++].start = mapping.end;
	}

	size_t after = space->mappings.count - end;

	array_extend(&space->mappings, first + count + after);
	space->mappings.count = first + count + after;
	memmove(space->mappings.items + first + count, space->mappings.items + end,
		after * sizeof(mapping));
	memcpy(space->mappings.items + first, pieces, count * sizeof(mapping));
}

static struct address_space *
own_space(struct recording *recording, int32_t pid)
{
	uint32_t process = find_process(recording, pid);
	const struct address_space *shared = recording->spaces.items[process];

	if (shared->users > 1) {
		struct address_space *copy = new_space(recording);

		array_each (mapping, &shared->mappings)
			array_push(&copy->mappings, *mapping);
		replace_space(recording, process, copy);
	}
	return recording->spaces.items[process];
}

static bool
is_anonymous(const char *path)
{
	return starts_with(path, "//anon") || starts_with(path, "/dev/zero") ||
	       starts_with(path, "/anon_hugepage") || starts_with(path, "/memfd:") ||
	       starts_with(path, "[anon:") || strcmp(path, "[heap]") == 0;
}

/* Says which binary's addresses a mapping holds. The kernel's and a JIT's are absolute. */
static struct binary
identify_mapping(struct part *part, int32_t pid, const struct mapping *mapping)
{
	const char *path = strings_text(&part->strings, mapping->path);
	struct binary binary = { .path = mapping->path, .process = MAX(pid, 0) };

	if (pid == KERNEL_PID) {
		binary.kind = BINARY_KERNEL;
		if (starts_with(path, KERNEL_NAME)) {
			binary.path = strings_add(&part->strings, KERNEL_NAME);
			binary.kernel_text = mapping->offset;
		}
	} else if (is_anonymous(path)) {
		char *list = format_string("/tmp/perf-%d.map", pid);

		binary.kind = BINARY_JIT;
		binary.path = strings_add(&part->strings, list);
		free(list);
	}
	return binary;
}

/* `identity` is the file's build id, or else its device and inode; or NULL. */
static void
add_binary(struct recording *recording, const struct record *record, int32_t pid,
	   const uint8_t *identity, struct mapping *mapping)
{
	struct part *part = recording->part;
	struct binary binary = identify_mapping(part, pid, mapping);
	const char *path = strings_text(&part->strings, binary.path);

	mapping->path = binary.path;
	mapping->flags = pid == KERNEL_PID
				 ? FUNCTION_KERNEL
				 : perf_module_flags((struct line){ path, path + strlen(path) });
	if (binary.kind != BINARY_FILE)
		mapping->offset = mapping->start;
	if (identity && record->misc & MAPPING_HAS_BUILD_ID)
		add_build_id(recording, binary.path, identity + 4, identity[0]);
	else if (identity && binary.kind == BINARY_FILE)
		binary.inode = load_u64(identity + 8);
	array_push(&part->binaries, binary);
}

void
replay_mapping(struct recording *recording, const struct record *record)
{
	struct unpacker body = record->body;
	int32_t pid = (int32_t) unpack_u64(&body);
	struct mapping mapping = { .start = unpack_u64(&body) };
	uint64_t size = unpack_u64(&body);
	const uint8_t *identity = NULL;

	mapping.end = mapping.start + MIN(size, UINT64_MAX - mapping.start);
	mapping.offset = unpack_u64(&body);
	if (record->type == PERF_RECORD_MMAP2) {
		identity = unpack(&body, 1, FILE_IDENTITY_SIZE);
		unpack(&body, 2, sizeof(uint32_t)); /* Its protection and flags. */
	}
	mapping.path = unpack_text(&body, (size_t) (body.end - body.at), &recording->part->strings);
	if (record->misc & PERF_RECORD_MISC_MMAP_DATA || mapping.start == mapping.end)
		return;
	add_binary(recording, record, pid, identity, &mapping);

	struct address_space *space =
		pid == KERNEL_PID ? &recording->kernel : own_space(recording, pid);

	insert_mapping(space, mapping);
	space->version = ++recording->last_version;
}

void
replay_name(struct recording *recording, const struct record *record)
{
	struct unpacker body = record->body;
	int32_t pid = (int32_t) unpack_u32(&body), tid = (int32_t) unpack_u32(&body);
	struct recorded_thread *thread = find_thread(recording, pid, tid);

	thread->name = unpack_text(&body, (size_t) (body.end - body.at), &recording->part->strings);
	name_track(recording, thread);
	if (record->misc & PERF_RECORD_MISC_COMM_EXEC)
		replace_space(recording, thread->process, new_space(recording));
}

void
replay_fork(struct recording *recording, const struct record *record)
{
	struct unpacker body = record->body;
	int32_t pid = (int32_t) unpack_u32(&body), parent_pid = (int32_t) unpack_u32(&body);
	int32_t tid = (int32_t) unpack_u32(&body), parent_tid = (int32_t) unpack_u32(&body);
	struct recorded_thread *child = find_thread(recording, pid, tid);

	/* What perf makes up for a task that was there already has its own name and maps. */
	if (record->misc & FORK_IS_MADE_UP)
		return;
	if (thread_name(recording, parent_tid))
		child->name = thread_name(recording, parent_tid);
	name_track(recording, child);
	if (pid != parent_pid) {
		uint32_t parent = find_process(recording, parent_pid);

		recording->spaces.items[parent]->users++;
		replace_space(recording, child->process, recording->spaces.items[parent]);
	}
}

void
free_processes(struct recording *recording)
{
	array_each (space, &recording->spaces)
		release_space(*space);
	array_free(&recording->spaces);
	array_free(&recording->kernel.mappings);
	array_free(&recording->threads);
	map_free(&recording->thread_numbers);
	map_free(&recording->process_numbers);
}
