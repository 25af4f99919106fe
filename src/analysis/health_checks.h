/* What the checks of health.h share. To add one, write its function and a row in health.c. */
#ifndef TRAWL_ANALYSIS_HEALTH_CHECKS_H
#define TRAWL_ANALYSIS_HEALTH_CHECKS_H

#include "analysis/health.h"

struct checkup {
	struct point_context context;
	const struct trace *trace;
	const struct selection *selection;
	struct range range;        /* The selected one, which has a length. */
	const char *check, *label; /* Of the check in hand. */
	finding_array *findings;
	struct error *error;
	bool failed; /* A check sets it along with the error. */
};

/* Adds a warning, which starts with the checkup's selection and lasts until the next is added. */
struct finding *checkup_warn(struct checkup *checkup, enum unit unit, int64_t value);

/* Adds another verdict, unless the check has already given one. */
void checkup_conclude(struct checkup *checkup, enum verdict verdict, const char *format, ...)
	PRINTF_LIKE(3, 4);

struct figure checkup_time(const struct checkup *checkup, int64_t time);

/* health_growth.c */
void check_task_leaks(struct checkup *checkup);
void check_memory_growth(struct checkup *checkup);

/* health_load.c */
void check_queue(struct checkup *checkup);
void check_workers(struct checkup *checkup);
void check_cpu_contention(struct checkup *checkup);
void check_collecting(struct checkup *checkup);

/* health_spans.c */
void check_span_lengths(struct checkup *checkup);

#endif
