/* Node 20 runs V8's builtins from a copy, and logs only the originals. The copy takes the last
 * whole pages of the code range, whose start is logged but whose size is assumed. */
#include "formats/v8/log.h"

#include <inttypes.h>

enum {
	COPYING_VERSION = 11,
	CODE_RANGE_SIZE = 512 << 20,
	CODE_PAGE_SIZE = 256 << 10,
};

void
v8_read_allocation(struct v8_log *log, struct fields *fields)
{
	if (log->major_version == COPYING_VERSION && line_is(take_text(fields), "CodeRange"))
		log->builtins.code_range = take_address(fields);
}

void
v8_see_builtin(struct v8_builtins *builtins, const struct v8_code *code)
{
	builtins->start = builtins->end ? MIN(builtins->start, code->address) : code->address;
	builtins->end = MAX(builtins->end, code->address + code->size);
}

uint64_t
v8_original_builtin(struct v8_log *log, uint64_t address)
{
	struct v8_builtins *builtins = &log->builtins;
	uint64_t size = builtins->end - builtins->start;
	uint64_t taken = (size + CODE_PAGE_SIZE - 1) / CODE_PAGE_SIZE * CODE_PAGE_SIZE;
	uint64_t offset = address - (builtins->code_range + CODE_RANGE_SIZE - taken);

	if (!builtins->code_range || offset >= size ||
	    !code_map_find(&log->code_map, builtins->start + offset))
		return address;
	return builtins->start + offset;
}

void
v8_finish_builtins(struct v8_log *log)
{
	if (log->builtins.guesses > 0)
		part_note(log->part, TRACE_WHOLE,
			  "the builtins in %" PRIu64
			  " frames are a guess, since Node 20 runs a copy "
			  "that it does not log; --no-short-builtin-calls stops that",
			  log->builtins.guesses);
}
