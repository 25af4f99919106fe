/* What the `report` command has found out, before it is written as text or JSON. */
#ifndef TRAWL_REPORT_REPORT_PAGE_H
#define TRAWL_REPORT_REPORT_PAGE_H

#include "analysis/explain.h"
#include "analysis/functions.h"
#include "analysis/health.h"
#include "analysis/incidents.h"
#include "report/command.h"

enum {
	FUNCTIONS_ALONE = 10, /* On a page that has nothing else to show. */
	FUNCTIONS_BESIDE = 5,
};

/* The incidents that belong under one heading, worst first. */
struct page_section {
	ARRAY(const struct incident *) incidents;
	size_t shown; /* As many as the limit allows. */
};

struct page {
	const struct report *report;
	struct point_context context;
	struct incident_list *incidents;
	struct page_section stalls;
	struct page_section code; /* What kept a virtual machine from optimising. */
	const char *blindness;    /* Why the trace cannot show stalls, or NULL. */
	finding_array findings;
	size_t warnings;
	struct profile profile;
	bool has_profile;
	struct function_list functions;
	size_t functions_shown; /* They are in order, and each has a weight. */
	/* The application's function under which each spent most of its own time, or 0. */
	function_id owners[FUNCTIONS_ALONE];
};

/* How many incidents and warnings it has. */
size_t page_troubles(const struct page *page);

/* Whether the selection leaves out anything but time. */
bool page_is_narrowed(const struct page *page);

/* The figure by which the page ranks a function. */
double page_weight(const struct page *page, const struct function_weight *row);

/* Appends the verdict, in a sentence or two. */
void page_summary(const struct page *page, struct buffer *out);

/* These give the command that opens the explorer there, for the caller to free. `view` may be NULL.
 */
char *page_link(const struct page *page, const struct selection *selection, const char *view);
char *page_incident_link(const struct page *page, const struct incident *incident);

void write_page_text(const struct page *page);
void write_page_json(const struct page *page);

#endif
