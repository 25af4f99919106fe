#include "formats/perf/script.h"

#include "formats/perf/naming.h"
#include "formats/perf/scheduling.h"
#include "formats/perf/script_stacks.h"
#include "formats/perf/script_syntax.h"

enum {
	LONGEST_PREAMBLE = 50, /* Lines of warnings, beyond one for each line of samples. */
};

/* So that sums cannot overflow. No counter runs for this long between two samples. */
#define PERIOD_LIMIT (INT64_C(1) << 44)

struct event {
	uint32_t metric;
	uint64_t samples;
	enum sched_event sched;
};

struct script {
	struct part *part;
	struct skipped *skipped;
	struct lines lines; /* It holds the text of the sample being read, if there is one. */
	enum header_mark mark;
	struct script_stacks stacks;
	struct map event_numbers;
	ARRAY(struct event) events;

	struct sample sample;
	struct sched_fields sched;
	size_t event;
	uint64_t header_number;
	bool has_header_frame; /* The chain is only the frame on the header's own line. */
	bool is_idle_task;
};

/* What the opening of a file holds. */
struct survey {
	size_t headers[MARK_TIME + 1];
	size_t samples; /* Marked headers that have a frame, or an event that only perf would name.
			 */
	size_t frames, padded_frames, others;
};

static bool
is_comment(struct line line)
{
	return line_starts(line, "# ") || line_is(line, "#");
}

/* A tab, and then an address of sixteen columns. */
static bool
is_padded_frame(struct line line, const struct script_frame *frame)
{
	return *line.at == '\t' && frame->address.end - line.at == 17;
}

static bool
is_surely_sample(const struct script_header *header)
{
	struct line frame = find_header_frame(header);

	if (header->mark == MARK_TIME && header->thread != NONE && line_size(header->event) > 0)
		return header->is_record || header->period != NONE || line_size(frame) > 0 ||
		       line_size(line_trim(header->rest)) == 0 || perf_is_tracepoint(header->event);
	return line_size(frame) > 0 &&
	       (frame.at - header->rest.at > 2 || line_starts(frame, "ffff") ||
		line_ends(line_trim(frame), ")"));
}

static struct survey
survey_opening(const uint8_t *bytes, size_t size)
{
	struct survey survey = { 0 };
	struct lines lines;
	bool after_header = false;

	lines_open_bytes(&lines, bytes, size);
	for (struct line line; lines_next(&lines, &line);) {
		struct script_header header;
		struct script_frame frame;

		if (line_size(line_trim(line)) == 0 || is_comment(line))
			continue;

		bool is_header = *line.at != '\t' && parse_script_header(line, MARK_EVENT, &header);

		if (is_header) {
			survey.headers[header.mark]++;
			survey.samples += is_surely_sample(&header);
		} else if (parse_script_frame(line, &frame)) {
			survey.frames++;
			survey.padded_frames += is_padded_frame(line, &frame);
			survey.samples +=
				after_header && (is_blank(*line.at) || line_size(frame.module));
		} else {
			survey.others += !is_source_line(line);
		}
		after_header = is_header;
	}
	lines_close(&lines, &(struct error){ 0 });
	return survey;
}

static bool
recognise(const uint8_t *bytes, size_t size)
{
	struct survey survey = survey_opening(bytes, size);
	size_t headers = survey.headers[MARK_EVENT] + survey.headers[MARK_TIME];

	if (survey.samples > 0)
		return survey.samples * 2 >= headers &&
		       survey.others <= headers + survey.frames + LONGEST_PREAMBLE;
	return survey.padded_frames > 0 && survey.padded_frames >= survey.others;
}

/* Headers are held to the strongest mark that the file has, so that no warning passes for one. */
static enum header_mark
choose_mark(struct survey survey)
{
	if (survey.headers[MARK_TIME] > 0)
		return MARK_TIME;
	return survey.headers[MARK_EVENT] > 0 ? MARK_EVENT : MARK_NONE;
}

static const uint8_t *
find_boundary(const uint8_t *bytes, size_t size)
{
	const uint8_t *start = find_line_start(bytes, size), *boundary = NULL;
	bool after_blank = false;
	struct lines lines;

	if (!start)
		return NULL;
	lines_open_bytes(&lines, start, size - (size_t) (start - bytes));
	for (struct line line; !boundary && lines_next(&lines, &line) && !lines.unterminated;) {
		struct script_header header;

		if (after_blank ||
		    (!line_starts(line, "\t") && parse_script_header(line, MARK_EVENT, &header)))
			boundary = (const uint8_t *) line.at;
		after_blank = line.at == line.end;
	}
	if (lines.is_converted)
		boundary = NULL;
	lines_close(&lines, &(struct error){ 0 });
	return boundary;
}

static uint32_t
find_track(struct part *part, const struct script_header *header)
{
	struct track_key key = { TRACK_THREAD, header->process == NONE ? 0 : header->process,
				 header->thread == NONE ? 0 : header->thread };
	uint32_t number = part_track(part, key);
	struct part_track *track = &part->tracks.items[number];

	/* A thread goes by its last name, which is the one after any exec. */
	if (header->thread != NONE &&
	    !line_is(header->comm, strings_text(&part->strings, track->name))) {
		track->name =
			strings_intern(&part->strings, header->comm.at, line_size(header->comm));
		if (header->thread == header->process)
			track->group = track->name;
	}
	return number;
}

static size_t
find_event(struct script *script, const struct script_header *header)
{
	static const char unnamed[] = "samples";
	struct line name = header->event;
	size_t number = map_number(&script->event_numbers, hash_bytes(name.at, line_size(name)));

	if (number < script->events.count)
		return number;
	if (name.at == name.end)
		name = (struct line){ unnamed, unnamed + strlen(unnamed) };
	array_push(&script->events, (struct event){ .metric = perf_metric(script->part, name,
									  header->period != NONE),
						    .sched = sched_event_named(name) });
	return number;
}

static void
add_frame(struct script *script, struct line line)
{
	if (script->stacks.chain.count == STACK_DEPTH_LIMIT) {
		skip_line(script->skipped, TRACE_PARTIAL, script->lines.number, line,
			  "the sample has " TOO_DEEP);
		script->lines.held = NULL;
		script->stacks.chain.count = 0;
		return;
	}

	uint32_t start = (uint32_t) (line.at - script->lines.held);
	uint32_t end = (uint32_t) (line.end - script->lines.held);

	if (script->has_header_frame) {
		script->has_header_frame = false;
		script->stacks.chain.count = 0;
	}
	array_push(
		&script->stacks.chain,
		(struct frame_text){ start, end, end,
				     (uint32_t) (script->lines.number - script->header_number) });
}

static void
begin_sample(struct script *script, struct line line, const struct script_header *header)
{
	struct line frame = find_header_frame(header);

	script->lines.held = line.at;
	script->header_number = script->lines.number;
	script->event = find_event(script, header);
	script->is_idle_task = header->thread == 0 && line_starts(header->comm, "swapper");
	script->sample = (struct sample){
		.time = header->time == NONE ? 0 : header->time,
		.track = find_track(script->part, header),
		.weight = header->period == NONE ? 1 : header->period,
	};
	script->sched.event = script->events.items[script->event].sched;
	if (script->sched.event &&
	    (header->time == NONE ||
	     !parse_sched_fields((struct line){ header->rest.at, frame.at }, &script->sched)))
		script->sched.event = SCHED_EVENT_NONE;
	script->stacks.chain.count = 0;
	if (frame.at < frame.end)
		add_frame(script, frame);
	script->has_header_frame = frame.at < frame.end;
}

static bool
is_idle(const struct part *part, stack_id stack)
{
	const struct frame *leaf =
		&part->stacks.frames.items[part->stacks.nodes.items[stack].frame];

	return perf_is_idle_function(
		strings_text(&part->strings, part->stacks.functions.items[leaf->function].name));
}

static void
end_sample(struct script *script)
{
	struct sample *sample = &script->sample;

	if (!script->lines.held)
		return;
	sample->stack = script_stack(&script->stacks, script->lines.held, script->header_number);
	sample->idle = script->is_idle_task && is_idle(script->part, sample->stack);
	part_add_sample(script->part, script->events.items[script->event].metric, sample);
	script->events.items[script->event].samples++;
	if (script->sched.event) {
		script->sched.in_interrupt = script->sched.event == SCHED_EVENT_WAKE &&
					     is_interrupt_stack(script->part, sample->stack);
		perf_add_tracepoint(script->part, sample, &script->sched);
	}
	if (script->mark == MARK_TIME)
		part_see_time(script->part, sample->time);
	script->lines.held = NULL;
}

static enum switch_step
step_of_switch(struct line rest)
{
	if (!line_is(take_word(&rest), "OUT"))
		return SWITCH_IN;
	return line_is(take_word(&rest), "preempt") ? SWITCH_PREEMPT : SWITCH_BLOCK;
}

/* A line such as "PERF_RECORD_SWITCH OUT preempt". */
static void
read_record(struct script *script, const struct script_header *header)
{
	struct part *part = script->part;

	part_count_records(
		part, strings_intern(&part->strings, header->event.at, line_size(header->event)),
		1);
	if (header->time == NONE)
		return;
	if (line_starts(header->event, "PERF_RECORD_SWITCH"))
		perf_add_switch(part, header->time, find_track(part, header),
				step_of_switch(header->rest));
	else if (line_is(header->event, "PERF_RECORD_EXIT"))
		perf_add_switch(part, header->time, find_track(part, header), SWITCH_EXIT);
	else if (line_is(header->event, "PERF_RECORD_LOST"))
		perf_add_loss(part, NONE, header->time);
}

/* "# hostname : vm", from --header. */
static void
read_comment(struct part *part, struct line line)
{
	static const char *const keys[] = {
		"captured on", "hostname", "os release", "perf version",
		"arch",        "cpudesc",  "cmdline",    "nrcpus online"
	};
	const char *colon = line_find(line, ": ");

	for (size_t i = 0; colon && i < COUNT_OF(keys); i++) {
		struct line value = line_trim((struct line){ colon + 1, line.end });

		if (line_is(line_trim((struct line){ line.at + 1, colon }), keys[i]))
			part_add_property(
				part, strings_add(&part->strings, keys[i]),
				strings_intern(&part->strings, value.at, line_size(value)));
	}
}

static void
skip(struct script *script, enum integrity integrity, struct line line, const char *cause)
{
	skip_line(script->skipped,
		  script->lines.unterminated ? MIN(integrity, TRACE_CUT) : integrity,
		  script->lines.number, line, cause);
}

/* perf's warnings are sentences, whereas the remains of a sample have perf's punctuation. */
static bool
is_remark(struct line line)
{
	for (const char *at = line.at; at < line.end; at++)
		if ((uint8_t) *at < ' ' && *at != '\t')
			return false;
	return !line_find(line, "+0x") && !line_find(line, " (/") && !line_find(line, " ([") &&
	       !line_find(line, ":   ");
}

static void
read_header(struct script *script, struct line line, const struct script_header *header)
{
	end_sample(script);
	if (header->is_record)
		read_record(script, header);
	else if (header->period >= PERIOD_LIMIT)
		skip(script, TRACE_PARTIAL, line, "the period is too large");
	else
		begin_sample(script, line, header);
}

static void
read_frame(struct script *script, struct line line)
{
	struct script_header nothing;

	if (!script->lines.held && script->mark == MARK_NONE &&
	    parse_script_header((struct line){ line.at, line.at }, MARK_NONE, &nothing))
		begin_sample(script, line, &nothing);
	if (script->lines.held)
		add_frame(script, line);
	else
		skip(script, TRACE_PARTIAL, line, "a frame has no sample's header above it");
}

/* Pasting takes the tab off a frame. */
static void
read_loose_line(struct script *script, struct line line)
{
	struct script_frame frame;

	if (parse_script_frame(line, &frame) && (script->lines.held || line_size(frame.module) > 0))
		read_frame(script, line);
	else
		skip(script, is_remark(line) ? TRACE_WHOLE : TRACE_PARTIAL, line,
		     "it is neither a sample's header nor a frame");
}

/* A comm such as "dd" is also an address, so a header is tried before a frame. */
static void
read_line(struct script *script, struct line line)
{
	struct script_header header;
	bool has_frame = script->lines.held && script->stacks.chain.count > 0;

	if (line_size(line_trim(line)) == 0) {
		if (has_frame)
			end_sample(script);
	} else if (*line.at == '\t') {
		read_frame(script, line);
	} else if (is_comment(line)) {
		read_comment(script->part, line);
	} else if (parse_script_header(line, MAX(script->mark, has_frame ? MARK_EVENT : MARK_NONE),
				       &header)) {
		read_header(script, line, &header);
	} else if (has_frame && is_source_line(line)) {
		array_last(&script->stacks.chain)->last =
			(uint32_t) (line.end - script->lines.held);
	} else {
		read_loose_line(script, line);
	}
}

/* A last line with no newline is whole if it ends in a module, or if frames here have none. */
static bool
is_cut_short(const struct script *script, struct line line)
{
	const struct frame_text *chain = script->stacks.chain.items;
	struct script_frame frame;

	line = line_trim(line);
	if (line.at == line.end || line_ends(line, ")") || is_comment(line) ||
	    !script->lines.held || script->stacks.chain.count == 0)
		return false;
	chain += script->stacks.chain.count - 1;
	return chain->last == chain->end && script->lines.held[chain->end - 1] == ')' &&
	       (script->has_header_frame || parse_script_frame(line, &frame));
}

static void
read_lines(struct script *script)
{
	struct lines *lines = &script->lines;

	for (struct line line; lines_next(lines, &line);) {
		if (lines->unterminated && is_cut_short(script, line)) {
			skip(script, TRACE_CUT, line, "the file ends within a sample");
			if (!script->has_header_frame)
				return;
		} else if (lines->held && line_size(line) > 17 && *line.at == '\t' &&
			   line.at[16] != ' ') {
			add_frame(script, line);
		} else {
			read_line(script, line);
		}
	}
	/* A callchain that was broken off lacks its roots. */
	if (lines->input->ending == SOURCE_ENDED || script->has_header_frame)
		end_sample(script);
}

static bool
read_script(struct reading *reading, struct error *error)
{
	struct part *part = reading->part;
	struct script script = {
		.part = part,
		.skipped = &reading->skipped,
		.mark = choose_mark(survey_opening(reading->opening, reading->opening_size)),
	};

	script_stacks_init(&script.stacks, part, script.skipped);
	lines_open(&script.lines, &reading->input);
	read_lines(&script);
	array_each (event, &script.events)
		part_count_records(part, part->metrics.items[event->metric].metric.name,
				   event->samples);
	perf_order_metrics(part);
	perf_advise_on_scheduling(part);
	script.skipped->lines_read = script.lines.number;
	script_stacks_free(&script.stacks);
	map_free(&script.event_numbers);
	array_free(&script.events);
	return lines_close(&script.lines, error);
}

const struct format perf_script_format = {
	.name = "perf-script",
	.can_be_sifted = true,
	.recognise = recognise,
	.read = read_script,
	.find_boundary = find_boundary,
	.is_verbose = true,
};
