libtrawl_a_SOURCES += src/analysis/selection.c
libtrawl_a_SOURCES += src/analysis/selection.h
libtrawl_a_SOURCES += src/analysis/names.h
libtrawl_a_SOURCES += src/analysis/origin.h
libtrawl_a_SOURCES += src/analysis/options.c
libtrawl_a_SOURCES += src/analysis/options.h
libtrawl_a_SOURCES += src/analysis/settings.c
libtrawl_a_SOURCES += src/analysis/settings.h
