libtrawl_a_SOURCES += src/analysis/selection.c
libtrawl_a_SOURCES += src/analysis/selection.h
