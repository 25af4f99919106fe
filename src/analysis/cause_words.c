/* The causes of cause.h, in words. */
#include "analysis/cause.h"

#include "analysis/names.h"
#include "analysis/point_story.h"
#include "base/text.h"

#include <inttypes.h>

static const struct {
	const char *name, *words;
} classes[CAUSE_CLASSES] = {
	[CAUSE_UNKNOWN] = { "unknown", "" },
	[CAUSE_ON_CPU] = { "on-cpu", "on CPU" },
	[CAUSE_BLOCKED] = { "blocked", "blocked" },
	[CAUSE_LOCK] = { "lock", "blocked on a lock" },
	[CAUSE_SLEEP] = { "sleep", "asleep" },
	[CAUSE_DESCHEDULED] = { "descheduled", "waiting for a CPU" },
	[CAUSE_QUEUED] = { "queued", "behind" },
	[CAUSE_PARKED] = { "parked", "waiting for a parked worker" },
	[CAUSE_GC] = { "gc", "collecting garbage" },
	[CAUSE_COMPILING] = { "compiling", "compiling" },
	[CAUSE_DEOPT] = { "deopt", "deoptimised" },
	[CAUSE_MEGAMORPHIC] = { "megamorphic", "megamorphic" },
	[CAUSE_DEPRECATED_MAP] = { "deprecated-map", "a map was deprecated" },
};

/* What Linux was doing if it went to sleep below one of these. A '*' ends a prefix. */
static const struct {
	const char *names, *activity;
} activities[] = {
	{ "expand_fdtable expand_files", "grew the descriptor table" },
	{ "vfs_fsync* do_fsync ext4_sync_file xfs_file_fsync btrfs_sync_file",
	  "flushed a file to disk" },
	{ "jbd2_log_wait_commit wait_transaction_locked", "waited for the file system's journal" },
	{ "balance_dirty_pages*", "throttled writes to let the disk catch up" },
	{ "filemap_read generic_file_buffered_read", "read a file from disk" },
	{ "filemap_fault", "paged in a mapped file" },
	{ "do_swap_page", "read memory back from swap" },
	{ "try_to_free_pages try_to_free_mem_cgroup_pages mem_cgroup_handle_over_high",
	  "reclaimed memory" },
	{ "try_to_compact_pages", "compacted memory" },
	{ "vm_mmap_pgoff __vm_munmap do_mprotect_pkey", "changed the memory map" },
	{ "pipe_read anon_pipe_read", "waited for data in a pipe" },
	{ "pipe_write anon_pipe_write", "waited for room in a pipe" },
	{ "sk_wait_data unix_stream_data_wait unix_stream_read_generic __skb_wait_for_more_packets",
	  "waited for data on a socket" },
	{ "sk_stream_wait_memory sock_alloc_send_pskb", "waited for room in a socket" },
	{ "inet_wait_for_connect __inet_stream_connect", "waited for a connection to be accepted" },
	{ "n_tty_write", "waited for a terminal to take output" },
	{ "do_wait", "waited for a child process" },
	{ "rpc_wait_bit_killable", "waited for an NFS server" },
	{ "request_wait_answer", "waited for a FUSE file system" },
};

const char *cause_class_name(enum cause_class class)
{
	return classes[class].name;
}

const char *
kernel_activity(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(activities); i++)
		if (is_listed(activities[i].names, (struct piece){ name, strlen(name) }))
			return activities[i].activity;
	return NULL;
}

void
add_frame_name(const struct trace *trace, const char *prefix, frame_id frame, struct buffer *out)
{
	if (!frame)
		return;
	buffer_add(out, prefix);
	short_name(out, frame_name(trace, frame));
}

static bool
add_line(const struct trace *trace, const char *prefix, frame_id id, struct buffer *out)
{
	const struct frame *frame = &trace->stacks.frames.items[id];

	if (!frame->file || !frame->line)
		return false;
	buffer_printf(out, "%s%s:%" PRIu32, prefix, base_name(trace_text(trace, frame->file)),
		      frame->line);
	return true;
}

void
add_frame_place(const struct trace *trace, const char *prefix, frame_id frame, struct buffer *out)
{
	add_frame_name(trace, prefix, frame, out);
	if (add_line(trace, " (", frame, out))
		buffer_add(out, ")");
}

void
add_site(const struct trace *trace, string_id site, struct buffer *out)
{
	const char *place = base_name(trace_text(trace, site)), *colon = strrchr(place, ':');

	buffer_append(out, place,
		      colon && colon != strchr(place, ':') ? (size_t) (colon - place)
							   : strlen(place));
}

static bool
is_blocked(const struct cause *cause)
{
	return cause->class == CAUSE_BLOCKED || cause->class == CAUSE_LOCK ||
	       cause->class == CAUSE_SLEEP;
}

void
cause_brief(const struct trace *trace, const struct cause *cause, struct buffer *out)
{
	if (is_blocked(cause)) {
		buffer_add(out, cause->call ? "blocked" : "left the CPU");
		add_frame_name(trace, " in ", cause->call ? cause->call : cause->kernel, out);
		return;
	}
	buffer_add(out, classes[cause->class].words);
	if (cause->class == CAUSE_ON_CPU) {
		/* The innermost function may be a helper that says nothing of the work. */
		add_frame_name(trace, " under ", cause->caller, out);
		add_frame_name(trace, cause->caller ? ", in " : " in ", cause->call, out);
	} else if (cause->holder_count > 0) {
		buffer_add(out, " ");
		describe_task(trace, holder_point(cause->holders).task, 0, out);
	} else if (cause->class == CAUSE_QUEUED) {
		buffer_add(out, cause->site ? " polls of tasks from " : " other polls");
		add_site(trace, cause->site, out);
	}
}

static void
add_call(const struct trace *trace, const struct cause *cause, struct buffer *out)
{
	const char *activity = kernel_activity(frame_name(trace, cause->kernel));

	add_frame_name(trace, " in ", cause->call, out);
	if (cause->caller == cause->own) {
		add_frame_place(trace, cause->call ? ", called by " : " in ", cause->own, out);
	} else {
		if (!add_line(trace, ", called at ", cause->caller, out))
			add_frame_name(trace, ", called by ", cause->caller, out);
		add_frame_place(trace, " on behalf of ", cause->own, out);
	}
	if (activity) {
		buffer_printf(out, ", while the kernel %s", activity);
		add_frame_name(trace, " (", cause->kernel, out);
		buffer_add(out, ")");
	} else if (cause->class == CAUSE_BLOCKED && cause->kernel != cause->call) {
		add_frame_name(trace, ", with the kernel in ", cause->kernel, out);
	}
}

void
cause_phrase(const struct trace *trace, const struct cause *cause, struct buffer *out)
{
	if (cause->class == CAUSE_QUEUED) {
		cause_brief(trace, cause, out);
		return;
	}
	/* Traced calls are timed by the wall clock, and may have been waiting. */
	if (cause->class == CAUSE_ON_CPU && cause->metric && cause->metric->kind != METRIC_ON_CPU)
		buffer_add(out, "busy");
	else
		buffer_add(out, cause->class ? classes[cause->class].words
					     : "for a reason not recorded");
	if (is_blocked(cause)) {
		add_call(trace, cause, out);
		return;
	}
	add_frame_place(trace, " in ", cause->own, out);
	if (cause->class != CAUSE_ON_CPU)
		return;
	add_frame_name(trace, ", called by ", cause->caller, out);
	add_frame_name(trace, cause->own ? ", most often within " : " in ", cause->call, out);
}
