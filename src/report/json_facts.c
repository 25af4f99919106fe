#include "report/json_facts.h"

#include "analysis/names.h"
#include "model/times.h"

void
put_trace_facts(struct json *json, const struct trace *trace)
{
	json_put_text(json, "format", trace->format);
	json_string(json, "complete");
	json_boolean(json, trace->integrity == TRACE_WHOLE);
	json_put_integer(json, "start_unix_ns", trace_wall_time(trace, trace->start));
	json_put_integer(json, "duration_ns", trace_duration(trace));
}

void
put_frame(struct json *json, const char *key, const char *name_key, const struct trace *trace,
	  frame_id id)
{
	const struct frame *frame = &trace->stacks.frames.items[id];

	json_string(json, key);
	if (!id) {
		json_null(json);
		return;
	}
	json_open_object(json);
	json_put_text(json, name_key, frame_name(trace, id));
	json_put_text(json, "file", frame->file ? trace_text(trace, frame->file) : NULL);
	json_put_integer(json, "line", frame->line ? (int64_t) frame->line : NONE);
	json_close_object(json);
}
