/* What is open and unfolded in an outline, as one short word. */
#ifndef TRAWL_ANALYSIS_OUTLINE_TEXT_H
#define TRAWL_ANALYSIS_OUTLINE_TEXT_H

#include "analysis/outline.h"

void outline_write(struct buffer *out, struct outline *outline);

/* Gives an outline of the same tree the same rows. It stops at anything that makes no sense. */
void outline_read(struct outline *outline, const char *word);

#endif
