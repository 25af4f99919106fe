/* Parts of a trace that several commands write into their JSON objects. */
#ifndef TRAWL_REPORT_JSON_FACTS_H
#define TRAWL_REPORT_JSON_FACTS_H

#include "io/json_writer.h"
#include "model/trace.h"

/* The keys format, complete, start_unix_ns and duration_ns. */
void put_trace_facts(struct json *json, const struct trace *trace);

/* An object of the function's name, under `name_key`, its file and its line; null for frame 0. */
void put_frame(struct json *json, const char *key, const char *name_key, const struct trace *trace,
	       frame_id id);

#endif
