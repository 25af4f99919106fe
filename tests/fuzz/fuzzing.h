/* What the fuzz targets share. */
#ifndef TRAWL_TESTS_FUZZING_H
#define TRAWL_TESTS_FUZZING_H

#include <stddef.h>
#include <stdint.h>

/* Each target defines this. It returns 0, or aborts on a fault. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* From now on no folder exists, and no file but `path`, so the paths in an input lead nowhere.
 * NULL lifts that, as libFuzzer needs between inputs. The target must be linked with $(CONFINED).
 */
void confine_to(const char *path);

#endif
