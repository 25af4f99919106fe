libtrawl_a_SOURCES += src/report/command.c
libtrawl_a_SOURCES += src/report/command.h
libtrawl_a_SOURCES += src/report/poi.c
libtrawl_a_SOURCES += src/report/rows.c
libtrawl_a_SOURCES += src/report/rows.h
libtrawl_a_SOURCES += src/report/stacks.c
libtrawl_a_SOURCES += src/report/workers.c
libtrawl_a_SOURCES += src/report/info.c
