libtrawl_a_SOURCES += src/formats/load.h
