libtrawl_a_SOURCES += src/io/input.c
libtrawl_a_SOURCES += src/io/input.h
libtrawl_a_SOURCES += src/io/json_writer.c
libtrawl_a_SOURCES += src/io/json_writer.h
libtrawl_a_SOURCES += src/io/source.c
libtrawl_a_SOURCES += src/io/source.h
