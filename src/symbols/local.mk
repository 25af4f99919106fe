libtrawl_a_SOURCES += src/symbols/demangle.c
libtrawl_a_SOURCES += src/symbols/demangle.h
libtrawl_a_SOURCES += src/symbols/elf_file.c
libtrawl_a_SOURCES += src/symbols/elf_file.h
libtrawl_a_SOURCES += src/symbols/locate.c
libtrawl_a_SOURCES += src/symbols/locate.h
libtrawl_a_SOURCES += src/symbols/symbols.c
libtrawl_a_SOURCES += src/symbols/symbols.h
