libtrawl_a_SOURCES += src/model/stacks.c
libtrawl_a_SOURCES += src/model/stacks.h
libtrawl_a_SOURCES += src/model/times.h
libtrawl_a_SOURCES += src/model/trace.c
libtrawl_a_SOURCES += src/model/trace.h
