/* The commands. Each is one function, declared here, and one row of the table in command.c. */
#ifndef TRAWL_REPORT_COMMAND_H
#define TRAWL_REPORT_COMMAND_H

#include "analysis/event_fields.h"
#include "analysis/settings.h"
#include "model/load_request.h"
#include "report/rows.h"

/* The options that only some commands take. */
struct command_options {
	const char *kind;         /* Or NULL. */
	const char *sort, *group; /* Of events, or NULL. */
	bool texts;               /* Whether events are written with their texts of many lines. */
	bool invert;
	const char *at;          /* The time of the point to explain, or NULL. */
	int64_t nth;             /* Its rank, or 0. */
	const char *to, *output; /* A format and a file to export to, or NULL. */
	bool force;
};

/* What a command is asked. */
struct report {
	const struct load_request *request; /* For link.h. */
	const struct trace *trace;
	const struct selection *selection;
	const struct settings *settings;
	struct command_options options;
	struct output output;
	struct progress *progress; /* Stops an export. May be NULL. */
};

enum command_flag {
	COMMAND_TAKES_KIND = 1 << 0,
	COMMAND_TAKES_INVERT = 1 << 1,
	COMMAND_COUNTS_IDLE = 1 << 2,  /* Its selection always includes the idle samples. */
	COMMAND_LISTS_EVENTS = 1 << 8, /* It takes --sort, and --group names a field. */
	COMMAND_TAKES_SORT = 1 << 14,
	COMMAND_EXPORTS = 1 << 3,
	COMMAND_ARRANGES = 1 << 12,      /* It takes --sort, and --group is its own. */
	COMMAND_TELLS_NOTICES = 1 << 17, /* The trace's, which a terminal need not show twice. */
	COMMAND_PICKS_POINT = 1 << 13,   /* It takes --at and --nth. */
};

struct command {
	const char *name, *help;

	/* Returns false, with a message, if it has no answer. The caller checks the stream. */
	bool (*run)(const struct report *report, struct error *error);

	/* Refuses wrong usage before anything is loaded. May be NULL. */
	bool (*check)(const struct command_options *options, struct error *error);

	unsigned flags;
	size_t limit; /* The rows of a table without --limit; 0 means all, as JSON always does. */
};

/* Ends with a row whose name is NULL. */
extern const struct command command_table[];

/* NULL if there is no such command. */
const struct command *command_find(const char *name);

/* The selection for a profile, which borrows from the report's. A command compares only when it is
 * told to, even if the file holds a "before". */
struct selection command_selection(const struct report *report);

bool report_page(const struct report *report, struct error *error);
bool report_info(const struct report *report, struct error *error);
bool report_top(const struct report *report, struct error *error);
bool report_tree(const struct report *report, struct error *error);
bool report_workers(const struct report *report, struct error *error);
bool report_tasks(const struct report *report, struct error *error);
bool check_tasks(const struct command_options *options, struct error *error);
bool report_poi(const struct report *report, struct error *error);
bool report_explain(const struct report *report, struct error *error);
bool report_events(const struct report *report, struct error *error);
bool check_events(const struct command_options *options, struct error *error);
bool report_spans(const struct report *report, struct error *error);
bool check_spans(const struct command_options *options, struct error *error);
bool report_export(const struct report *report, struct error *error);
bool check_export(const struct command_options *options, struct error *error);
bool check_poi(const struct command_options *options, struct error *error);

/* Writes an object of an event's own fields: their values, or the units of those that have one.
 * `json` may be NULL. */
void write_event_fields(struct json *json, const struct report *report, struct event event,
			bool units);

/* Says, under a table, what to record if waiting is missing from the trace. */
void advise_on_scheduling(const struct report *report);

#endif
