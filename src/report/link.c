#include "report/link.h"

#include "analysis/diff.h"
#include "base/text.h"
#include "report/command.h"
#include "report/shell_line.h"

#include <inttypes.h>

/* One file holds the same day for ever; a directory does not. */
static bool
needs_date(const struct link *link)
{
	const struct trace *trace = link->trace;

	return trace->files.count != 1 || trace->end - trace->start > 12 * HOUR ||
	       !ends_with(link->request->paths[0], base_name(trace->files.items[0]));
}

static char *
clock_time(const struct link *link, int64_t time)
{
	struct figure clock = format_time(link->trace, TIME_UNIVERSAL, time, 1);
	int size = (int) strlen(clock.text);

	while (clock.text[size - 1] == '0')
		size--;
	size -= clock.text[size - 1] == '.';
	if (!needs_date(link))
		return format_string("%.*sZ", size, clock.text);
	return format_string("%.10sT%.*sZ", format_date(link->trace, TIME_UNIVERSAL, time).text,
			     size, clock.text);
}

char *
link_time(const struct link *link, int64_t time)
{
	const struct trace *trace = link->trace;
	struct error error;
	int64_t read;

	if (trace->anchors.count > 0) {
		char *text = clock_time(link, time);

		/* Where the clock was set back, one reading stands for two moments. */
		if (parse_time(trace, TIME_UNIVERSAL, text, &read, &error) && read == time)
			return text;
		free(text);
	}
	return copy_string(format_exact_duration(MAX(time - trace_origin(trace), 0)).text);
}

char *
link_range(const struct link *link, struct range range)
{
	const struct trace *trace = link->trace;

	if (range.start != INT64_MIN && range.start < trace->start && trace->anchors.count == 0)
		range.start = trace->start;

	bool has_start = range.start != INT64_MIN, has_end = range.end != INT64_MAX;
	char *edge = has_start || has_end ? link_time(link, has_start ? range.start : range.end)
					  : copy_string("");
	char *text = has_start && has_end
			     ? format_string("%s+%s", edge,
					     format_exact_duration(range.end - range.start).text)
			     : format_string(has_start ? "%s.." : "..%s", edge);

	free(edge);
	return text;
}

/* Whether `word` names these tracks and no others. */
static bool
names_just(const struct trace *trace, const char *word, const struct track_key *keys, size_t count)
{
	struct selection named = selection_everything();
	struct error error;
	bool same =
		selection_add_tracks(&named, trace, word, &error) && named.tracks.count == count;

	for (size_t i = 0; same && i < count; i++)
		same = track_key_compare(named.tracks.items[i], keys[i]) == 0;
	selection_free(&named);
	return same;
}

char *
link_tracks(const struct trace *trace, const struct selection *selection)
{
	const struct track_key *keys = selection->tracks.items;
	const struct track *first = selection->tracks.count > 1 ? trace_track(trace, *keys) : NULL;
	struct buffer list = { 0 };

	if (first &&
	    names_just(trace, trace_text(trace, first->name), keys, selection->tracks.count))
		return copy_string(trace_text(trace, first->name));
	array_each (key, &selection->tracks) {
		struct figure address = track_address(*key);
		const char *id = strchr(address.text, '/') + 1;

		buffer_printf(&list, "%s%s", key == keys ? "" : ",",
			      names_just(trace, id, key, 1) ? id : address.text);
	}
	return buffer_take(&list);
}

/* Frees `value`. */
static void
add_made(struct shell_line *line, const char *option, char *value)
{
	shell_line_add_pair(line, option, value);
	free(value);
}

static void
add_given(struct shell_line *line, const char *option, const char *value)
{
	if (value)
		shell_line_add_pair(line, option, value);
}

bool
is_pipe_name(const char *path)
{
	return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0 ||
	       starts_with(path, "/dev/fd/");
}

bool
came_through_pipe(const struct load_request *request)
{
	for (size_t i = 0; i < request->path_count; i++)
		if (is_pipe_name(request->paths[i]))
			return true;
	return false;
}

static void
add_files(struct shell_line *line, const struct load_request *request)
{
	for (size_t i = 0; i < request->path_count; i++) {
		const char *path =
			is_pipe_name(request->paths[i]) ? PIPE_STAND_IN : request->paths[i];
		bool misread = *path == '-' || command_find(path);
		char *word = format_string("%s%s", misread ? "./" : "", path);

		shell_line_add(line, word);
		free(word);
	}
	add_given(line, "--symfs", request->symfs);
	if (request->max_memory && !request->has_default_memory)
		add_made(line, "--max-memory", format_string("%" PRIu64, request->max_memory));
}

static void
add_filter(struct shell_line *line, const char *option, const struct filter *filter)
{
	/* A pattern's own first '!' must not be taken for the sign. */
	const char *sign = filter->drop ? "!" : *filter->pattern == '!' ? "\\" : "";

	add_made(line, option, format_string("%s%s", sign, filter->pattern));
}

static void
add_limits(struct shell_line *line, const struct link *link)
{
	const struct selection *selection = link->selection;

	if (selection->range.start != INT64_MIN || selection->range.end != INT64_MAX)
		add_made(line, "--range", link_range(link, selection->range));
	if (selection->tracks.count > 0)
		add_made(line, "--worker", link_tracks(link->trace, selection));
	if (selection->task)
		add_made(line, "--task", format_string("%" PRId64, selection->task));
	add_given(line, "--site", selection->site);
	if (link->trace->baseline ||
	    selection_metric(selection, link->trace) != link->trace->metrics.items)
		add_given(line, "--metric", selection->metric);
}

static void
add_spans(struct shell_line *line, const struct link *link)
{
	const struct span_choice *span = &link->selection->span;

	if (span->name && span->start != NONE) {
		char *time = link_time(link, span->start);

		add_made(line, "--span", format_string("%s@%s", span->name, time));
		free(time);
	} else {
		add_given(line, "--span", span->name);
	}
	if (span_choice_has_band(span))
		add_made(line, "--band",
			 format_string("%s..%s", format_exact_duration(span->band.start).text,
				       span->band.end == ANY_DURATION.end
					       ? ""
					       : format_exact_duration(span->band.end).text));
	array_each (filter, &span->filters)
		add_filter(line, "--where", filter);
}

static void
add_shape(struct shell_line *line, const struct selection *selection)
{
	array_each (transform, &selection->transforms) {
		struct buffer text = { 0 };

		transform_write(&text, transform);
		add_made(line, "--transform", buffer_take(&text));
	}
	array_each (filter, &selection->filters)
		add_filter(line, "--filter", filter);
	array_each (filter, &selection->labels)
		add_filter(line, "--label", filter);
	add_given(line, "--group", selection->group);
	if (selection->idle)
		shell_line_add(line, "--idle");
	if (selection->no_inline)
		shell_line_add(line, "--no-inline");
}

static void
add_comparison(struct shell_line *line, const struct link *link)
{
	const struct base_choice *base = &link->selection->base;

	if (base->off) {
		add_given(line, "--base", link->request->base);
		add_given(line, "--do", "base none");
	} else if (compares_with_typical(link->selection)) {
		shell_line_add(line, "--base-typical");
	} else if (base->is_range) {
		add_made(line, "--base-range", link_range(link, base->range));
	} else {
		add_given(line, "--base", link->request->base);
	}
	if ((base->scale_given || base->scale != SCALE_RATE) &&
	    selection_is_diff(link->selection, link->trace))
		add_given(line, "--scale", diff_scale_name(base->scale));
}

/* Each map is put before the older ones, so the oldest must be given first. */
static void
add_source_maps(struct shell_line *line, const char *maps)
{
	for (const char *end = maps + strlen(maps), *start; end > maps; end = start) {
		end -= end[-1] == '\n';
		for (start = end; start > maps && start[-1] != '\n'; start--)
			continue;
		add_made(line, "--map-source", copy_bytes(start, (size_t) (end - start)));
	}
}

static bool
is_set_to(const struct settings *settings, const struct setting *row, const char *value)
{
	char *present = setting_value(settings, row);
	bool same = strcmp(present, value) == 0;

	free(present);
	return same;
}

/* The command must do the same with our settings file and without it. */
static void
add_settings(struct shell_line *line, const struct link *link)
{
	const struct presets defaults = { .settings = settings_default() };
	const struct presets *presets =
		link->settings->presets ? link->settings->presets : &defaults;

	for (const struct setting *row = setting_table; row < setting_table + setting_count;
	     row++) {
		char *value = setting_value(link->settings, row);

		if (!is_set_to(&defaults.settings, row, value) ||
		    !is_set_to(&presets->settings, row, value))
			add_made(line, "--set", format_string("%s=%s", row->name, value));
		free(value);
	}
	if (presets->idle && !link->selection->idle)
		add_given(line, "--set", "idle=off");
	if (presets->no_inline && !link->selection->no_inline)
		add_given(line, "--set", "inline=on");
	add_source_maps(line, link->settings->source_paths.maps);
}

char *
link_limits(const struct link *link)
{
	struct buffer text = { 0 };

	add_limits(&(struct shell_line){ .out = &text }, link);
	return buffer_take(&text);
}

char *
link_text(const struct link *link)
{
	struct buffer text = { 0 };
	struct shell_line line = { .out = &text, .width = link->width };

	shell_line_add(&line, "trawl");
	add_files(&line, link->request);
	add_limits(&line, link);
	add_spans(&line, link);
	add_shape(&line, link->selection);
	add_comparison(&line, link);
	add_settings(&line, link);
	if (link->inverted)
		shell_line_add(&line, "--invert");
	if (link->view)
		add_made(&line, "--do", format_string("view %s", link->view));
	for (const char *const *command = link->commands; command && *command; command++)
		add_given(&line, "--do", *command);
	return buffer_take(&text);
}
