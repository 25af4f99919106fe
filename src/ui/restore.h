/* The commands that :share needs to bring a screen back, beyond those that have keys. */
#ifndef TRAWL_UI_RESTORE_H
#define TRAWL_UI_RESTORE_H

#include "ui/shell.h"

/* Carries out :scope, :window or :choose. */
bool restore(struct shell *shell, const struct request *request, struct error *error);

#endif
