/* Figures for each spawn site or task. Where there are no polls, threads that have runs stand in
 * for tasks, and their names for sites. */
#ifndef TRAWL_ANALYSIS_TASKS_H
#define TRAWL_ANALYSIS_TASKS_H

#include "analysis/selection.h"
#include "base/histogram.h"
#include "base/work.h"

enum task_grouping {
	TASKS_BY_SITE,
	TASKS_BY_TASK,
};

/* Complete polls that share time with the range count whole, but `busy` is clipped to it. */
struct task_row {
	int64_t id; /* The task's or thread's; 0 for a site. */
	string_id site;
	uint32_t tasks;      /* That were polled in the selection, or alive in its range. */
	uint32_t unfinished; /* Of those, the ones alive when the trace ends. */
	int64_t busy;
	struct spread polls;
	struct spread delays; /* Wake delays: its count is of the polls that were measurable. */
	int64_t spawn_delay;  /* The longest wait for a first poll, or NONE. */
	int64_t lifetime; /* A site's median, of the tasks that were seen to start and end; or NONE.
			   */
};

struct task_list {
	ARRAY(struct task_row) rows;
	struct task_row total;
	bool of_threads;
	bool knows_ends; /* Whether spawns and exits were recorded; if not, none is `unfinished`. */
};

enum task_order {
	TASK_ORDER_BUSY,
	TASK_ORDER_TASKS,
	TASK_ORDER_UNFINISHED,
	TASK_ORDER_POLLS,
	TASK_ORDER_POLL_P50,
	TASK_ORDER_POLL_P99,
	TASK_ORDER_POLL_MAX,
	TASK_ORDER_DELAY_P50,
	TASK_ORDER_DELAY_P99,
	TASK_ORDER_DELAY_MAX,
	TASK_ORDER_SPAWN_DELAY,
	TASK_ORDER_LIFETIME,
	TASK_ORDERS,
};

/* As --sort takes them. */
extern const char *const task_order_names[TASK_ORDERS];

/* TASK_ORDERS if there is no such order. */
enum task_order task_order_named(const char *name);

/* Whether it has tasks, or threads to stand in for them. */
bool trace_has_tasks(const struct trace *trace);

/* Depends on the selection's range, tracks, task and site. The rows are in no order. Returns NULL
 * if cancelled. */
struct task_list *list_tasks(const struct trace *trace, const struct selection *selection,
			     enum task_grouping grouping, const struct progress *progress);
void task_list_free(struct task_list *list);

/* The figure that `order` goes by, or NONE. */
int64_t task_row_figure(const struct task_row *row, enum task_order order);

/* The numbers of the rows, greatest first. The caller frees them. */
uint32_t *order_tasks(const struct task_list *list, enum task_order order);

#endif
