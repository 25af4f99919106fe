/* Copying to the clipboard of the machine that the user sits at. */
#ifndef TRAWL_UI_CLIPBOARD_H
#define TRAWL_UI_CLIPBOARD_H

#include "ui/terminal.h"

/* Copies the safe form of `text`, keeping its lines. No terminal says whether it worked. */
void clipboard_copy(struct terminal *terminal, const char *text);

#endif
