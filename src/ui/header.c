#include "ui/header.h"

#include "analysis/diff.h"
#include "analysis/settings.h"
#include "analysis/span_choice.h"
#include "base/text.h"

#include <inttypes.h>

enum {
	TRACKS_NAMED = 4,
	LEAST_TITLE = 16,
};

/* Text whose parts have a glyph between them. */
struct chain {
	struct buffer text;
	const char *link;
};

PRINTF_LIKE(2, 3) static void add(struct chain *chain, const char *format, ...)
{
	va_list arguments;

	if (chain->text.size > 0)
		buffer_printf(&chain->text, " %s ", chain->link);
	va_start(arguments, format);
	buffer_vprintf(&chain->text, format, arguments);
	va_end(arguments);
}

static void
add_range(struct chain *crumbs, const struct session *session, const char *prefix,
	  struct range range)
{
	const struct trace *trace = session->trace;
	enum time_style style = session->settings->time;
	int64_t resolution = MAX((range.end - range.start) / 10, 1);

	add(crumbs, "%s%s %s %s", prefix, format_time(trace, style, range.start, resolution).text,
	    glyph_text(session->ascii, GLYPH_DASH),
	    format_time(trace, style, range.end, resolution).text);
}

static void
add_baseline(struct chain *crumbs, const struct session *session)
{
	const struct selection *selection = &session->state.selection;
	const struct trace *trace = session->trace;

	if (!selection_is_diff(selection, trace))
		return;
	if (compares_with_typical(selection))
		add(crumbs, "vs typical");
	else if (selection->base.is_range)
		add_range(crumbs, session, "vs ",
			  (struct range){ MAX(selection->base.range.start, trace->start),
					  MIN(selection->base.range.end, trace->end) });
	else
		add(crumbs, "vs %s",
		    trace->baseline
			    ? trace->baseline->title
			    : trace_text(trace, selection_metric(selection, trace)->baseline));
}

static void
add_tracks(struct chain *crumbs, const struct trace *trace, const struct selection *selection)
{
	if (selection->tracks.count > TRACKS_NAMED) {
		add(crumbs, "%zu tracks", selection->tracks.count);
		return;
	}
	array_each (key, &selection->tracks) {
		const struct track *track = trace_track(trace, *key);
		struct figure label = track ? track_label(trace, track) : (struct figure){ "?" };

		if (key == selection->tracks.items)
			add(crumbs, "%s", label.text);
		else
			buffer_printf(&crumbs->text, ",%s", label.text);
	}
}

static void
add_selection(struct chain *crumbs, const struct session *session)
{
	const struct selection *selection = &session->state.selection;
	const struct trace *trace = session->trace;

	if (selection->range.start > trace->start || selection->range.end < trace->end)
		add_range(crumbs, session, "", selection_range(selection, trace));
	add_tracks(crumbs, trace, selection);
	if (selection->site)
		add(crumbs, "%s", base_name(selection->site));
	if (selection->task)
		add(crumbs, "task %" PRId64, selection->task);
	if (selection_has_spans(selection)) {
		add(crumbs, "%s", "");
		describe_span_choice(&crumbs->text, trace, session->settings->time,
				     &selection->span);
	}
	array_each (filter, &selection->filters)
		add(crumbs, "&%s%s", filter->drop ? "!" : "", filter->pattern);
	add_baseline(crumbs, session);
	array_each (filter, &selection->labels)
		add(crumbs, "%s%s", filter->drop ? "!" : "", filter->pattern);
	if (selection->group)
		add(crumbs, "by %s", selection->group);
	array_each (filter, &session->state.scope.filters)
		add(crumbs, "points &%s%s", filter->drop ? "!" : "", filter->pattern);
	array_each (filter, &session->state.event_rows[ROLE_NONE].filters)
		add(crumbs, "events &%s%s", filter->drop ? "!" : "", filter->pattern);
	if (selection->idle)
		add(crumbs, "with idle");
	if (selection->no_inline)
		add(crumbs, "no inlining");
	array_each (transform, &selection->transforms) {
		add(crumbs, "%s", "");
		transform_describe(&crumbs->text, transform);
	}
}

/* Adds a fact only if the chain then still fits in `width`. */
static void
add_fitting(struct chain *facts, int width, const char *text)
{
	if (*text && text_width(buffer_text(&facts->text)) + 3 + text_width(text) <= width)
		add(facts, "%s", text);
}

static void
add_facts(struct chain *facts, const struct session *session, int width)
{
	const struct trace *trace = session->trace;
	size_t workers = 0;

	array_each (track, &trace->tracks)
		workers += track->key.kind == TRACK_WORKER;
	size_t count = workers ? workers : trace_track_count(trace);
	char *tracks = format_string("%zu %s%s", count, workers ? "worker" : "thread",
				     count == 1 ? "" : "s");

	if (trace->is_excerpt)
		add_range(facts, session, "loaded ", (struct range){ trace->start, trace->end });
	add_fitting(facts, width, format_date(trace, session->settings->time, trace->start).text);
	if (trace_duration(trace) > 0 && !trace->is_excerpt)
		add_fitting(facts, width, format_duration(trace_duration(trace)).text);
	if (count > 0)
		add_fitting(facts, width, tracks);
	free(tracks);
}

static const char *
warning_of(const struct trace *trace)
{
	if (trace->integrity == TRACE_PARTIAL)
		return "PARTIAL (C-g) ";
	if (trace->integrity == TRACE_CUT)
		return "cut off (C-g) ";
	if (trace->lost_data)
		return "warning (C-g) ";
	if (trace->lacks_names)
		return "symbols missing (C-g) ";
	return trace->notices.count > 0 ? "note (C-g) " : "";
}

static unsigned
style_of_warning(const struct trace *trace)
{
	if (trace->integrity == TRACE_PARTIAL)
		return STYLE_ALERT;
	if (trace->integrity == TRACE_CUT || trace->lost_data || trace->lacks_names)
		return STYLE_WARNING;
	return STYLE_FAINT;
}

void
draw_header(const struct session *session, const struct canvas *canvas)
{
	const struct trace *trace = session->trace;
	struct chain crumbs = { .link = glyph_text(canvas->ascii, GLYPH_CRUMB) };
	struct chain facts = { .link = glyph_text(canvas->ascii, GLYPH_SEPARATOR) };
	int x = canvas_printf(canvas, 1, 0, style_of_warning(trace), "%s", warning_of(trace));

	if (session->follows)
		x = canvas_printf(canvas, x, 0, STYLE_ACCENT, "following ");

	int title = text_width(trace->title), least = MIN(title, LEAST_TITLE);

	add_selection(&crumbs, session);
	int right = canvas_right(canvas, x + least + 2, 0, canvas->width - x - least - 3,
				 STYLE_ACCENT, buffer_text(&crumbs.text));
	int room = (crumbs.text.size > 0 ? right - 2 : right) - x;

	/* The user typed the title, so the end of a long one gives way to what they don't know. */
	add_facts(&facts, session, room - least);
	if (facts.text.size > 0)
		room -= text_width(facts.text.bytes) + 3;
	x = canvas_text(canvas, x, 0, room, STYLE_BOLD, trace->title);
	if (facts.text.size > 0)
		canvas_printf(canvas, x, 0, STYLE_PLAIN, " %s %s", facts.link, facts.text.bytes);
	buffer_free(&crumbs.text);
	buffer_free(&facts.text);
}
