/* The views of one role's events: what each shows by default, and the drawing of its columns. */
#include "ui/panes/events.h"

#include "analysis/event_roles.h"
#include "base/text.h"
#include "model/vm.h"

enum {
	LEAST_WIDTH = 16,
	GAP = 2,
};

/* clang-format off */
const struct event_view event_views[ROLES] = {
	[ROLE_NONE] = { &events_pane, "events", NULL, { NULL }, { NULL } },
	[ROLE_DEOPT] = { &deopts_pane, "deopts", "function",
		{ "function", "site", "reason", "kind" }, { "site" } },
	[ROLE_CACHE] = { &caches_pane, "misses", "site",
		{ "name", "site", "key", "from", "to", "map" }, { "to", "function", "key" } },
	[ROLE_CODE] = { &code_pane, "compilations", "function",
		{ "function", "tier", "size", "address", "name" }, { NULL } },
	[ROLE_MAP] = { &map_list_pane, "maps", "function",
		{ "name", "key", "function", "site", "layout" }, { "site" } },
};
/* clang-format on */

/* Appends a value. A site loses its folders, which the detail line has. */
static void
add_cell(const struct trace *trace, struct event event, const char *name, struct buffer *out)
{
	const struct event_type *type = event_type_of(trace, event);
	struct event_field field = field_named(trace, type, name);
	int64_t value = field_value(type, field, event.row);

	if (value != NONE && strcmp(name, "site") == 0)
		buffer_add(out, base_name(trace_text(trace, (string_id) value)));
	else
		field_text(trace, field, value, out);
}

static struct event
event_at(const struct events *self, size_t row)
{
	return shown_groups(self) ? shown_groups(self)->rows.items[row].worst
				  : shown_events(self)->events[row];
}

/* A column with no field has the group's notes. */
static void
add_column(const struct events *self, const struct view_column *column, size_t row,
	   struct buffer *out)
{
	const struct trace *trace = self->pane.session->trace;
	const struct event_groups *groups = shown_groups(self);
	size_t before = out->size;

	/* A function is shown with its place, unless the next column has one. */
	if (groups && column == self->columns && strcmp(column->field, "function") == 0 &&
	    (self->column_count == 1 || !column[1].field))
		event_group_text(trace, groups, &groups->rows.items[row], out);
	else if (column->field)
		add_cell(trace, event_at(self, row), column->field, out);
	else
		event_group_notes(trace, groups, &groups->rows.items[row], out);
	if (groups && column == self->columns && out->size == before)
		buffer_add(out, "(none)");
}

/* Whether a filter leaves the field one value, which the title then has. */
static bool
is_fixed(const struct events *self, const char *field)
{
	array_each (filter, &self->pane.session->state.event_rows[self->role].filters)
		if (!filter->drop && starts_with(filter->pattern, field) &&
		    filter->pattern[strlen(field)] == '=')
			return true;
	return false;
}

static void
choose_columns(struct events *self)
{
	const struct trace *trace = self->pane.session->trace;
	const struct event_view *view = &event_views[self->role];
	const struct event_groups *groups = shown_groups(self);
	int note = role_note_column(self->role);

	if (groups)
		self->columns[self->column_count++] =
			(struct view_column){ groups->field, groups->field, 0 };
	/* Only under the usual grouping does one event speak for the rest. */
	for (const char *const *name = groups ? view->group_columns : view->columns;
	     *name && (!groups || strcmp(groups->field, view->group) == 0); name++)
		if (!is_fixed(self, *name))
			self->columns[self->column_count++] = (struct view_column){
				*name, groups && strcmp(*name, "to") == 0 ? "worst" : *name, 0
			};
	if (!groups || !note)
		return;

	const struct event_type *type = trace_role_type(trace, self->role);
	const char *heading =
		note == EVENT_NAME
			? "name"
			: trace_text(trace, type->fields.items[note - EVENT_FIELDS].name);

	if (strcmp(heading, groups->field) != 0)
		self->columns[self->column_count++] = (struct view_column){ NULL, heading, 0 };
}

static void
measure_column(const struct events *self, struct view_column *column)
{
	const struct list *list = &self->pane.list;
	struct buffer text = { 0 };

	column->width = text_width(column->heading);
	for (size_t row = list->top; row < list_end(list); row++) {
		buffer_truncate(&text, 0);
		add_column(self, column, row, &text);
		column->width = MAX(column->width, text_width(buffer_text(&text)));
	}
	buffer_free(&text);
}

void
plan_columns(struct events *self)
{
	self->column_count = 0;
	if (self->role != ROLE_NONE && self->pane.list.count > 0)
		choose_columns(self);
}

/* The columns suit the rows in view. The widest gives way first. */
void
fit_columns(struct events *self, int room)
{
	for (size_t i = 0; i < self->column_count; i++) {
		measure_column(self, &self->columns[i]);
		self->columns[i].width = MIN(self->columns[i].width, self->pane.width);
		room -= self->columns[i].width + (i > 0 ? GAP : 0);
	}
	for (; room < 0 && self->column_count > 0; room++) {
		struct view_column *widest = self->columns;

		for (size_t i = 1; i < self->column_count; i++)
			if (self->columns[i].width >= widest->width)
				widest = &self->columns[i];
		if (widest->width <= LEAST_WIDTH)
			break;
		widest->width--;
	}
}

void
draw_column_headings(const struct events *self, const struct canvas *canvas, int x)
{
	for (size_t i = 0; i < self->column_count; x += self->columns[i++].width + GAP)
		canvas_text(canvas, x, 0, self->columns[i].width, STYLE_HEADING,
			    self->columns[i].heading);
}

void
draw_cells(const struct events *self, const struct canvas *canvas, int x, size_t row)
{
	enum severity severity = event_severity(self->pane.session->trace, event_at(self, row));
	unsigned style = severity == SEVERITY_NOISE ? STYLE_FAINT
			 : severity == SEVERITY_BAD ? STYLE_WARNING
						    : STYLE_PLAIN;
	struct buffer text = { 0 };

	for (size_t i = 0; i < self->column_count; x += self->columns[i++].width + GAP) {
		buffer_truncate(&text, 0);
		add_column(self, &self->columns[i], row, &text);
		canvas_name(canvas, x, list_line(&self->pane.list, row), self->columns[i].width,
			    style, buffer_text(&text));
	}
	buffer_free(&text);
}

void
add_cells_text(const struct events *self, size_t first, size_t row, struct buffer *out)
{
	for (size_t i = first; i < self->column_count; i++) {
		buffer_add(out, "  ");
		add_column(self, &self->columns[i], row, out);
	}
}
