/* Loading only what a range needs, with some of its surroundings. Nothing is left out until the
 * trace proves too large to keep with ease; from then on its parts are sifted as they grow. */
#ifndef TRAWL_FORMATS_EXCERPT_H
#define TRAWL_FORMATS_EXCERPT_H

#include "formats/files.h"
#include "model/part.h"

struct excerpt;

/* NULL if there is no range or the files are surely small. `request` must outlast it, and have its
 * `max_memory` set. */
struct excerpt *excerpt_new(const struct load_request *request, const struct file_list *list);
void excerpt_free(struct excerpt *excerpt);

/* Whether all of an uncompressed file of that size is likely to be kept. */
bool excerpt_keeps_all(const struct excerpt *excerpt, uint64_t size);

/* One reading of the files: watch each part often while it is read, add it when it has been, and
 * close after the last. The parts must last until then. */
void excerpt_watch(struct excerpt *excerpt, struct part *part);
void excerpt_add(struct excerpt *excerpt, struct part *part);
void excerpt_close(struct excerpt *excerpt);

/* Forgets that reading, and returns whether it left anything out. */
bool excerpt_restart(struct excerpt *excerpt);

/* Given the trace made of that reading, says in it what was kept. Returns false instead if the
 * range turns out to need more, which one more reading will keep. */
bool excerpt_accept(struct excerpt *excerpt, struct trace *trace);

#endif
