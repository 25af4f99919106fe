#include "formats/folded.h"

#include "base/buffer.h"
#include "base/memo.h"
#include "formats/folded_names.h"

#include <math.h>

/* So that the sum over all of a file's pieces cannot overflow. */
#define TOTAL_LIMIT (INT64_C(1) << 57)

enum {
	BILLION = 1000000000,
	LONGEST_PREAMBLE = 20, /* Lines of warnings, beyond one for each stack. */
	DEEP_STACK = 100,
};

struct count {
	int64_t whole, billionths;
};

/* A frame of the last stack that was parsed. */
struct step {
	size_t end; /* Where its name ends in that stack's text. */
	stack_id stack;
};

struct folded {
	struct part *part;
	uint32_t track, samples, before;
	int columns; /* Of counts; 0 until that is known. */
	int64_t total;
	struct memo *stacks, *frames;
	struct buffer last_text;
	ARRAY(struct step) last_steps;
};

/* A number such as 31.23, or 1e+06 as awk prints it. */
static bool
parse_real(struct line text, struct count *count)
{
	long double digits = 0;
	int64_t scale = 0, exponent = 0;
	bool has_point = false;

	if (text.at == text.end || !is_digit(*text.at))
		return false;
	for (; text.at < text.end && (*text.at | ' ') != 'e'; text.at++) {
		if (*text.at == '.' && !has_point) {
			has_point = true;
			continue;
		}
		if (!is_digit(*text.at))
			return false;
		digits = digits * 10 + (*text.at - '0');
		scale -= has_point;
	}
	if (text.at < text.end) {
		text.at++;

		bool is_negative = line_starts(text, "-");

		text.at += is_negative || line_starts(text, "+");
		if (!line_decimal(text, &exponent))
			return false;
		scale += is_negative ? -exponent : exponent;
	}

	long double value = digits * powl(10, (long double) scale);

	value = value < TOTAL_LIMIT ? value : TOTAL_LIMIT;
	count->whole = (int64_t) (value + 0.5L / BILLION);
	count->billionths = llroundl((value - (long double) count->whole) * BILLION);
	return true;
}

/* Takes the last word off a line that has no blank at its end, if that is a count. */
static bool
take_count(struct line *line, struct count *count)
{
	struct line word = { line->end, line->end };

	while (word.at > line->at && !is_blank(word.at[-1]))
		word.at--;
	*count = (struct count){ 0 };
	if (word.at == line->at || !(line_decimal(word, &count->whole) || parse_real(word, count)))
		return false;
	for (line->end = word.at; line->end > line->at && is_blank(line->end[-1]);)
		line->end--;
	return true;
}

static int
count_columns(struct line line)
{
	struct count count;

	if (!take_count(&line, &count))
		return 0;
	return take_count(&line, &count) ? 2 : 1;
}

/* Skips blank lines and comments. Blanks at the start stay, since the stack may be empty. */
static bool
next_entry(struct lines *lines, struct line *line)
{
	while (lines_next(lines, line)) {
		struct line text = line_trim(*line);

		line->end = text.end;
		if (text.at < text.end && !line_starts(text, "# ") && !line_is(text, "#"))
			return true;
	}
	return false;
}

/* The semicolons that could part two frames. Prose and code put a space after theirs. */
static size_t
count_separators(struct line line)
{
	size_t count = 0;

	for (const char *at = line.at; at + 1 < line.end; at++)
		count += *at == ';' && !is_blank(at[1]);
	return count;
}

static bool
is_foreign(struct line line)
{
	for (const char *at = line.at; at < line.end; at++)
		if ((uint8_t) *at < ' ' && *at != '\t')
			return true;
	return line_starts(line, "{\"") || line_starts(line, "[{") || line_starts(line, "\"");
}

/* Without a semicolon in the file, only "name count" is sure enough. A name may have several words,
 * but a table or a log has numbers among them, and commas outside any brackets. */
static bool
is_lone_frame(struct line line)
{
	struct count count;
	bool is_bracketed = false;

	while (take_count(&line, &count))
		;
	for (const char *at = line.at; at < line.end; at++) {
		is_bracketed |= *at == '(' || *at == '<';
		if (strchr(is_bracketed ? "\t=\"" : "\t=\",;", *at) ||
		    (*at == ' ' && (is_digit(at[1]) || at[1] == ' ')))
			return false;
	}
	return line.at < line.end && !is_digit(*line.at) && !line_ends(line, ":");
}

/* What the opening of a file holds. */
struct survey {
	size_t entries, nested, lone; /* Lines with a count; with several frames; with one word. */
	size_t preamble, bad;         /* Other lines, before the first nested entry and after. */
	int columns;                  /* The fewest that any entry has. */
	bool ends_in_deep_stack;
};

static struct survey
survey_opening(const uint8_t *bytes, size_t size)
{
	struct survey survey = { 0 };
	struct lines lines;

	lines_open_bytes(&lines, bytes, size);
	for (struct line line; next_entry(&lines, &line);) {
		int columns = is_foreign(line) ? 0 : count_columns(line);

		if (lines.unterminated && size >= OPENING_SIZE) {
			survey.ends_in_deep_stack = !is_foreign(line) && !line_find(line, "=") &&
						    count_separators(line) > DEEP_STACK;
		} else if (columns == 0) {
			*(survey.nested > 0 ? &survey.bad : &survey.preamble) += 1;
		} else {
			bool is_nested = count_separators(line) > 0;

			if (survey.entries++ == 0 || columns < survey.columns)
				survey.columns = columns;
			survey.nested += is_nested;
			survey.lone += !is_nested && is_lone_frame(line);
		}
	}
	lines_close(&lines, &(struct error){ 0 });
	return survey;
}

/* There is no magic number, so the evidence must be good. */
static bool
recognise(const uint8_t *bytes, size_t size)
{
	struct survey survey = survey_opening(bytes, size);
	size_t likely = survey.nested + survey.lone;

	if (survey.nested == 0 && survey.ends_in_deep_stack)
		return survey.preamble <= LONGEST_PREAMBLE;
	if (survey.nested == 0)
		return survey.lone > 0 && survey.lone == survey.entries + survey.preamble;
	return likely * 4 >= survey.entries && survey.bad <= likely + 1 &&
	       survey.preamble <= MIN(likely * 4, likely + LONGEST_PREAMBLE);
}

static size_t
common_prefix(const char *a, const char *b, size_t size)
{
	size_t same = 0;

	while (same + 32 <= size && memcmp(a + same, b + same, 32) == 0)
		same += 32;
	while (same < size && a[same] == b[same])
		same++;
	return same;
}

/* Files are mostly sorted, so a stack starts as the last one did. */
static stack_id
parse_stack(struct folded *folded, struct line text)
{
	size_t same = common_prefix(text.at, buffer_text(&folded->last_text),
				    MIN(line_size(text), folded->last_text.size));
	struct step step = { 0 };

	buffer_truncate(&folded->last_text, same);
	buffer_append(&folded->last_text, text.at + same, line_size(text) - same);
	while (folded->last_steps.count > 0 && array_last(&folded->last_steps)->end >= same)
		folded->last_steps.count--;
	if (folded->last_steps.count > 0)
		step = *array_last(&folded->last_steps);
	do {
		struct line name = { text.at + step.end + (step.stack != 0), text.end };
		const char *separator = memchr(name.at, ';', line_size(name));

		name.end = separator ? separator : text.end;

		uint64_t *frame = memo_slot(folded->frames, hash_bytes(name.at, line_size(name)));

		if (!*frame)
			*frame = folded_frame(folded->part, name);
		step.stack = stacks_push(&folded->part->stacks, step.stack, (frame_id) *frame);
		step.end = (size_t) (name.end - text.at);
		array_push(&folded->last_steps, step);
	} while (step.end < line_size(text));
	return step.stack;
}

static void
add_count(struct folded *folded, uint32_t metric, stack_id stack, struct count count)
{
	folded->total += count.whole;
	part_add_sample(folded->part, metric,
			&(struct sample){ .track = folded->track,
					  .stack = stack,
					  .weight = count.whole,
					  .fraction = count.billionths });
}

static bool
is_too_deep(struct line line)
{
	size_t depth = 1;

	while (line.at < line.end && depth <= STACK_DEPTH_LIMIT)
		depth += *line.at++ == ';';
	return depth > STACK_DEPTH_LIMIT;
}

/* Returns what is wrong with the line, or NULL. */
static const char *
read_entry(struct folded *folded, struct line line)
{
	struct count count, before = { 0 };

	if (!folded->columns)
		folded->columns = count_columns(line);
	if (!take_count(&line, &count))
		return "no count follows the stack";
	if (folded->columns == 2 && !take_count(&line, &before))
		return "it has one count where the file has two";
	if (folded->total + count.whole + before.whole >= TOTAL_LIMIT)
		return "the count is too large";
	if (line.at < line.end && is_blank(*line.at))
		line = line_trim(line);

	uint64_t *stack = memo_slot(folded->stacks, hash_bytes(line.at, line_size(line)));

	if (line_size(line) >= STACK_DEPTH_LIMIT && is_too_deep(line))
		return "it has " TOO_DEEP;
	if (!*stack)
		*stack = parse_stack(folded, line);
	add_count(folded, folded->samples, (stack_id) *stack, count);
	if (folded->columns == 2)
		add_count(folded, folded->before, (stack_id) *stack, before);
	return NULL;
}

static uint32_t
add_metric(struct part *part, const char *name)
{
	return part_metric(part, (struct metric){ .name = strings_add(&part->strings, name),
						  .unit = UNIT_SAMPLES });
}

static bool
read_folded(struct reading *reading, struct error *error)
{
	struct part *part = reading->part;
	struct folded folded = {
		.part = part,
		.track = part_track(part, (struct track_key){ .kind = TRACK_THREAD }),
		.columns = survey_opening(reading->opening, reading->opening_size).columns,
		.stacks = memo_new(),
		.frames = memo_new(),
	};
	bool in_preamble = input_offset(&reading->input) == 0;
	uint64_t entries = 0;
	struct lines lines;

	folded.samples = add_metric(part, "samples");
	folded.before = add_metric(part, "before");
	lines_open(&lines, &reading->input);
	for (struct line line; next_entry(&lines, &line);) {
		const char *problem = read_entry(&folded, line);

		in_preamble = in_preamble && problem && count_separators(line) == 0;
		entries += !problem;
		if (problem)
			skip_line(&reading->skipped,
				  in_preamble          ? TRACE_WHOLE
				  : lines.unterminated ? TRACE_CUT
						       : TRACE_PARTIAL,
				  lines.number, line, problem);
	}
	if (folded.columns == 2)
		part->metrics.items[folded.samples].metric.baseline =
			part->metrics.items[folded.before].metric.name;
	part_count_records(part, strings_add(&part->strings, "stack"), entries);
	reading->skipped.lines_read = lines.number;
	free(folded.stacks);
	free(folded.frames);
	buffer_free(&folded.last_text);
	array_free(&folded.last_steps);
	return lines_close(&lines, error);
}

const struct format folded_format = {
	.name = "folded",
	.recognise = recognise,
	.read = read_folded,
	.find_boundary = find_line_start,
	.is_verbose = true,
};
