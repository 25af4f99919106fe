/* A description of the terminal for when the machine has none, as in a bare container. */
#ifndef TRAWL_UI_TERMINFO_H
#define TRAWL_UI_TERMINFO_H

#define BUILT_IN_TERMINAL "trawl"

/* A value for $TERMINFO that holds the entry BUILT_IN_TERMINAL itself. The caller frees it. */
char *built_in_terminfo(void);

#endif
