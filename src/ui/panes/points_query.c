/* The query that lists points or incidents for the points pane. */
#include "ui/panes/points.h"

#include "base/text.h"

static int
compare_times(const void *first, const void *second)
{
	const struct incident *a = first, *b = second;

	return point_compare(&a->lead, &b->lead, POINTS_BY_TIME);
}

static void
list_incidents(const struct point_request *request, struct points_listing *listing,
	       struct error *error)
{
	if (!(listing->incidents = incident_list_new(request, error)))
		return;
	incident_list_add_leaks(listing->incidents, request);
	if (request->order == POINTS_BY_TIME)
		array_sort(&listing->incidents->incidents, compare_times);
	listing->list = allocate(1, sizeof(*listing->list));
	array_each (incident, &listing->incidents->incidents) {
		struct buffer description = { 0 };

		incident_describe(&request->context, incident, &description);
		array_push(&listing->list->rows,
			   (struct point_row){ incident->lead, buffer_take(&description) });
		if (incident->lead.kind == &point_kinds[POINT_TASK_LEAK])
			listing->leaks++;
		else
			listing->alarms += incident->is_alarm;
	}
}

static void
make_room(const struct trace *trace, const struct point *point, struct points_listing *listing)
{
	listing->kind_width = MAX(listing->kind_width, text_width(point->kind->label));
	if (trace->tracks.count > 1 || !trace_is_vm(trace))
		listing->track_width = MAX(listing->track_width,
					   text_width(track_label(trace, point->track).text));
}

static void *
run_listing(const struct query_input *input, struct progress *progress, struct error *error)
{
	const struct points_choice *choice = input->parameters;
	struct points_listing listing = { .origins =
						  origins_new(input->trace, input->settings->own) };
	struct point_request request = {
		.context = { input->trace, input->settings, listing.origins },
		.selection = input->selection,
		.kind = choice->kind < POINT_KINDS ? &point_kinds[choice->kind] : NULL,
		.order = (enum point_order) choice->order,
		.progress = progress,
	};

	if (choice->kind == LIST_INCIDENTS)
		list_incidents(&request, &listing, error);
	else
		listing.list = point_list_new(&request, choice->limit, error);
	if (!listing.list) {
		origins_free(listing.origins);
		return NULL;
	}
	array_each (row, &listing.list->rows)
		make_room(input->trace, &row->point, &listing);
	for (size_t i = 0; listing.incidents && i < listing.list->rows.count; i++)
		array_each (point, &listing.incidents->incidents.items[i].points)
			make_room(input->trace, point, &listing);
	return memcpy(allocate(1, sizeof(listing)), &listing, sizeof(listing));
}

static void
free_listing(void *result)
{
	struct points_listing *listing = result;

	point_list_free(listing->list);
	incident_list_free(listing->incidents);
	origins_free(listing->origins);
	free(listing);
}

static size_t
listing_size(const void *result)
{
	const struct points_listing *listing = result;
	size_t points = listing->list->rows.count * 2;

	for (size_t i = 0; listing->incidents && i < listing->list->rows.count; i++)
		points += listing->incidents->incidents.items[i].points.capacity;
	return points * sizeof(struct point);
}

const struct query_type points_query = { run_listing, free_listing, listing_size };
