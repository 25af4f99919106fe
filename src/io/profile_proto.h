/* The numbers of the fields in profile.proto, for reading and writing it. Text is given by its
 * place in the string table, and other messages by their nonzero ids. */
#ifndef TRAWL_IO_PROFILE_PROTO_H
#define TRAWL_IO_PROFILE_PROTO_H

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_64_BITS = 1,
	WIRE_BYTES = 2,
	WIRE_32_BITS = 5,
};

enum {
	PPROF_SAMPLE_TYPE = 1,
	PPROF_SAMPLE = 2,
	PPROF_MAPPING = 3,
	PPROF_LOCATION = 4,
	PPROF_FUNCTION = 5,
	PPROF_STRING = 6,
	PPROF_START = 9,
	PPROF_DURATION = 10,
	PPROF_PERIOD_TYPE = 11,
	PPROF_PERIOD = 12,
	PPROF_COMMENT = 13,
	PPROF_DEFAULT_TYPE = 14,
	PPROF_FIELDS = 16, /* No message has a field this high. */

	PPROF_ID = 1, /* Of a mapping, location or function. */

	PPROF_TYPE_NAME = 1,
	PPROF_TYPE_UNIT = 2,

	PPROF_SAMPLE_LOCATION = 1, /* The leaf first. */
	PPROF_SAMPLE_VALUE = 2,    /* One for each sample type. */
	PPROF_SAMPLE_LABEL = 3,

	PPROF_LABEL_KEY = 1,
	PPROF_LABEL_TEXT = 2,
	PPROF_LABEL_NUMBER = 3,

	PPROF_MAPPING_START = 2,
	PPROF_MAPPING_LIMIT = 3,
	PPROF_MAPPING_OFFSET = 4,
	PPROF_MAPPING_FILE = 5,
	PPROF_MAPPING_BUILD_ID = 6,
	PPROF_MAPPING_HAS_FUNCTIONS = 7,

	PPROF_LOCATION_MAPPING = 2,
	PPROF_LOCATION_ADDRESS = 3,
	PPROF_LOCATION_LINE = 4, /* The innermost inlined function first. */

	PPROF_LINE_FUNCTION = 1,
	PPROF_LINE_NUMBER = 2,

	PPROF_FUNCTION_NAME = 2,
	PPROF_FUNCTION_SYSTEM_NAME = 3,
	PPROF_FUNCTION_FILE = 4,
	PPROF_FUNCTION_LINE = 5,
};

#endif
