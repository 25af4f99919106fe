/* Stands in for libFuzzer: gives the target each file that is named. */
#include "fuzzing.h"

#include "symbols/machine.h"

#include <stdio.h>

int
main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		struct buffer input = { 0 };

		fprintf(stderr, "replaying %s\n", argv[i]);
		if (!read_whole(&input, "%s", argv[i]))
			return 1;
		LLVMFuzzerTestOneInput((const uint8_t *) buffer_text(&input), input.size);
		buffer_free(&input);
	}
	return 0;
}
