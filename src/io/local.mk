libtrawl_a_SOURCES += src/io/json_writer.c
libtrawl_a_SOURCES += src/io/json_writer.h
