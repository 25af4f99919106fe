/* How each style looks. For the files that know curses. */
#ifndef TRAWL_UI_THEME_H
#define TRAWL_UI_THEME_H

#include <curses.h>

/* Defines the colours, unless the terminal has none or NO_COLOR is set. */
void theme_start(void);

attr_t theme_attributes(unsigned style);

#endif
