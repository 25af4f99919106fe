/* The interactive explorer. */
#ifndef TRAWL_UI_EXPLORER_H
#define TRAWL_UI_EXPLORER_H

struct load_request;
struct selection_options;

/* Takes over the terminal, loads the trace and explores it until the user quits. Returns the exit
 * status. A failure is told on standard error, once the terminal has been given back. */
int explore(const struct load_request *request, const struct selection_options *options);

#endif
