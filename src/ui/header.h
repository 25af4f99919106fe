/* The top line: which trace this is, and the selection as breadcrumbs. */
#ifndef TRAWL_UI_HEADER_H
#define TRAWL_UI_HEADER_H

#include "ui/canvas.h"
#include "ui/session.h"

void draw_header(const struct session *session, const struct canvas *canvas);

#endif
