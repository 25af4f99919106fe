/* What the steps of sifting share. Each marks the rows of a table that stay, and drops the rest. */
#ifndef TRAWL_MODEL_SIEVE_STEPS_H
#define TRAWL_MODEL_SIEVE_STEPS_H

#include "model/sieve.h"

struct sifting {
	struct sieve *sieve;
	struct range window;
	struct {
		struct part *const *items;
		size_t count;
	} parts;
};

enum mark {
	MARK_DROP,
	MARK_KEEP,
	MARK_SCRAP, /* Of a poll: keep it, but not its task, of which nothing else is left. */
};

static inline int64_t
row_time(const struct table *table, size_t row)
{
	return table_get(table, 0, row);
}

static inline bool
is_within(struct range window, int64_t time)
{
	return time >= window.start && time <= window.end;
}

/* Seals a table, and returns a mark for each row: MARK_KEEP for those in the window and for the
 * first, which shows what was recorded. */
uint8_t *mark_window(struct table *table, struct range window);

/* Gives `mark` to those of the nearest rows on either side of the window that have none, and to
 * the rows next to them. */
void mark_edges(const struct table *table, struct range window, uint8_t *marks, enum mark mark);

/* Replaces a table with its marked rows, and frees the marks. `amend`, if not NULL, is given each
 * new row and its old number. */
void keep_marked(struct table *table, uint8_t *marks,
		 void (*amend)(void *context, int64_t *values, size_t row), void *context);

void sift_tasks(const struct sifting *sifting);
void sift_spans(const struct sifting *sifting);

#endif
