#include "formats/segment.h"

#include "base/buffer.h"

#include <errno.h>
#include <stdio.h>

enum {
	BYTES_PER_STACK = 80,
	BYTES_PER_FUNCTION = 120,
};

const char *
display_name(const char *path)
{
	return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool
part_is_empty(const struct part *part)
{
	array_each (metric, &part->metrics)
		if (metric->samples.count > 0)
			return false;
	return part->start > part->end && part->symbols.count == 0;
}

/* Whatever looks at stacks takes this much again for each of them, and for each function. */
static uint64_t
memory_owed(const void *debtor)
{
	const struct segment *segment = debtor;
	const struct stacks *stacks = &segment->part->stacks;
	size_t pieces = segment->stretch.end ? thread_limit() : 1;

	return pieces * (stacks->nodes.count * BYTES_PER_STACK +
			 stacks->functions.count * BYTES_PER_FUNCTION);
}

static struct figure
measure_fitted(const struct part *part, const struct input *input)
{
	struct figure figure;
	size_t samples = 0;

	array_each (metric, &part->metrics)
		samples = MAX(samples, metric->samples.count);
	if (!input->pressed_at)
		snprintf(figure.text, sizeof(figure.text), "%.20s samples",
			 format_count((double) samples).text);
	else if (input->pressed_share >= 0.01)
		snprintf(figure.text, sizeof(figure.text), "%d%%",
			 (int) MIN(input->pressed_share * 100, 99));
	else
		figure = format_bytes((double) input->pressed_at);
	return figure;
}

/* When the input itself ended badly, whatever the reader said of its tail is only a symptom. */
static void
note_ending(struct segment *segment, const struct input *input, bool read)
{
	struct part *part = segment->part;

	segment->hit_limit = input->pressure != PRESSURE_NONE;
	segment->fitted = measure_fitted(part, input);
	if (input->pressure >= input->stop_at) {
		part_forget_notices(part);
	} else if (input->ending == SOURCE_FAILED || (input->ending == SOURCE_CUT && read)) {
		part_forget_notices(part);
		part_note(part, input->ending == SOURCE_CUT ? TRACE_CUT : TRACE_PARTIAL,
			  "%s after %s bytes", input->why.message,
			  format_count((double) input->end_offset).text);
	} else if (!read) {
		part_note(part, TRACE_PARTIAL, "%s", segment->error.message);
	}
}

static void
name_notices(struct part *part, const char *path)
{
	array_each (notice, &part->notices) {
		char *named = format_string("%s: %s", display_name(path), *notice);

		free(*notice);
		*notice = named;
	}
}

static bool
recognise(struct segment *segment, struct input *input)
{
	input_more(input);
	if (segment->stretch.end)
		return true;
	if (input_size(input) > 0)
		segment->format = recognise_input(input, &segment->error);
	else
		fail(&segment->error, "the file is empty");
	if (segment->format)
		return true;
	if (input->ending == SOURCE_FAILED || input->ending == SOURCE_CUT)
		segment->error = input->why;
	else if (input->pressure != PRESSURE_NONE)
		fail(&segment->error,
		     "the first %s fill the memory budget and do not tell its format; see --max-memory",
		     format_bytes((double) input->end_offset).text);
	segment->is_stranger = input->ending != SOURCE_FAILED;
	return false;
}

static void
sift_segment(void *context)
{
	struct segment *segment = context;

	excerpt_watch(segment->excerpt, segment->part);
}

static bool
read_part(struct segment *segment, struct reading *reading)
{
	segment->part = reading->part = part_new();
	reading->input.owed = memory_owed;
	reading->input.debtor = segment;
	reading->format = segment->format;
	reading->opening = segment->opening ? segment->opening : reading->input.at;
	reading->opening_size = segment->opening ? OPENING_SIZE : input_size(&reading->input);
	if (segment->excerpt && segment->format->can_be_sifted) {
		reading->input.between = sift_segment;
		reading->input.context = segment;
	}

	bool read = segment->format->read(reading, &segment->error);

	segment->format = reading->format;
	note_ending(segment, &reading->input, read);
	segment->skipped = reading->skipped;
	if (!segment->opening)
		skipped_note(&segment->skipped, segment->part, NULL);
	part_seal(segment->part);
	if (!part_is_empty(segment->part) || segment->hit_limit) {
		name_notices(segment->part, segment->path);
		return true;
	}
	segment->is_stranger = segment->part->integrity != TRACE_PARTIAL;
	fail(&segment->error, "%s",
	     segment->part->notices.count > 0 ? *array_last(&segment->part->notices)
					      : "it holds no events or samples");
	segment_clear(segment);
	return false;
}

/* Returns false if there is no file of that name. */
static bool
read_path(struct segment *segment, const struct load_request *request, struct progress *progress)
{
	struct reading reading = { .path = segment->path,
				   .request = request,
				   .extent = segment->extent };
	struct stretch stretch = segment->stretch;
	bool exists = true, read = false;

	stretch.is_regular = segment->file->listed || stretch.end;
	if (input_open(&reading.input, segment->path, stretch, request->max_memory, progress,
		       &segment->error)) {
		read = recognise(segment, &reading.input) && read_part(segment, &reading);
		input_close(&reading.input);
	} else {
		exists = errno != ENOENT;
		segment->is_stranger = !exists;
	}
	if (!read)
		fail(&segment->error, "%s: %s", display_name(segment->path),
		     segment->error.message);
	return exists;
}

void
segment_read(struct segment *segment, enum extent extent, const struct load_request *request,
	     struct progress *progress)
{
	const struct file *file = segment->file;

	segment_clear(segment);
	/* A compressed copy is written in place, so one that is not whole gives way to the plain.
	 */
	array_each (path, &file->paths) {
		struct segment attempt = { .file = file,
					   .stretch = segment->stretch,
					   .opening = segment->opening,
					   .excerpt = segment->excerpt,
					   .extent = extent,
					   .path = *path,
					   .format =
						   segment->stretch.end ? segment->format : NULL };
		bool exists = read_path(&attempt, request, progress);

		if (path == file->paths.items || attempt.part || (exists && !segment->part)) {
			segment_clear(segment);
			*segment = attempt;
		}
		if (segment->part &&
		    (segment->part->integrity == TRACE_WHOLE || segment->hit_limit))
			break;
	}
}

void
segment_clear(struct segment *segment)
{
	part_free(segment->part);
	segment->part = NULL;
}
