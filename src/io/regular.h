/* Opening a path that a trace has chosen. Merely opening a pipe or a device can have effects. */
#ifndef TRAWL_IO_REGULAR_H
#define TRAWL_IO_REGULAR_H

#include "base/error.h"

/* A descriptor for reading a regular file. Or -1, with errno set and a few words without the path.
 */
int open_regular(const char *path, struct error *error);

#endif
