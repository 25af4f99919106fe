/* The commands that --do gives, to be run as the explorer starts. */
#ifndef TRAWL_UI_SCRIPT_H
#define TRAWL_UI_SCRIPT_H

#include "ui/shell.h"

struct script {
	const char *const *lines;
	size_t count, done;
	char *complaint; /* The first, which a later command's message must not hide. */
	bool ended;
};

/* Gives the shell, which must be ready for a key, the next line. Returns false if none is left. */
bool script_step(struct script *script, struct shell *shell);

#endif
