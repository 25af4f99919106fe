/* What the producers of folded stacks write into a frame's name. */
#ifndef TRAWL_FORMATS_FOLDED_NAMES_H
#define TRAWL_FORMATS_FOLDED_NAMES_H

#include "io/lines.h"
#include "model/part.h"

/* A suffix such as _[k] becomes the frame's kind. A location stays in the name, and also gives the
 * frame its file and line. */
frame_id folded_frame(struct part *part, struct line name);

#endif
